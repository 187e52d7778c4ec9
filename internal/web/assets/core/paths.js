// Paths, which need not be UTF-8. In a string, a byte that is not UTF-8 is kept as the
// lone surrogate U+DC00 plus that byte, so that it can be sent back to the server unchanged.

/** @import {Change, Path} from "./types.js" */

const strayBase = 0xdc00;

/** @param {Uint8Array} bytes */
function fromBytes(bytes) {
  const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
  let out = "";
  for (let at = 0; at < bytes.length; ) {
    const size = 1 + [0xc0, 0xe0, 0xf0].filter((lead) => bytes[at] >= lead).length;
    try {
      out += decoder.decode(bytes.subarray(at, at + size));
      at += size;
    } catch {
      out += String.fromCharCode(strayBase + bytes[at++]);
    }
  }
  return out;
}

/** @param {string} binary One character for each byte. */
const fromBinary = (binary) => fromBytes(Uint8Array.from(binary, (char) => char.charCodeAt(0)));

/** @param {Path} file */
export const pathOf = (file) => (file.path_base64 ? fromBinary(atob(file.path_base64)) : file.path);

/** @param {Change} file */
export const oldPathOf = (file) => pathOf({ path: file.old_path, path_base64: file.old_path_base64 });

/** @param {string} char A lone surrogate. */
export const strayByte = (char) => (char.charCodeAt(0) & 0xff).toString(16).toUpperCase().padStart(2, "0");

/**
 * Encodes a text for an address. Slashes stay, so that a path can be read there.
 * @param {string} text
 */
export const encode = (text) => text.replace(/(\p{Cs})|[^\p{Cs}/]+/gu, (part, stray) => (stray ? `%${strayByte(stray)}` : encodeURIComponent(part)));

/**
 * The reverse of encode. It leaves a percent sign alone that begins no escape.
 * @param {string} text
 */
export const decode = (text) =>
  text.replace(/(%[0-9a-f]{2})+/gi, (run) => fromBytes(Uint8Array.from(run.slice(1).split("%"), (hex) => Number.parseInt(hex, 16))));

/** @param {string} path A folder's may end in a slash. */
export const baseName = (path) => path.slice(path.lastIndexOf("/", path.length - 2) + 1);

/** @param {string} path */
export const folderOf = (path) => path.slice(0, Math.max(path.length - baseName(path).length - 1, 0));

/** @param {string} path */
export const isPicture = (path) => /\.(png|jpe?g|gif|webp|avif|bmp|ico|svg)$/i.test(path);
