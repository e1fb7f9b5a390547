// The review queue: flagged memories of every user, which no context holds until they are approved.

import { patchMemory } from "./api.js";
import { html } from "./dom.js";
import { forget } from "./forget.js";
import { memoryTags, quote } from "./memory-parts.js";
import { listPage, pager } from "./pager.js";
import { href } from "./routes.js";
import { button, emptyState, notice, pageHeading, stored, toast } from "./widgets.js";

export async function approve(user, memory) {
  const approved = await patchMemory(user, memory.id, { status: "active" });
  toast(approved.status === "active" ? "Approved." : "Approved, and kept as history: there is a newer value.");
  return approved;
}

export const reject = (user, memory) => forget(user, { ids: [memory.id] }, "Reject and forget this memory?");

function flaggedCard(memory, reload) {
  const user = memory.user_id;
  return html(
    "li",
    { class: "card padded stack tight" },
    html("a", { class: "small", href: href({ user }) }, stored(user)),
    html("p", { class: "lead" }, stored(memory.content)),
    memoryTags(memory),
    memory.quote !== memory.content && quote(memory),
    memory.flag_reason && notice("warn", "Held because: ", stored(memory.flag_reason)),
    html(
      "div",
      { class: "actions" },
      button("Approve", () => approve(user, memory).then(reload), "primary"),
      button("Reject", async () => (await reject(user, memory)) && reload(), "danger"),
    ),
  );
}

export function reviewView(signal) {
  const list = pager({
    signal,
    fetchPage: (cursor, pageSignal) => listPage("v1/admin/flagged", "memories", {}, cursor, pageSignal),
    draw: (memories) =>
      html(
        "ul",
        { class: "stack", "aria-label": "Flagged memories" },
        memories.map((one) => flaggedCard(one, list.reload)),
      ),
    drawEmpty: () => emptyState("Nothing to review", "Memories that a guard holds back will wait here."),
  });
  const heading = pageHeading("Review", "These memories were held back. No answer uses one until you approve it.");
  return html("div", { class: "narrow stack" }, heading, list.element);
}
