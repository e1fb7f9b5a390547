// Gathers the readings of a series and its reference range, and has them plotted.

import { allPages, get, unlessMissing } from "./api.js";
import { html } from "./dom.js";
import { count } from "./format.js";
import { plot } from "./plot.js";
import { loader, stored } from "./widgets.js";

const foldUnit = (unit) =>
  String(unit ?? "")
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\s/g, "")
    .replace("μ", "u");
const sameUnit = (one, other) => foldUnit(one) === foldUnit(other);

/** A number, or text that is plainly one: "5.7" and "5,7" are, while "1,234" can be read in two ways. */
function numeric(value) {
  if (typeof value === "number") return value;
  const text = typeof value === "string" ? value.trim() : "";
  const plain = /^-?\d{1,15}([.,]\d+)?$/.test(text) && !/^-?[1-9]\d{0,2},\d{3}$/.test(text);
  return plain ? Number(text.replace(",", ".")) : null;
}

async function readings(owner, memory, signal) {
  const found = [];
  const query = { ...owner.fields, key: memory.key, subject: memory.subject };
  // The listing cannot be asked for "no subject" or "no agent".
  const belongs = (one) => Boolean(one.subject) === Boolean(memory.subject) && one.agent_id === memory.agent_id;
  for await (const page of allPages("v1/memories", query, signal)) {
    found.push(...page.memories.filter(belongs));
  }
  return found;
}

/** The first range among the memory's catalog entries that is in its unit. Units are never converted. */
async function referenceRange(memory, signal) {
  for (const key of new Set([...memory.knowledge_keys, memory.key])) {
    const entry = await unlessMissing(get(`v1/knowledge/${encodeURIComponent(key)}`, {}, signal));
    if (!entry || !sameUnit(entry.data.unit, memory.unit)) continue;
    const range = { title: entry.title, low: numeric(entry.data.low), high: numeric(entry.data.high) };
    if (range.low !== null || range.high !== null) return range;
  }
  return null;
}

function rangeInWords({ low, high }) {
  if (low === null) return `up to ${high}`;
  return high === null ? `${low} or more` : `${low} to ${high}`;
}

async function draw(owner, memory, signal) {
  const [all, range] = await Promise.all([readings(owner, memory, signal), referenceRange(memory, signal)]);
  const points = all
    .filter((reading) => sameUnit(reading.unit, memory.unit) && numeric(reading.value) !== null)
    .map(({ id, observed_at, value }) => ({
      time: Date.parse(observed_at),
      value: numeric(value),
      chosen: id === memory.id,
    }))
    .sort((one, other) => one.time - other.time);
  if (!points.length) return html("p", { class: "muted" }, "No reading in this unit is a number, so there is no plot.");
  const unit = memory.unit ?? "";
  const leftOut = all.length - points.length;
  const caption = html(
    "figcaption",
    { class: "muted small" },
    range
      ? ["Shaded: the catalog's range for ", stored(`${range.title}, ${rangeInWords(range)} ${unit}`.trim()), "."]
      : "The catalog has no range in this unit.",
    leftOut && ` Left out: ${count(leftOut, "reading")} in another unit or without a number.`,
  );
  return [plot(points, range, unit), caption];
}

export function seriesPlot(owner, memory, viewSignal) {
  const figure = html("figure");
  loader(figure, viewSignal)((signal) => draw(owner, memory, signal));
  return figure;
}
