// The small parts that every view is made of.

import { fill, html } from "./dom.js";
import { day, moment } from "./format.js";

const TOAST_MS = 6000;
const TYPING_PAUSE_MS = 200;
const LONGEST_SEARCH = 256;
const FOLDED_CHARACTERS = 700;

export const badge = (label, tone = "") => html("span", { class: `badge ${tone}` }, label);
export const notice = (tone, ...content) => html("p", { class: `notice ${tone}` }, content);
export const working = (text) => html("p", { class: "empty working", role: "status" }, text);

export function time(at, format = day, zone) {
  return html("time", { datetime: at, title: moment(at, zone) }, format(at, zone));
}

/** Users' text, isolated so that its writing direction cannot rearrange what stands around it. */
export const stored = (text) => html("bdi", { class: "stored" }, text);

/** Matches any word of a search, as it was typed. */
function anyWordOf(search) {
  const words = search.split(/\s+/).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return new RegExp(`(${words.join("|")})`, "iu");
}

function marked(text, words) {
  return words ? text.split(words).map((piece, index) => (index % 2 ? html("mark", {}, piece) : piece)) : text;
}

/** Folded if it is long. With a `search`, its words are marked, and the fold is around the first. */
export function longText(text, search) {
  const words = search && anyWordOf(search);
  if (text.length <= FOLDED_CHARACTERS) return html("p", {}, stored(marked(text, words)));
  const start = words ? Math.max(0, text.search(words) - FOLDED_CHARACTERS / 4) : 0;
  const end = start + FOLDED_CHARACTERS;
  const excerpt = `${start ? "…" : ""}${text.slice(start, end).toWellFormed()}${end < text.length ? "…" : ""} `;
  const unfold = () => fill(paragraph, stored(marked(text, words))).focus();
  const showAll = html("button", { type: "button", class: "link", onclick: unfold }, "Show all");
  const paragraph = html("p", { tabindex: -1 }, stored(marked(excerpt, words)), showAll);
  return paragraph;
}

export function pageHeading(title, introduction) {
  return html("header", { class: "page-heading" }, html("h1", { tabindex: -1 }, title), html("p", {}, introduction));
}

export function emptyState(title, hint) {
  return html("div", { class: "empty" }, html("strong", {}, title), html("p", {}, hint));
}

export function field(label, control, className = "") {
  return html("label", { class: `field ${className}` }, html("span", {}, label), control);
}

export function checkbox(label, attributes) {
  return html("label", { class: "checkbox" }, html("input", { type: "checkbox", ...attributes }), label);
}

/** `options` maps each value to its label. */
export function select(options, chosen, attributes) {
  const option = ([value, label]) => html("option", { value, selected: value === chosen }, label);
  return html("select", attributes, Object.entries(options).map(option));
}

/** Rows of [term, description]. A row with nothing to say is left out. */
export function facts(rows) {
  const row = ([term, description]) => description && [html("dt", {}, term), html("dd", {}, description)];
  return html("dl", { class: "facts" }, rows.map(row));
}

/** Rows of [label, figure, tone]. */
export function figures(rows) {
  const row = ([label, figure, tone]) => html("div", { class: tone }, html("dt", {}, label), html("dd", {}, figure));
  return html("dl", { class: "figures" }, rows.map(row));
}

export function searchBox(label, value, onSearch) {
  let timer;
  const oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(() => input.isConnected && onSearch(input.value), TYPING_PAUSE_MS);
  };
  const plain = { autocomplete: "off", autocapitalize: "off", spellcheck: "false", maxlength: LONGEST_SEARCH };
  const input = html("input", { type: "search", "aria-label": label, placeholder: label, value, oninput, ...plain });
  return input;
}

export function toast(message, tone = "") {
  const node = html("p", { class: `toast ${tone}` }, message);
  fill(document.getElementById("toasts"), node);
  setTimeout(() => node.remove(), TOAST_MS);
}

/** Runs `work` unless `control` is still busy with an earlier press. Unlike `disabled`, this keeps the focus. */
export async function whileBusy(control, work) {
  if (control.ariaDisabled) return;
  control.ariaDisabled = "true";
  try {
    await work();
  } finally {
    control.ariaDisabled = null;
  }
}

/** A button whose action may take time or fail. */
export function button(label, action, className = "") {
  const onclick = (event) => {
    // A double click's second half would land on whatever has moved here, such as the next memory's Approve.
    if (event.detail <= 1) whileBusy(node, action).catch((error) => toast(error.message, "bad"));
  };
  const node = html("button", { type: "button", class: className, onclick }, label);
  return node;
}

export function errorNotice(error, retry) {
  return html("div", { class: "notice bad", role: "alert" }, error.message, retry && button("Try again", retry));
}

/**
 * Returns `load(draw, meanwhile)`, which fills `node` with what the async `draw(signal)` gives, or with its error.
 * Until then it shows `meanwhile`, or else what it showed before.
 * A load cancels the one before it, so a slow reply never replaces a newer one. So does leaving the view.
 */
export function loader(node, viewSignal) {
  let latest;
  return async function load(draw, meanwhile) {
    latest?.abort();
    latest = new AbortController();
    const signal = AbortSignal.any([viewSignal, latest.signal]);
    if (meanwhile) fill(node, meanwhile);
    else node.ariaBusy = "true";
    const content = await draw(signal).catch((error) => errorNotice(error, () => load(draw, meanwhile)));
    if (signal.aborted) return;
    const hadFocus = node.contains(document.activeElement);
    fill(node, content).ariaBusy = null;
    if (hadFocus) {
      node.tabIndex = -1;
      node.focus({ preventScroll: true });
    }
  };
}
