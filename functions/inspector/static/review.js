// The review queue: flagged memories of every user and space, which no context holds until they are approved.

import { mayChange } from "./access.js";
import { isOvertaken, patchMemory } from "./api.js";
import { html } from "./dom.js";
import { forget } from "./forget.js";
import { moment } from "./format.js";
import { memoryTags, quote } from "./memory-parts.js";
import { memoryHref, ownerOfRow } from "./owner.js";
import { listPage, pager } from "./pager.js";
import { button, emptyState, notice, pageHeading, stored, time, toast } from "./widgets.js";

const DECIDED = "It no longer waits for review: someone else has approved or forgotten it.";

export function flagNotice(memory) {
  const erasure = memory.erase_at && [". It will be erased on ", time(memory.erase_at, moment, memory.timezone), "."];
  return memory.flag_reason && notice("warn", "Held because: ", stored(memory.flag_reason), erasure);
}

/** Whenever something may have changed, `changed` is called with the id that the memory now has. */
export function reviewButtons(owner, memory, changed) {
  async function approve() {
    let { id } = memory;
    try {
      const approved = await patchMemory(owner, id, { status: "active" });
      id = approved.id;
      toast(approved.status === "superseded" ? "Approved, and kept as history: there is a newer value." : "Approved.");
    } catch (error) {
      toast(isOvertaken(error) ? DECIDED : error.message, "bad");
    }
    await changed(id);
  }

  async function reject() {
    const title = memory.erase_at ? "Erase this memory now?" : "Reject and forget this memory?";
    const target = { ids: [memory.id], only_if_flagged: true };
    if (await forget(owner, target, title, DECIDED)) await changed(memory.id);
  }

  // What the user asked to forget waits here too, where "Approve" would read as granting their wish.
  const [yes, no] = memory.erase_at ? ["Restore", "Erase now"] : ["Approve", "Reject"];
  return [
    mayChange(memory, "review") && button(yes, approve, memory.erase_at ? "" : "primary"),
    mayChange(memory, "forget") && button(no, reject, "danger"),
  ];
}

function flaggedCard(memory, reload) {
  const owner = ownerOfRow(memory);
  const link = html("a", { href: memoryHref(owner, memory.id) }, owner.noun === "space" && "Space ", stored(owner.id));
  return html(
    "li",
    { class: "card padded stack tight" },
    html("div", { class: "spread small" }, link, html("span", { class: "muted" }, memory.timezone)),
    html("p", { class: "lead" }, stored(memory.content)),
    memoryTags(memory),
    memory.quote !== memory.content && quote(memory),
    flagNotice(memory),
    html("div", { class: "actions" }, reviewButtons(owner, memory, reload)),
  );
}

export function reviewView(signal) {
  const card = (memory) => flaggedCard(memory, list.reload);
  const list = pager({
    signal,
    fetchPage: (cursor, pageSignal) => listPage("v1/admin/flagged", "memories", {}, cursor, pageSignal),
    draw: (memories) => html("ul", { class: "stack", "aria-label": "Flagged memories" }, memories.map(card)),
    drawEmpty: () => emptyState("Nothing to review", "Memories that a guard holds back will wait here."),
  });
  const heading = pageHeading("Review", "These memories were held back. No answer uses one until it is approved.");
  return html("div", { class: "narrow stack" }, heading, list.element);
}
