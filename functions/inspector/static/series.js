// Gathers the readings of a series and its reference range, and has them plotted.

import { allPages, get } from "./api.js";
import { html } from "./dom.js";
import { count } from "./format.js";
import { plot } from "./plot.js";
import { loader, stored } from "./widgets.js";

const sameUnit = (one, other) => String(one ?? "").toLowerCase() === String(other ?? "").toLowerCase();
const numeric = (value) => (/^\s*-?\d+(\.\d+)?(e[-+]?\d+)?\s*$/.test(value) ? Number(value) : null);

async function readings(user, memory, signal) {
  const found = [];
  for await (const page of allPages("v1/memories", { user_id: user, key: memory.key }, signal)) {
    found.push(...page.memories.filter((one) => one.subject === memory.subject && one.agent_id === memory.agent_id));
  }
  return found;
}

/** The first range among the memory's catalog entries that is in its unit. Units are never converted. */
async function referenceRange(memory, signal) {
  for (const key of memory.knowledge_keys) {
    const entry = await get(`v1/knowledge/${encodeURIComponent(key)}`, {}, signal).catch((error) => {
      if (error.status !== 404) throw error;
    });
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

async function draw(user, memory, signal) {
  const [all, range] = await Promise.all([readings(user, memory, signal), referenceRange(memory, signal)]);
  const points = all
    .filter((reading) => sameUnit(reading.unit, memory.unit) && numeric(reading.value) !== null)
    .map(({ id, observed_at, value }) => ({ time: Date.parse(observed_at), value: numeric(value), chosen: id === memory.id }))
    .sort((one, other) => one.time - other.time);
  if (!points.length) return html("p", { class: "muted" }, "No reading in this unit is a number, so there is no plot.");
  const unit = memory.unit ?? "";
  const leftOut = all.length - points.length;
  const caption = html(
    "figcaption",
    { class: "muted small" },
    range ? ["Shaded: the catalog's range for ", stored(`${range.title}, ${rangeInWords(range)} ${unit}`.trim()), "."] : "The catalog has no range in this unit.",
    leftOut && ` Left out: ${count(leftOut, "reading")} in another unit or without a number.`,
  );
  return [plot(points, range, unit), caption];
}

export function seriesPlot(user, memory, viewSignal) {
  const figure = html("figure");
  loader(figure, viewSignal)((signal) => draw(user, memory, signal));
  return figure;
}
