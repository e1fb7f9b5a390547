// One conversation. It opens at its end, or at the message that the address names, and grows both ways on request.

import { may } from "./access.js";
import { serviceEvents, unlessMissing } from "./api.js";
import { html } from "./dom.js";
import { forget } from "./forget.js";
import { forgetMessage, messageRow } from "./message-parts.js";
import { listPage } from "./pager.js";
import { button, emptyState, loader, notice, stored } from "./widgets.js";

export function conversationView(owner, { session, message: linked }, viewSignal) {
  const element = html("div", { class: "stack pager", tabindex: -1 });
  const load = loader(element, viewSignal);
  let anchor = linked; // the id of the message around which it is drawn

  function read(order, start, cursor, signal) {
    return listPage("v1/messages", "messages", { ...owner.fields, session_id: session, order, start }, cursor, signal);
  }

  function row(message) {
    async function onForget() {
      anchor = (node.previousElementSibling ?? node.nextElementSibling)?.dataset.id;
      if (await forgetMessage(owner, message)) goToAnchor();
    }
    const node = messageRow(message, onForget);
    node.dataset.id = message.id;
    node.ariaCurrent = message.id === linked ? "true" : null;
    return node;
  }

  function goToAnchor() {
    const node = [...element.querySelectorAll("li")].find((one) => one.dataset.id === anchor);
    (node ?? element).focus({ preventScroll: true });
    node?.scrollIntoView({ block: "center" });
  }

  function moreButton(label, order, firstCursor, add) {
    let cursor = firstCursor;
    const node = button(label, async () => {
      const page = await read(order, null, cursor, viewSignal);
      const rows = page.items.map(row);
      rows.forEach(add);
      rows[0]?.focus();
      cursor = page.next;
      node.hidden = !cursor;
    });
    return cursor && node;
  }

  async function draw(signal) {
    const bothWays = () => Promise.all(["newest", "oldest"].map((order) => read(order, anchor, null, signal)));
    const around = anchor && (await unlessMissing(bothWays()));
    const [earlier, later] = around || [await read("newest", null, null, signal)];
    if (!earlier.items.length) return emptyState("No messages", "This conversation has been forgotten, or never was.");
    const messages = [...earlier.items.toReversed(), ...(later?.items.slice(1) ?? [])];
    const list = html("ol", { class: "rows card", "aria-label": "Messages" }, messages.map(row));
    return [
      anchor && !around && notice("warn", "That message is no longer stored. These are the latest."),
      moreButton("Show earlier messages", "newest", earlier.next, (node) => list.prepend(node)),
      list,
      moreButton("Show later messages", "oldest", later?.next, (node) => list.append(node)),
    ];
  }

  function forgetConversation() {
    anchor = null;
    return forget(owner, { session_id: session }, "Forget this conversation?");
  }

  load(draw).then(() => linked && !viewSignal.aborted && goToAnchor());
  serviceEvents.addEventListener("changed", () => load(draw), { signal: viewSignal });
  const all = html("a", { href: owner.href({ view: "conversations" }) }, "All conversations");
  const bar = html(
    "div",
    { class: "user-heading" },
    html("h2", {}, all, " / ", stored(session)),
    may("forget_many") && button("Forget conversation", forgetConversation, "danger"),
  );
  return html("div", { class: "stack" }, bar, element);
}
