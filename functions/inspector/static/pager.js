// A list shown one page at a time, so the document stays small however much is stored.

import { ask, get } from "./api.js";
import { html } from "./dom.js";
import { button, loader } from "./widgets.js";

export const PAGE_SIZE = 50;

/** One page of a listing whose reply holds its items under `name`. */
export async function listPage(path, name, query, cursor, signal) {
  const page = await get(path, { ...query, limit: PAGE_SIZE, cursor }, signal);
  return { items: page[name], next: page.next_cursor };
}

/** The same for a search of "memories" or "messages". It is a POST, so that the words are in no address. */
export async function searchPage(name, search, cursor, signal) {
  const page = await ask(`v1/${name}/search`, { ...search, limit: PAGE_SIZE, cursor }, signal);
  return { items: page[name], next: page.next_cursor };
}

/** `fetchPage(cursor, signal)` gives `{items, next}`; `draw(items)` and `drawEmpty()` give elements. */
export function pager({ fetchPage, draw, drawEmpty, signal }) {
  const element = html("div", { class: "pager", tabindex: -1 });
  const load = loader(element, signal);
  let shown = [null];

  // `trail` holds the cursor of every page up to the one wanted, since the service only pages forwards.
  async function drawPage(trail, pageSignal) {
    const { items, next } = await fetchPage(trail.at(-1), pageSignal);
    if (!items.length && !next && trail.length > 1) return drawPage(trail.slice(0, -1), pageSignal);
    pageSignal.throwIfAborted();
    shown = trail;
    if (!items.length && !next) return drawEmpty();
    const previous = trail.length > 1 && trail.slice(0, -1);
    const controls = html(
      "nav",
      { class: "pages", "aria-label": "Pages" },
      turnButton("Previous", previous),
      html("span", { class: "muted" }, `Page ${trail.length}`),
      turnButton("Next", next && [...trail, next]),
    );
    return [draw(items), (previous || next) && controls];
  }

  function turnButton(label, trail) {
    const node = button(label, async () => {
      if (element.ariaBusy) return; // its cursor may belong to a filter that has just been replaced
      await show(trail);
      if (element.getBoundingClientRect().top < 0) element.scrollIntoView();
    });
    node.disabled = !trail;
    return node;
  }

  const show = (trail) => load((pageSignal) => drawPage(trail, pageSignal));
  show(shown);
  return { element, restart: () => show((shown = [null])), reload: () => show(shown) };
}
