// A user's stored messages, all together or one conversation at a time.

import { serviceEvents } from "./api.js";
import { html } from "./dom.js";
import { forget } from "./forget.js";
import { moment } from "./format.js";
import { listPage, pager } from "./pager.js";
import { href } from "./routes.js";
import { badge, button, emptyState, longText, stored, time } from "./widgets.js";

export function messageBadges(message) {
  return [
    message.extraction === "pending" && badge("not extracted yet"),
    message.extraction === "failed" && badge("extraction failed", "bad"),
    message.flagged && badge("flagged", "warn"),
    message.sensitive && badge("sensitive", "private"),
    message.outdated_at && badge("outdated"),
    message.agent_id && badge(["agent ", stored(message.agent_id)]),
  ];
}

export function messagesTab({ user, session }, signal) {
  const link = (label, session) => html("a", { href: href({ user, view: "messages", session }) }, label);

  function messageRow(message) {
    const speaker = html("strong", { class: "speaker" }, message.role);
    const conversation = !session && link(stored(message.session_id), message.session_id);
    const tags = html(
      "span",
      { class: "tags" },
      speaker,
      conversation,
      messageBadges(message),
      time(message.created_at, moment),
    );
    return html("li", { class: `message ${message.role}` }, tags, longText(message.content));
  }

  const forgetConversation = () => forget(user, { session_id: session }, "Forget this conversation?");
  const query = { user_id: user, session_id: session };
  const list = pager({
    signal,
    fetchPage: (cursor, pageSignal) => listPage("v1/messages", "messages", query, cursor, pageSignal),
    draw: (messages) => html("ul", { class: "rows card", "aria-label": "Messages" }, messages.map(messageRow)),
    drawEmpty: () => emptyState("No messages", "What the user and the assistant say is kept here."),
  });
  serviceEvents.addEventListener("changed", list.reload, { signal });
  const conversationBar =
    session &&
    html(
      "div",
      { class: "user-heading" },
      html("h2", {}, link("All messages"), " / ", stored(session)),
      button("Forget conversation", forgetConversation, "danger"),
    );
  return html("div", { class: "stack" }, conversationBar, list.element);
}
