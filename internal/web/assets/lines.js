// Lays out a patch's lines, unified or side by side.

import { el, prose } from "./dom.js";

/** Splits the lines into runs: one line that both sides have, or those removed with those added in their place. */
function runs(lines) {
  const out = [];
  for (const line of lines) {
    const last = out.at(-1);
    if (line.kind === "note" && last) last.noted.add(last.added.at(-1) ?? last.removed.at(-1) ?? last.both);
    else if (line.kind !== "added" && line.kind !== "removed") out.push({ both: line, removed: [], added: [], noted: new Set() });
    else if (last && !last.both) last[line.kind].push(line);
    else out.push({ removed: [], added: [], noted: new Set(), [line.kind]: [line] });
  }
  return out;
}

const inWord = (char) => /[\w\u0080-\uffff]/.test(char ?? "");

/** A line's text, with the words marked in which it differs from the line that it stands against. */
function emphasised(text, other) {
  if (other === undefined) return prose(text);
  const most = Math.min(text.length, other.length);
  let head = 0;
  let tail = 0;
  while (head < most && text[head] === other[head]) head++;
  while (tail < most - head && text.at(-1 - tail) === other.at(-1 - tail)) tail++;
  while (head > 0 && inWord(text[head - 1]) && (inWord(text[head]) || inWord(other[head]))) head--;
  while (tail > 0 && inWord(text.at(-tail)) && (inWord(text.at(-1 - tail)) || inWord(other.at(-1 - tail)))) tail--;
  const end = text.length - tail;
  const shared = (text.slice(0, head) + text.slice(end)).trim().length;
  if (head >= end || shared < text.trim().length / 4) return prose(text);
  return [prose(text.slice(0, head)), el("mark", {}, prose(text.slice(head, end))), prose(text.slice(end))];
}

/** Makes the table. rest gives the control that follows a line that was cut. */
export function linesTable(lines, layout, rest) {
  const split = layout === "split";
  const table = el(`table.${layout}`, {}, el("colgroup", {}, (split ? ["n", "t", "n", "t"] : ["n", "n", "t"]).map((kind) => el(`col.${kind}`, {}))));
  const add = (...cells) => table.append(el("tr", {}, ...cells));
  const number = (line, side) => el(`td.number.${line?.kind ?? "blank"}`, {}, line?.[side]);

  for (const { both, removed, added, noted } of runs(lines)) {
    const code = (line, other) => (line
      ? el(`td.code.${line.kind}`, {}, emphasised(line.text, removed.length === added.length ? other?.text : undefined),
        line.cut > 0 && ["… ", rest(line)], noted.has(line) && el("span.unseen", {}, "no newline at the end"))
      : el("td.code.blank", {}));
    if (both?.kind === "hunk") add(el("td.hunk", { colspan: split ? 4 : 3 }, prose(both.text)));
    else if (both && split) add(number(both, "old"), code(both), number(both, "new"), code(both));
    else if (both) add(number(both, "old"), number(both, "new"), code(both));
    else if (split) {
      for (let i = 0; i < Math.max(removed.length, added.length); i++) {
        add(number(removed[i], "old"), code(removed[i], added[i]), number(added[i], "new"), code(added[i], removed[i]));
      }
    } else {
      removed.forEach((line, i) => add(number(line, "old"), number(line, "new"), code(line, added[i])));
      added.forEach((line, i) => add(number(line, "old"), number(line, "new"), code(line, removed[i])));
    }
  }
  return table;
}
