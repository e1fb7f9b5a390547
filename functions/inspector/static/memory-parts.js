// How a memory looks wherever it is listed.

import { html } from "./dom.js";
import { badge, stored, time } from "./widgets.js";

const STATUS_TONES = { active: "good", flagged: "warn" };

export const statusBadge = ({ status }) => badge(status, STATUS_TONES[status]);

/** The line under a memory's content: its key, whatever sets it apart, and when it was said. */
export function memoryTags(memory) {
  return html(
    "span",
    { class: "tags" },
    memory.key && html("code", {}, stored(memory.key)),
    memory.subject && badge(["about ", stored(memory.subject)]),
    memory.status !== "active" && statusBadge(memory),
    memory.pinned && badge("pinned", "accent"),
    memory.sensitive && badge("sensitive", "private"),
    memory.series && badge("series"),
    memory.kind !== "fact" && badge(memory.kind),
    memory.source === "system" && badge("system"),
    time(memory.observed_at),
  );
}

export const quote = (memory) => memory.quote && html("blockquote", {}, stored(memory.quote));
