// The sentences that are tied to a fact, each with a way into its conversation.

import { memoryPath } from "./api.js";
import { html } from "./dom.js";
import { messageHref } from "./owner.js";
import { listPage, pager } from "./pager.js";
import { badge, longText, time } from "./widgets.js";

const TIES = {
  source: ["states it", "accent"],
  echo: ["repeats it"],
  aside: ["remarks on it"],
  elsewhere: ["mentions it"],
  paraphrase: ["gives it away"],
  request: ["asks to forget it", "warn"],
  reply: ["replies to it"],
  maybe: ["may mean it"],
};

function sentenceRow(owner, sentence) {
  const place = messageHref(owner, sentence.session_id, sentence.message_id);
  const tags = html(
    "span",
    { class: "tags" },
    html("strong", { class: "speaker" }, sentence.role),
    badge(...TIES[sentence.kind]),
    html("a", { href: place }, "Open"),
    time(sentence.created_at),
  );
  return html("li", { class: "sentence" }, longText(sentence.text), tags);
}

export function tiedSentences(owner, memory, signal) {
  const path = `${memoryPath(memory.id)}/sentences`;
  const row = (sentence) => sentenceRow(owner, sentence);
  return pager({
    signal,
    fetchPage: (cursor, pageSignal) => listPage(path, "sentences", owner.fields, cursor, pageSignal),
    draw: (sentences) => html("ul", { class: "rows flush", "aria-label": "Tied sentences" }, sentences.map(row)),
    drawEmpty: () => html("p", { class: "muted small" }, "No stored message is tied to it."),
  }).element;
}
