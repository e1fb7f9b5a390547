// Finds a user by the start of their id.

import { html } from "./dom.js";
import { draftOf } from "./drafts.js";
import { day } from "./format.js";
import { userOwner } from "./owner.js";
import { listPage, pager } from "./pager.js";
import { emptyState, pageHeading, searchBox, stored, time } from "./widgets.js";

function userRow({ user_id, created_at, timezone }) {
  const initial = html("span", { class: "avatar", "aria-hidden": "true" }, [...user_id.trim()][0]);
  const since = html("span", { class: "muted small" }, "since ", time(created_at, day, timezone));
  const link = html("a", { class: "user-row", href: userOwner(user_id).href() }, initial, stored(user_id), since);
  return html("li", {}, link);
}

export function usersView(signal) {
  const draft = draftOf(null, "users");

  // Spaces around a pasted id are seldom part of it, so they count only if nobody is found without them.
  async function fetchPage(cursor, pageSignal) {
    const startingWith = (prefix) => listPage("v1/admin/users", "users", { prefix }, cursor, pageSignal);
    const typed = draft.prefix ?? "";
    const page = await startingWith(typed.trim());
    return !page.items.length && typed.startsWith(" ") && typed.trim() ? startingWith(typed.trimEnd()) : page;
  }

  const list = pager({
    signal,
    fetchPage,
    draw: (users) => html("ul", { class: "rows card", "aria-label": "Users" }, users.map(userRow)),
    drawEmpty: () =>
      draft.prefix
        ? emptyState("No such user", "Ids are matched from their first character, and case counts.")
        : emptyState("No users yet", "A user appears here once something has been remembered for them."),
  });
  const search = searchBox("Find a user by the start of their id", draft.prefix, (prefix) => {
    draft.prefix = prefix;
    list.restart();
  });
  search.dataset.firstFocus = "";
  const heading = pageHeading("Users", "Everyone the service remembers.");
  return html("div", { class: "narrow stack" }, heading, search, list.element);
}
