// All that is known about one memory, and what can be done to it.

import { memoryPath, patchMemory } from "./api.js";
import { html } from "./dom.js";
import { edit } from "./edit.js";
import { forget } from "./forget.js";
import { count, moment, valueWithUnit } from "./format.js";
import { memoryTags, quote, statusBadge } from "./memory-parts.js";
import { listPage, pager } from "./pager.js";
import { approve, reject } from "./review.js";
import { seriesPlot } from "./series.js";
import { button, facts, notice, stored, time, toast } from "./widgets.js";

const SOURCES = {
  user: "Stored through the API",
  system: "Set by the owner",
  extracted: "Drawn from a conversation",
  import: "Imported",
};

const section = (title, content) => content && html("section", {}, html("h3", {}, title), content);

function actions(user, memory, changed) {
  const flagged = memory.status === "flagged";
  const current = memory.status === "active";

  async function togglePin() {
    const patched = await patchMemory(user, memory.id, { pinned: !memory.pinned });
    toast(patched.pinned ? "Pinned: it now comes first in the context." : "Unpinned.");
    await changed(patched);
  }

  async function editIt() {
    const edited = await edit(user, memory);
    if (edited) await changed(edited);
  }

  async function forgetIt() {
    const gone = await (flagged ? reject(user, memory) : forget(user, { ids: [memory.id] }, "Forget this memory?"));
    if (gone) await changed(null);
  }

  return html(
    "div",
    { class: "actions" },
    flagged && button("Approve", () => approve(user, memory).then(changed), "primary"),
    current && [button("Edit", editIt), button(memory.pinned ? "Unpin" : "Pin", togglePin)],
    button(flagged ? "Reject" : "Forget", forgetIt, "danger"),
  );
}

function fields(memory) {
  const text = (value) => value && stored(value);
  const repeated =
    memory.times_observed > 1 && `, ${count(memory.times_observed, "time")} up to ${moment(memory.last_observed_at)}`;
  const metadata = Object.keys(memory.metadata).length > 0 && JSON.stringify(memory.metadata, null, 2);
  return facts([
    ["Value", text(valueWithUnit(memory))],
    ["Category", text(memory.category)],
    ["Source", SOURCES[memory.source]],
    ["Observed", [time(memory.observed_at, moment), repeated]],
    ["Expires", memory.expires_at && time(memory.expires_at, moment)],
    ["Importance", String(memory.importance)],
    ["Confidence", String(memory.confidence)],
    ["Only for agent", text(memory.agent_id)],
    ["Catalog", text(memory.knowledge_keys.join(", "))],
    ["Metadata", metadata && html("pre", {}, metadata)],
    ["Id", html("code", {}, memory.id)],
  ]);
}

function versionRow(version) {
  const when = html("span", { class: "tags" }, statusBadge(version), time(version.observed_at, moment));
  return html("li", { class: version.status }, html("p", {}, stored(version.content)), when, quote(version));
}

function versions(user, memory, signal) {
  const path = `${memoryPath(memory.id)}/history`;
  return pager({
    signal,
    fetchPage: (cursor, pageSignal) => listPage(path, "versions", { user_id: user }, cursor, pageSignal),
    draw: (all) => html("ol", { class: "timeline", "aria-label": "History" }, all.map(versionRow)),
    drawEmpty: () => html("p", { class: "muted" }, "No versions are left."),
  }).element;
}

/** Calls `changed` with the memory as it is after a change, or with null once it is forgotten. */
export function memoryDetail(user, memory, changed, signal) {
  return html(
    "div",
    { class: "stack" },
    html("header", { class: "stack tight" }, html("h2", {}, stored(memory.content)), memoryTags(memory)),
    memory.status === "flagged" && memory.flag_reason && notice("warn", "Held because: ", stored(memory.flag_reason)),
    actions(user, memory, changed),
    section("In their words", quote(memory)),
    section("Readings", memory.series && seriesPlot(user, memory, signal)),
    section("Details", fields(memory)),
    section("History", versions(user, memory, signal)),
  );
}
