// A user's conversations, newest first, and a search over all of their messages.

import { serviceEvents } from "./api.js";
import { conversationView } from "./conversation.js";
import { html } from "./dom.js";
import { draftOf } from "./drafts.js";
import { count, moment } from "./format.js";
import { forgetMessage, messageRow } from "./message-parts.js";
import { messageHref } from "./owner.js";
import { listPage, pager, searchPage } from "./pager.js";
import { emptyState, searchBox, stored, time } from "./widgets.js";

function conversationRow(owner, conversation) {
  const name = html("code", { class: "muted" }, stored(conversation.session_id));
  const opening = html("span", { class: "clamped" }, stored(conversation.opening));
  const tags = html(
    "span",
    { class: "tags" },
    count(conversation.messages, "message"),
    time(conversation.last_message_at, moment),
  );
  const link = html(
    "a",
    { class: "memory-row", href: messageHref(owner, conversation.session_id) },
    name,
    opening,
    tags,
  );
  return html("li", {}, link);
}

export function conversationsTab(owner, route, signal) {
  if (route.session) return conversationView(owner, route, signal);
  const draft = draftOf(owner, "conversations");

  function foundRow(message) {
    const href = messageHref(owner, message.session_id, message.id);
    const place = html("p", { class: "small" }, html("a", { href }, "Open in ", stored(message.session_id)));
    const onForget = async () => (await forgetMessage(owner, message)) && list.element.focus({ preventScroll: true });
    return messageRow(message, onForget, { place, search: draft.search });
  }

  function fetchPage(cursor, pageSignal) {
    if (draft.search) return searchPage("messages", { ...owner.fields, query: draft.search }, cursor, pageSignal);
    return listPage("v1/conversations", "conversations", owner.fields, cursor, pageSignal);
  }

  function draw(items) {
    const rows = items.map((item) => (draft.search ? foundRow(item) : conversationRow(owner, item)));
    return html("ul", { class: "rows card", "aria-label": draft.search ? "Found messages" : "Conversations" }, rows);
  }

  const drawEmpty = () =>
    draft.search
      ? emptyState("No message matches", "Try fewer words, or only the start of one.")
      : emptyState("No conversations", "What the user and the assistant say is kept here.");
  const list = pager({ signal, fetchPage, draw, drawEmpty });
  const search = searchBox("Search all messages", draft.search, (text) => {
    draft.search = text.trim();
    list.restart();
  });
  serviceEvents.addEventListener("changed", list.reload, { signal });
  return html("div", { class: "stack" }, html("div", { role: "search" }, search), list.element);
}
