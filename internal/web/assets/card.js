// One file of a diff. Its lines are fetched when it comes near the view.

import { address, get } from "./api.js";
import { el, fill, plain, prose } from "./dom.js";
import { capital, count } from "./format.js";
import { linesTable } from "./lines.js";
import { lineCounts, statusWord } from "./marks.js";

const lineHeight = 20;
const frameHeight = 52;

/** What stands in place of a file's lines, if it has none. */
function remark(file) {
  if (file.folder) return file.old_mode ? "The folder’s permissions changed." : "An empty folder.";
  if (file.binary) return "A binary file; its bytes are not shown.";
  if (file.added + file.removed > 0) return "";
  return file.status === "added" || file.status === "deleted" ? "An empty file." : "The content is the same.";
}

const bodyHeight = (file) => file.height ?? lineHeight * (remark(file) ? 2 : Math.min(file.added + file.removed + (file.status === "modified" ? 7 : 1), 40));

/** The height of a file's card before it is drawn. */
export const estimate = (file) => frameHeight + bodyHeight(file);

export class FileCard {
  #diff; #file; #layout; #body; #loading;
  #near = false;

  constructor(diff, file, layout) {
    [this.#diff, this.#file, this.#layout] = [diff, file, layout];
    this.#body = el("div.lines", { tabindex: -1 });
    this.#body.style.height = `${bodyHeight(file)}px`;
    this.node = el("article.file", { "aria-label": plain(file.name) },
      el("header", {},
        el("h3", {}, file.oldName && el("span.muted", {}, file.oldName, " → "), file.name),
        file.status !== "modified" && el(`span.tag.${file.status}`, {}, statusWord(file)),
        file.binary && el("span.tag", {}, "binary"),
        file.old_mode && el("span.tag", {}, `${file.old_mode} → ${file.new_mode}`),
        lineCounts(file)),
      this.#body);
  }

  load() {
    this.#near = true;
    if (remark(this.#file)) this.#show(el("p.remark", {}, remark(this.#file)));
    else if (this.#file.lines) this.#draw();
    else this.#nextPage();
  }

  /** Gives up the lines' elements and keeps their room. */
  unload() {
    this.#loading?.abort();
    this.#near = false;
    if (!this.#body.firstChild || this.#body.contains(document.activeElement)) return;
    this.#file.height = this.#body.offsetHeight || this.#file.height;
    this.#body.style.height = `${bodyHeight(this.#file)}px`;
    fill(this.#body);
  }

  setLayout(layout) {
    this.#layout = layout;
    if (this.#near && this.#file.lines) this.#draw();
  }

  get #query() {
    return { diff: this.#diff.id, file: this.#file.index };
  }

  async #fetch(query, use) {
    this.#loading?.abort();
    const { signal } = (this.#loading = new AbortController());
    try {
      use(await get("diff/lines", { ...this.#query, ...query }, signal));
      this.#draw();
    } catch (error) {
      if (signal.aborted) return;
      this.#show(el("p.remark", {}, prose(capital(error.message)), " ", el("button.link", { onclick: this.#diff.reload }, "Open again")));
    }
  }

  #nextPage() {
    const had = this.#file.lines ?? [];
    this.#fetch({ from: had.length }, ({ lines, more }) => Object.assign(this.#file, { lines: had.concat(lines), more }));
  }

  #wholeLine(line) {
    const from = this.#file.lines.indexOf(line);
    this.#fetch({ from, whole: true }, ({ lines }) => (this.#file.lines[from] = { ...lines[0], whole: true }));
  }

  #download() {
    return el("a", { href: address("diff/patch", this.#query), download: true }, "Download the patch");
  }

  #draw() {
    const { lines, more, added, removed, status } = this.#file;
    const rest = (line) => (line.whole ? this.#download() : el("button.link", { onclick: () => this.#wholeLine(line) }, `Show ${count(line.cut, "more byte")}`));
    const left = added + removed - lines.filter((line) => line.kind === "added" || line.kind === "removed").length;
    // A new or deleted file has one side only.
    const layout = status === "added" || status === "deleted" ? "unified" : this.#layout;
    this.#show(linesTable(lines, layout, rest), more && el("p.remark.more", {},
      el("button", { onclick: () => this.#nextPage() }, "Show more"), left > 0 && `${count(left, "changed line")} to go`, this.#download()));
  }

  #show(...content) {
    const hadFocus = this.#body.contains(document.activeElement);
    fill(this.#body, content);
    this.#body.style.height = "";
    if (hadFocus) (this.#body.querySelector(".more button") ?? this.#body).focus({ preventScroll: true });
  }
}
