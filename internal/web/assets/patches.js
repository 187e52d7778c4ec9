// The column of patches. Files stand in groups, and a group far from view is one empty
// element of the right height, so the page stays small however many files there are.

import { byId, el, fill } from "./dom.js";
import { FileCard, estimate } from "./card.js";

const groupSize = 20;
const column = byId("patches");

/** Shows the files of a diff, and calls onTop with the place of the one being read. */
export function showPatches(diff, files, layout, onTop) {
  const groups = new Map();
  const cards = new Map();
  const listening = new AbortController();
  /** The file that was asked for. It stays at the top while its neighbours load, until the reader scrolls. */
  let pinned;

  const observer = (rootMargin, near, far) => new IntersectionObserver((changes) => {
    for (const { target, isIntersecting } of changes) (isIntersecting ? near : far)(target);
  }, { root: column, rootMargin });
  const cardWatch = observer("600px 0px", (node) => cards.get(node)?.load(), (node) => cards.get(node)?.unload());
  const groupWatch = observer("1200px 0px", mount, unmount);
  const sizeWatch = new ResizeObserver(keepPinned);

  function mount(group) {
    if (group.firstChild) return;
    const from = groups.get(group);
    files.slice(from, from + groupSize).forEach((file, i) => {
      const card = new FileCard(diff, file, layout);
      card.node.dataset.place = from + i;
      cards.set(card.node, card);
      group.append(card.node);
      cardWatch.observe(card.node);
    });
    group.style.height = "";
    sizeWatch.observe(group);
  }

  function unmount(group) {
    if (!group.firstChild || group.contains(document.activeElement) || group.contains(pinned ?? null)) return;
    if (group.offsetHeight) group.style.height = `${group.offsetHeight}px`;
    for (const node of group.children) {
      cards.get(node).unload();
      cards.delete(node);
      cardWatch.unobserve(node);
    }
    sizeWatch.unobserve(group);
    fill(group);
  }

  let pinnedAt;

  function keepPinned() {
    if (!pinned) return;
    column.scrollTop += pinned.getBoundingClientRect().top - column.getBoundingClientRect().top;
    pinnedAt = { top: column.scrollTop, height: column.scrollHeight };
  }

  function topCard() {
    const edge = column.getBoundingClientRect().top;
    return [...column.querySelectorAll(".file")].find((node) => node.getBoundingClientRect().bottom > edge + 24);
  }

  function onScroll() {
    if (pinned && (column.scrollTop === pinnedAt.top || column.scrollHeight !== pinnedAt.height)) return;
    pinned = undefined;
    const top = topCard();
    if (top) onTop(Number(top.dataset.place));
  }

  fill(column);
  column.scrollTop = 0;
  for (let from = 0; from < files.length; from += groupSize) {
    const group = el("div", {});
    group.style.height = `${files.slice(from, from + groupSize).reduce((sum, file) => sum + estimate(file), 0)}px`;
    groups.set(group, from);
    column.append(group);
    groupWatch.observe(group);
  }
  column.addEventListener("scroll", onScroll, { signal: listening.signal });
  for (const kind of ["wheel", "pointerdown", "keydown"]) {
    column.addEventListener(kind, () => (pinned = undefined), { signal: listening.signal, passive: true });
  }

  return {
    goTo(place) {
      const group = [...groups.keys()][Math.floor(place / groupSize)];
      mount(group);
      pinned = group.children[place % groupSize];
      keepPinned();
    },
    setLayout(name) {
      layout = name;
      if (column.scrollTop > 0) pinned ??= topCard();
      for (const card of cards.values()) card.setLayout(name);
      keepPinned();
    },
    stop() {
      listening.abort();
      for (const watch of [cardWatch, groupWatch, sizeWatch]) watch.disconnect();
      for (const card of cards.values()) card.unload();
    },
  };
}
