// Shows pictures, and a changed one before and after.

import { el, fill } from "../core/dom.js";

/** @import {Comparison, DiffFile} from "./comparison.js" */

/**
 * @param {string} label
 * @param {() => string} address
 * @param {() => Promise<void>} [mend] Is called once if the picture does not load, before a second try.
 */
export function picture(label, address, mend) {
  const size = el("span.muted", {});
  let mayRetry = !!mend;
  const onerror = async () => {
    if (!mayRetry) return image.replaceWith(el("p.remark", {}, "The browser cannot show this as a picture."));
    mayRetry = false;
    await mend?.().catch(() => {});
    image.src = address();
  };
  const onload = () => fill(size, image.naturalWidth > 0 && ` ${image.naturalWidth} × ${image.naturalHeight}`);
  const image = /** @type {HTMLImageElement} */ (el("img", { src: address(), alt: label, onload, onerror }));
  return el("figure", {}, el("figcaption", {}, label, size), el("div.canvas", {}, image));
}

/**
 * @param {Comparison} comparison
 * @param {DiffFile} file
 */
export function beforeAndAfter(comparison, file) {
  const side = (/** @type {string} */ label, /** @type {boolean} */ old) => picture(label, () => comparison.address("diff/side", file, { old }), () => comparison.reopen());
  return el("div.pictures", {}, file.status !== "added" && !file.link?.old && side("Before", true), file.status !== "deleted" && !file.link?.new && side("After", false));
}
