// Finds the keywords, strings and comments of source code, with highlight.js.

import { el, prose } from "../core/dom.js";
import { baseName } from "../core/paths.js";

/** A part of a line, with the classes that colour it. @typedef {{text: string, classes: string}} Piece */

/** Splits each of some consecutive lines into pieces. @typedef {(lines: string[]) => Piece[][]} Highlighter */

/** @type {Highlighter} */
const noHighlighter = (lines) => lines.map((text) => [{ text, classes: "" }]);

// Some grammars are very slow on long lines, and the page's policy allows no worker to run them in.
const longestLine = 400;
const mostText = 30_000;

/** @param {string} path */
export function languageOf(path) {
  const name = baseName(path).toLowerCase();
  const byName = new Map([["makefile", "make"], ["gnumakefile", "make"], ["gemfile", "ruby"], ["rakefile", "ruby"], [".bashrc", "bash"], [".zshrc", "bash"]]);
  const byEnding = new Map([["htm", "html"], ["vue", "html"], ["svelte", "html"], ["jsonl", "json"], ["pyi", "python"], ["m", "objc"], ["cfg", "ini"], ["txt", ""]]);
  const ending = name.includes(".") ? name.slice(name.lastIndexOf(".") + 1) : "";
  return byName.get(name) ?? byEnding.get(ending) ?? ending;
}

/**
 * Returns the highlighter for a language, or one that colours nothing if there is none. The library is loaded on first use.
 * @param {string} language
 * @returns {Promise<Highlighter>}
 */
export async function highlighterFor(language) {
  const library = language ? (await import("../third_party/highlight.js").catch(() => undefined))?.default : undefined;
  if (!library?.getLanguage(language)) return noHighlighter;
  return (lines) => {
    const code = lines.map((line) => (line.length > longestLine ? "" : line)).join("\n");
    if (code.length > mostText) return noHighlighter(lines);
    const pieces = piecesOf(library.highlight(code, { language, ignoreIllegals: true }).value);
    // Whatever the library does, a line keeps its own text.
    return lines.map((line, i) => (pieces[i]?.map(({ text }) => text).join("") === line ? pieces[i] : [{ text: line, classes: "" }]));
  };
}

const entities = new Map([["&amp;", "&"], ["&lt;", "<"], ["&gt;", ">"], ["&quot;", '"'], ["&#x27;", "'"]]);

/**
 * Reads the library's output, which has only spans and escaped text. It is never given to the browser as markup.
 * @param {string} html
 */
function piecesOf(html) {
  /** @type {Piece[][]} */
  const lines = [[]];
  /** @type {string[]} */
  const open = [];
  for (const [token, classes] of html.matchAll(/<span class="([^"]*)">|<\/span>|\n|[^<\n]+/g)) {
    if (classes !== undefined) open.push(classes);
    else if (token === "</span>") open.pop();
    else if (token === "\n") lines.push([]);
    else lines.at(-1)?.push({ text: token.replace(/&[#\w]+;/g, (entity) => entities.get(entity) ?? entity), classes: open.at(-1) ?? "" });
  }
  return lines;
}

/**
 * The coloured text of a line, or of a part of it.
 * @param {Piece[]} pieces
 * @param {number} [from]
 * @param {number} [to]
 */
export function coloured(pieces, from = 0, to = Infinity) {
  let at = 0;
  return pieces.flatMap(({ text, classes }) => {
    const part = text.slice(Math.max(from - at, 0), Math.max(to - at, 0));
    at += text.length;
    if (!part) return [];
    return classes ? el("span", { class: classes }, prose(part)) : prose(part);
  });
}
