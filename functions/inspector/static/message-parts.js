// How a message looks wherever it is listed.

import { may } from "./access.js";
import { html } from "./dom.js";
import { forget } from "./forget.js";
import { moment } from "./format.js";
import { badge, button, longText, stored, time } from "./widgets.js";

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

export function forgetMessage(owner, { session_id, id }) {
  return forget(owner, { messages: [{ session_id, id }] }, "Forget this message?");
}

/** `place` stands under the text, and the words of `search` are marked. */
export function messageRow(message, onForget, { place, search } = {}) {
  const tags = html(
    "span",
    { class: "tags" },
    html("strong", { class: "speaker" }, message.role),
    message.name && stored(message.name),
    messageBadges(message),
    time(message.created_at, moment),
    may("forget") && button("Forget", onForget, "link danger"),
  );
  const text = longText(message.content, search);
  return html("li", { class: `message ${message.role}`, tabindex: -1 }, tags, text, place);
}
