// Shows Markdown. markdown-it only parses it, and the elements are built here, so markup in the text stays text.

import { el, fill, plain, prose } from "../core/dom.js";
import MarkdownIt from "../third_party/markdown-it.js";
import { coloured, highlighterFor } from "./syntax.js";

/** @import {Token} from "../third_party/markdown-it.js" */

// The definition of a reference would vanish from view, and nothing that someone wrote may be hidden.
const parser = new MarkdownIt({ html: false, breaks: true, linkify: false }).disable(["reference"]);

/** A longer text is shown as it is, because parsing and laying it out would stall the page. */
const longest = 300_000;

const containers = new Set(["p", "blockquote", "ul", "ol", "li", "table", "thead", "tbody", "tr", "th", "td", "em", "strong", "s"]);

/**
 * A link that leads to the web or to a mail program. Any other target is shown beside the text, and cannot be followed.
 * @param {string} target
 */
function linkTo(target) {
  if (!/^(https?:\/\/|mailto:)/i.test(target)) return el("span.unlinked", { "data-target": plain(target) });
  return el("a", { href: target, title: plain(target), target: "_blank", rel: "noopener noreferrer" });
}

/** @param {Token} token */
function opened(token) {
  if (token.type === "link_open") return linkTo(String(token.attrGet("href")));
  // A message's headings are no part of the page's outline.
  if (token.type === "heading_open") return el(`p.heading.${token.tag}`, { dir: "auto" });
  if (token.hidden || !containers.has(token.tag)) return el("span", {});
  return el(token.tag, { dir: token.type.match(/^(paragraph|.*list|blockquote)_open$/) ? "auto" : undefined, start: token.attrGet("start") ?? undefined });
}

/** @param {Token} token */
function codeBlock({ content, info }) {
  const text = content.replace(/\n$/, "");
  const code = el("code", {}, prose(text));
  highlighterFor(info.trim().split(/\s/)[0].toLowerCase()).then((highlight) => {
    const lines = highlight(text.split("\n"));
    if (!lines.flat().some(({ classes }) => classes)) return;
    fill(code, lines.map((pieces, i) => [i > 0 && prose("\n"), ...coloured(pieces)]));
  });
  return el("pre", {}, code);
}

/** @param {Token} token */
function leaf(token) {
  switch (token.type) {
    case "code_inline":
      return el("code", {}, prose(token.content));
    case "fence":
    case "code_block":
      return codeBlock(token);
    case "softbreak":
    case "hardbreak":
      return el("br", {});
    case "hr":
      return el("hr", {});
    case "image": {
      // Loading it would tell its host that the text is being read.
      const node = linkTo(String(token.attrGet("src")));
      fill(node, "Picture", token.content && `: ${token.content}`);
      return node;
    }
    default:
      return prose(token.content);
  }
}

/**
 * @param {HTMLElement} parent
 * @param {Token[]} tokens
 */
function build(parent, tokens) {
  const open = [parent];
  for (const token of tokens) {
    const top = open.at(-1) ?? parent;
    if (token.nesting > 0) open.push(top.appendChild(opened(token)));
    else if (token.nesting < 0) open.pop();
    else if (token.type === "inline") build(top, token.children ?? []);
    else top.append(leaf(token));
  }
}

/**
 * A text exactly as it was written.
 * @param {string} text
 */
export const source = (text) => el("p.text", {}, prose(text.trimEnd()));

/** @param {string} text */
export function markdown(text) {
  const node = el("div.markdown", {});
  if (text.length > longest) node.append(source(text));
  else build(node, parser.parse(text, {}));
  return node;
}

/**
 * Says whether a text reads differently as Markdown, apart from its spacing.
 * @param {string} text
 * @param {HTMLElement} shown What {@link markdown} made of it.
 */
export const isFormatted = (text, shown) => source(text).textContent.replace(/\s/g, "") !== shown.textContent.replace(/\s/g, "");
