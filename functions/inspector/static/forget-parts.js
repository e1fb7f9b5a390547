// What a forget's dialog shows: counts, samples of what would go, what would be left, and the receipt.

import { html } from "./dom.js";
import { count, number } from "./format.js";
import { figures, longText, notice } from "./widgets.js";

const MOST_PREVIEWED = 10;

export const reachesAny = ({ forgotten }) => Object.values(forgotten).some(Boolean);

function counts({ memories, versions, messages, summaries }) {
  const rows = { Memories: memories, Versions: versions, Messages: messages, Summaries: summaries };
  return figures(Object.entries(rows).map(([label, amount]) => [label, number(amount)]));
}

function listing(title, rows, hint) {
  const list = html("ul", { class: "rows card sample", tabindex: 0, "aria-label": title }, rows);
  return html("section", {}, html("h3", {}, title), list, hint && html("p", { class: "muted small hint" }, hint));
}

function sample(title, items = [], total) {
  const shown = items.slice(0, MOST_PREVIEWED);
  const more = Math.max(total, items.length) - shown.length;
  const rows = [
    shown.map((item) => html("li", {}, longText(item.content))),
    more > 0 && html("li", { class: "muted" }, `and ${number(more)} more`),
  ];
  return shown.length > 0 && listing(title, rows);
}

export function reach({ forgotten, matches, messages, left_memories: kept }) {
  return [
    counts(forgotten),
    sample("Memories and versions to delete", matches, forgotten.memories + forgotten.versions),
    sample("Messages to blank or delete", messages, forgotten.messages),
    sample("Memories that stay, though drawn from those words", kept, 0),
  ];
}

/** With `onTick(message, ticked)`, each can be added to the forget. */
export function wouldBeLeft(left, onTick) {
  const row = (message) => {
    const text = longText(message.content);
    if (!onTick) return html("li", {}, text);
    const box = html("input", { type: "checkbox", onchange: () => onTick(message, box.checked) });
    return html("li", {}, html("label", { class: "checkbox" }, box, text));
  };
  const hint = `They share its words, and may be about something else.${onTick ? " Tick one to delete it too." : ""}`;
  return left.length > 0 && listing("Messages that would be left", left.map(row), hint);
}

export function receipt(reply) {
  const { forgotten, left, degraded } = reply;
  return [
    reachesAny(reply)
      ? notice("good", "Done. The service reports that it reached:")
      : notice("warn", "There was nothing left to forget."),
    counts(forgotten),
    left.length && html("p", { class: "muted" }, `Kept: ${count(left.length, "message")} with some of the same words.`),
    degraded.includes("cache") &&
      notice(
        "warn",
        "The cache was down. Cached answers that rested on this can no longer be decrypted, and will expire.",
      ),
    degraded.includes("erasure_log") && notice("warn", "The erasure log was down. Its entry will be sent later."),
  ];
}
