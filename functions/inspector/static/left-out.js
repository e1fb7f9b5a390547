// The matches that a recall did not show, each with the reason.

import { html } from "./dom.js";
import { itemLink, itemTags } from "./recalled-parts.js";
import { badge, longText } from "./widgets.js";

const REASONS = {
  budget: "It did not fit the budget",
  agent: "It is another agent's",
  sensitive: "Sensitive items were excluded",
  flagged: "It waits for review",
  superseded: "It no longer holds",
  filter: "It is outside the date or a filter",
};

function row(owner, item) {
  const why = badge(REASONS[item.reason] ?? item.reason, "warn");
  return html(
    "li",
    { class: "stack tight" },
    longText(item.content),
    itemTags(item),
    html("span", { class: "tags" }, itemLink(owner, item), why),
  );
}

export function leftOut(owner, items) {
  const rows = items.map((item) => row(owner, item));
  return html(
    "div",
    { class: "card padded stack tight" },
    html("h2", {}, "Left out"),
    items.length
      ? html("ol", { class: "rows flush", "aria-label": "Left out" }, rows)
      : html("p", { class: "muted" }, "Nothing that matches was left out."),
  );
}
