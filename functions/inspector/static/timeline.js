// What has happened to a user, and how their facts have changed, month by month.

import { html } from "./dom.js";
import { month } from "./format.js";
import { memoryLabels } from "./memory-parts.js";
import { memoryHref } from "./owner.js";
import { listPage, pager } from "./pager.js";
import { badge, emptyState, stored, time } from "./widgets.js";

const TONES = { event: "accent", changed: "warn", ended: "" };

function entryRow(owner, { at, type, memory, earlier }) {
  const link = (version) => html("a", { href: memoryHref(owner, version.id) }, stored(version.content));
  const what = html(
    "div",
    {},
    html("p", {}, link(memory)),
    earlier && html("p", { class: "muted small" }, "Before: ", link(earlier)),
    html("span", { class: "tags" }, badge(type, TONES[type]), memoryLabels(memory)),
  );
  return html("li", { class: "happening" }, time(at), what);
}

function months(owner, entries) {
  const section = ([name, inMonth]) => {
    const rows = inMonth.map((entry) => entryRow(owner, entry));
    return html("section", {}, html("h3", {}, name), html("ol", { class: "rows card", "aria-label": name }, rows));
  };
  const byMonth = Map.groupBy(entries, (entry) => month(entry.at));
  return html("section", { class: "stack", "aria-label": "Timeline" }, [...byMonth].map(section));
}

export function timelineTab(owner, _route, signal) {
  return pager({
    signal,
    fetchPage: (cursor, pageSignal) => listPage("v1/timeline", "entries", owner.fields, cursor, pageSignal),
    draw: (entries) => months(owner, entries),
    drawEmpty: () =>
      emptyState("Nothing has happened yet", "Events, and facts that change or end, will be listed here."),
  }).element;
}
