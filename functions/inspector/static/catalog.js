// The catalog that answers are made from: where it came from, and its entries.

import { get } from "./api.js";
import { fill, html } from "./dom.js";
import { draftOf } from "./drafts.js";
import { count, moment, valueText } from "./format.js";
import { PAGE_SIZE, pager } from "./pager.js";
import { badge, emptyState, facts, longText, pageHeading, searchBox, stored, time } from "./widgets.js";

export function entryHeading(entry) {
  const title = html("strong", {}, stored(entry.title));
  const close = entry.close && badge("close match, not named", "warn");
  return html("p", { class: "entry-heading" }, title, html("code", { class: "muted" }, stored(entry.key)), close);
}

function entryRow(entry) {
  const data = Object.entries(entry.data).map(([name, value]) => [stored(name), stored(valueText(value))]);
  const aliases = entry.aliases.length > 0 && stored(entry.aliases.join(", "));
  return html(
    "li",
    { class: "entry stack tight" },
    entryHeading(entry),
    longText(entry.text),
    facts([["Also called", aliases], ...data]),
  );
}

function inUse({ source, version, published_at, count: entries }) {
  const origin = published_at && ["Published on ", time(published_at, moment, "UTC"), " UTC"];
  return facts([
    ["In use", source === "published" ? origin : "The knowledge folder's, deployed with the code"],
    ["Size", count(entries, "entry", "entries")],
    ["Version", html("code", {}, version)],
  ]);
}

export function catalogView(signal) {
  const draft = draftOf(null, "catalog");
  const summary = html("section", { class: "card padded", "aria-label": "The catalog in use", hidden: true });

  async function fetchPage(cursor, pageSignal) {
    const page = await get("v1/knowledge", { query: draft.search, limit: PAGE_SIZE, cursor }, pageSignal).catch(
      (error) => {
        // Another catalog has been published, in which this page has no place.
        if (error.status === 409 && cursor) list.restart();
        throw error;
      },
    );
    fill(summary, inUse(page)).hidden = false;
    return { items: page.entries, next: page.next_cursor };
  }

  const list = pager({
    signal,
    fetchPage,
    draw: (entries) => html("ul", { class: "rows card", "aria-label": "Entries" }, entries.map(entryRow)),
    drawEmpty: () =>
      draft.search
        ? emptyState("No entry matches", "Try a key, another name, or whole words.")
        : emptyState("The catalog is empty", "Answers are made from memory alone."),
  });
  const search = searchBox("Find an entry by key or words", draft.search, (text) => {
    draft.search = text.trim();
    list.restart();
  });
  const heading = pageHeading("Catalog", "What holds for everyone. An answer is shown the entries that it needs.");
  return html("div", { class: "narrow stack" }, heading, summary, search, list.element);
}
