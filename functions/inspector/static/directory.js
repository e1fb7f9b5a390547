// Finds a user, or a space, by the start of their id.

import { html } from "./dom.js";
import { draftOf } from "./drafts.js";
import { day } from "./format.js";
import { ownerOfRow } from "./owner.js";
import { listPage, pager } from "./pager.js";
import { emptyState, pageHeading, searchBox, stored, time } from "./widgets.js";

const WORDS = {
  user: { title: "Users", introduction: "Everyone the service remembers." },
  space: { title: "Spaces", introduction: "What teams share. A recall reads a space only when it names it." },
};

function row(listed) {
  const owner = ownerOfRow(listed);
  const initial = html("span", { class: "avatar", "aria-hidden": "true" }, [...owner.id.trim()][0]);
  const since = html("span", { class: "muted small" }, "since ", time(listed.created_at, day, listed.timezone));
  return html("li", {}, html("a", { class: "user-row", href: owner.href() }, initial, stored(owner.id), since));
}

/** `noun` is "user" or "space". */
export function directoryView(noun, signal) {
  const { title, introduction } = WORDS[noun];
  const plural = `${noun}s`;
  const draft = draftOf(null, plural);

  // Blanks around a pasted id are seldom part of it, so they count only if nothing is found without them.
  async function fetchPage(cursor, pageSignal) {
    const startingWith = (prefix) => listPage(`v1/admin/${plural}`, plural, { prefix }, cursor, pageSignal);
    const typed = draft.prefix ?? "";
    const page = await startingWith(typed.trim());
    return !page.items.length && typed.startsWith(" ") && typed.trim() ? startingWith(typed.trimEnd()) : page;
  }

  const list = pager({
    signal,
    fetchPage,
    draw: (found) => html("ul", { class: "rows card", "aria-label": title }, found.map(row)),
    drawEmpty: () =>
      draft.prefix
        ? emptyState(`No such ${noun}`, "Ids are matched from their first character, and case counts.")
        : emptyState(`No ${plural} yet`, `A ${noun} appears here once something is stored under its id.`),
  });
  const search = searchBox(`Find a ${noun} by the start of an id`, draft.prefix, (prefix) => {
    draft.prefix = prefix;
    list.restart();
  });
  search.dataset.firstFocus = "";
  return html("div", { class: "narrow stack" }, pageHeading(title, introduction), search, list.element);
}
