// How a memory looks wherever it is listed.

import { html } from "./dom.js";
import { day } from "./format.js";
import { badge, stored, time } from "./widgets.js";

const STATUS_TONES = { active: "good", flagged: "warn" };

export const statusBadge = ({ status }) => badge(status, STATUS_TONES[status]);

/** What the memory is about, and whether it is private. */
export function memoryLabels(memory) {
  return [
    memory.key && html("code", {}, stored(memory.key)),
    memory.subject && badge(["about ", stored(memory.subject)]),
    memory.agent_id && badge(["agent ", stored(memory.agent_id)]),
    memory.sensitive && badge("sensitive", "private"),
  ];
}

/** The line under a memory's content: its labels, whatever sets it apart, and its date. */
export function memoryTags(memory) {
  return html(
    "span",
    { class: "tags" },
    memoryLabels(memory),
    memory.status !== "active" && statusBadge(memory),
    memory.pinned && badge("pinned", "accent"),
    memory.series && badge("series"),
    memory.kind !== "fact" && badge(memory.kind),
    memory.source === "system" && badge("system"),
    // Only the review list, which is about many users, gives each memory a zone.
    time(memory.happened_at ?? memory.observed_at, day, memory.timezone),
  );
}

export const quote = (memory) => memory.quote && html("blockquote", {}, stored(memory.quote));
