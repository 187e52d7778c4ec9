// The page's address, which holds the reader's whole place: "#view/id?name=value&…".

import { decode, encode } from "./paths.js";

/** @typedef {Record<string, string | number | boolean | undefined | string[]>} Params */
/** @typedef {{view: string, id: string, params: Record<string, string | undefined>}} Place */

/**
 * Writes names and values for an address. It leaves out those that are empty or false.
 * @param {Params} params
 */
export const queryOf = (params) =>
  Object.entries(params)
    .flatMap(([name, value]) => [value].flat().filter((one) => one || one === 0).map((one) => `${name}=${encode(String(one))}`))
    .join("&");

/**
 * @param {string} view
 * @param {string} [id]
 * @param {Params} [params]
 */
export function href(view, id = "", params = {}) {
  const query = queryOf(params);
  return `#${view}${id && `/${encode(id)}`}${query && `?${query}`}`;
}

/** @returns {Place} */
export function here() {
  const [, view, id = "", query = ""] = /** @type {string[]} */ (/^#?([^/?]*)(?:\/([^?]*))?(?:\?(.*))?$/s.exec(location.hash));
  const pairs = query.split("&").filter(Boolean).map((pair) => {
    const [name, ...value] = pair.split("=");
    return [name, decode(value.join("="))];
  });
  return { view: view || "timeline", id: decode(id), params: Object.fromEntries(pairs) };
}

/**
 * The present address with some values changed.
 * @param {Params} params
 */
export function amended(params) {
  const place = here();
  return href(place.view, place.id, { ...place.params, ...params });
}

/**
 * Goes to an address. Back returns to the present one.
 * @param {string} address
 */
export function go(address) {
  location.hash = address;
}

/**
 * Goes to an address in place of the present one, as is right for a filter that someone is typing.
 * @param {string} address
 */
export function swap(address) {
  history.replaceState(history.state, "", address);
  dispatchEvent(new Event("hashchange"));
}

/** The address that the page has been told of. A click changes the real one a moment earlier. */
let known = location.hash;
addEventListener("hashchange", () => {
  known = location.hash;
});

/**
 * Calls a listener when the reader leaves the present address. A busy browser may deliver
 * "hashchange" late, after further keys and clicks. Such an event for an earlier move is ignored.
 * @param {() => void} listener
 * @param {AbortSignal} signal
 */
export function onMove(listener, signal) {
  let address = location.hash;
  addEventListener("noted", () => {
    address = location.hash;
  }, { signal });
  addEventListener("hashchange", () => location.hash !== address && listener(), { signal });
}

/**
 * Puts into the address what the page shows already, such as the line that someone has scrolled to.
 * It does nothing, and returns false, if they are just then on their way somewhere else.
 * @param {string} address
 */
export function note(address) {
  if (location.hash !== known) return false;
  if (address !== known) history.replaceState(history.state, "", address);
  known = location.hash;
  dispatchEvent(new Event("noted"));
  return true;
}

/**
 * Reads a whole number of an address. It is undefined for any other text.
 * @param {string | undefined} text
 */
export const integer = (text) => (/^-?\d{1,15}$/.test(text ?? "") ? Number(text) : undefined);
