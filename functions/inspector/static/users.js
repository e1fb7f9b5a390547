// Finds a user by the start of their id.

import { html } from "./dom.js";
import { listPage, pager } from "./pager.js";
import { href, keepInAddress } from "./routes.js";
import { emptyState, pageHeading, searchBox, stored, time } from "./widgets.js";

function userRow({ user_id, created_at }) {
  const initial = html("span", { class: "avatar", "aria-hidden": "true" }, [...user_id.trim()][0]);
  const since = html("span", { class: "muted small" }, "since ", time(created_at));
  return html(
    "li",
    {},
    html("a", { class: "user-row", href: href({ user: user_id }) }, initial, stored(user_id), since),
  );
}

export function usersView(route, signal) {
  let prefix = route.prefix ?? "";
  const list = pager({
    signal,
    fetchPage: (cursor, pageSignal) => listPage("v1/admin/users", "users", { prefix }, cursor, pageSignal),
    draw: (users) => html("ul", { class: "rows card", "aria-label": "Users" }, users.map(userRow)),
    drawEmpty: () =>
      prefix
        ? emptyState("No such user", "Ids are matched from their first character, and case counts.")
        : emptyState("No users yet", "A user appears here once something has been remembered for them."),
  });
  const search = searchBox("Find a user by the start of their id", prefix, (text) => {
    prefix = text.trim() && text;
    keepInAddress({ prefix });
    list.restart();
  });
  search.dataset.firstFocus = "";
  return html(
    "div",
    { class: "narrow stack" },
    pageHeading("Users", "Everyone the service remembers."),
    search,
    list.element,
  );
}
