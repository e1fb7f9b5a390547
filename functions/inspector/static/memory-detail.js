// All that is known about one memory, and what can be done to it.

import { mayChange } from "./access.js";
import { isOvertaken, memoryPath, patchMemory } from "./api.js";
import { html } from "./dom.js";
import { edit, OVERTAKEN } from "./edit.js";
import { forget } from "./forget.js";
import { count, moment, valueWithUnit } from "./format.js";
import { memoryTags, quote, statusBadge } from "./memory-parts.js";
import { memoryHref } from "./owner.js";
import { listPage, pager } from "./pager.js";
import { flagNotice, reviewButtons } from "./review.js";
import { tiedSentences } from "./sentences.js";
import { seriesPlot } from "./series.js";
import { button, facts, notice, stored, time, toast } from "./widgets.js";

const SOURCES = {
  user: "Stored through the API",
  system: "Set by the owner",
  extracted: "Drawn from a conversation",
  import: "Imported",
};

const section = (title, content) => content && html("section", {}, html("h3", {}, title), content);

function heldNotice(owner, held) {
  const link = html("a", { href: memoryHref(owner, held.id) }, stored(held.content));
  return notice("warn", "Your edit is held for review, and until then the memory stays as it is below: ", link);
}

function actions(owner, memory, changed) {
  if (memory.status === "flagged") return reviewButtons(owner, memory, changed);

  async function togglePin() {
    try {
      const patched = await patchMemory(owner, memory.id, { pinned: !memory.pinned });
      toast(patched.pinned ? "Pinned: it now comes first in the context." : "Unpinned.");
    } catch (error) {
      toast(isOvertaken(error) ? OVERTAKEN : error.message, "bad");
    }
    await changed(memory.id);
  }

  async function editIt() {
    const outcome = await edit(owner, memory);
    if (outcome) await changed(memory.id, outcome.held && heldNotice(owner, outcome.held));
  }

  async function forgetIt() {
    if (await forget(owner, { ids: [memory.id] }, "Forget this memory?")) await changed(memory.id);
  }

  const editable = memory.status === "active" && mayChange(memory, "edit");
  return [
    editable && [button("Edit", editIt), button(memory.pinned ? "Unpin" : "Pin", togglePin)],
    mayChange(memory, "forget") && button("Forget", forgetIt, "danger"),
  ];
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
    ["Happened", memory.happened_at && time(memory.happened_at)],
    ["Ended", memory.ended_at && time(memory.ended_at, moment)],
    ["Expires", memory.expires_at && time(memory.expires_at, moment)],
    ["Importance", String(memory.importance)],
    ["Confidence", String(memory.confidence)],
    ["Catalog", text(memory.knowledge_keys.join(", "))],
    ["Metadata", metadata && html("pre", {}, metadata)],
    ["Id", html("code", {}, memory.id)],
  ]);
}

function versionRow(version) {
  const when = html("span", { class: "tags" }, statusBadge(version), time(version.observed_at, moment));
  return html("li", { class: version.status }, html("p", {}, stored(version.content)), when, quote(version));
}

function versions(owner, memory, signal) {
  const path = `${memoryPath(memory.id)}/history`;
  return pager({
    signal,
    fetchPage: (cursor, pageSignal) => listPage(path, "versions", owner.fields, cursor, pageSignal),
    draw: (all) => html("ol", { class: "timeline", "aria-label": "History" }, all.map(versionRow)),
    drawEmpty: () => html("p", { class: "muted" }, "No versions are left."),
  }).element;
}

/** Whenever the memory may have changed, `changed(id, note)` is called to have it shown again. */
export function memoryDetail(owner, memory, { changed, note, signal }) {
  return html(
    "div",
    { class: "stack" },
    note,
    html("header", { class: "stack tight" }, html("h2", {}, stored(memory.content)), memoryTags(memory)),
    memory.status === "flagged" && flagNotice(memory),
    html("div", { class: "actions" }, actions(owner, memory, changed)),
    section("In their words", quote(memory)),
    section("Readings", memory.series && seriesPlot(owner, memory, signal)),
    section("Tied sentences", tiedSentences(owner, memory, signal)),
    section("Details", fields(memory)),
    section("History", versions(owner, memory, signal)),
  );
}
