// Turns the API's values into words.

export const number = (n) => n.toLocaleString("en");

export const count = (n, one, many = one + "s") => `${number(n)} ${n === 1 ? one : many}`;

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

const clockFormat = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const dayFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

export const clock = (time) => clockFormat.format(new Date(time));

export const day = (time) => dayFormat.format(new Date(time));

/** The first line of a text, cut to a length. */
export function headline(text, limit = 60) {
  const chars = [...text.trim().slice(0, 4 * limit).split("\n")[0]];
  return chars.length > limit ? chars.slice(0, limit).join("") + "…" : chars.join("");
}

/** A path, with each byte that is not UTF-8 spelt out. */
function spelt(path, base64) {
  if (!base64) return path;
  const bytes = Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
  const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
  let out = "";
  for (let at = 0; at < bytes.length; ) {
    const size = 1 + [0xc0, 0xe0, 0xf0].filter((lead) => bytes[at] >= lead).length;
    try {
      out += decoder.decode(bytes.subarray(at, at + size));
      at += size;
    } catch {
      out += "\\x" + bytes[at++].toString(16).toUpperCase();
    }
  }
  return out;
}

export const pathOf = (file) => spelt(file.path, file.path_base64);

export const oldPathOf = (file) => spelt(file.old_path, file.old_path_base64);

/** Names the first few of some skipped or kept paths, with their reasons. */
export function reasons(paths) {
  const named = paths.slice(0, 5).map((p) => `${pathOf(p)} (${p.reason})`).join(", ");
  return paths.length > 5 ? `${named} and ${number(paths.length - 5)} more` : named;
}
