// Searches a user's memories as a person scanning the list would. Recall is no help here: it ranks only current
// memories, and fills its budget with others when few match. So this reads the listing until a page of matches is full.

import { get, LARGEST_PAGE } from "./api.js";
import { valueText } from "./format.js";
import { PAGE_SIZE } from "./pager.js";

const fold = (text) =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();

function searchable({ content, key, value, subject, category, quote }) {
  return fold([content, key, valueText(value), subject, category, quote].join("\n"));
}

/** Gives `{items, next}`. A position is the service's cursor for a page, and how far into that page to start. */
export async function searchPage(query, text, position, signal) {
  const words = fold(text).split(/\s+/);
  const items = [];
  let { cursor, start } = position ?? { cursor: null, start: 0 };
  do {
    const page = await get("v1/memories", { ...query, limit: LARGEST_PAGE, cursor }, signal);
    for (let index = start; index < page.memories.length; index++) {
      const haystack = searchable(page.memories[index]);
      if (!words.every((word) => haystack.includes(word))) continue;
      if (items.length === PAGE_SIZE) return { items, next: { cursor, start: index } };
      items.push(page.memories[index]);
    }
    cursor = page.next_cursor;
    start = 0;
  } while (cursor);
  return { items, next: null };
}
