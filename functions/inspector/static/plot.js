// Draws readings over time as SVG, on top of their reference range.

import { svg } from "./dom.js";
import { count, day } from "./format.js";

const [WIDTH, HEIGHT] = [440, 176];
const [LEFT, RIGHT, TOP, BOTTOM] = [46, WIDTH - 4, 8, HEIGHT - 24];
const INSET = 18;
const MOST_DOTS = 60;
const TICK = new Intl.NumberFormat(undefined, { notation: "compact", maximumSignificantDigits: 5 });

function scale(from, to, start, end) {
  return (value) => (from === to ? (start + end) / 2 : start + ((value - from) / (to - from)) * (end - start));
}

/** Round numbers that reach a little past the values on both sides. */
function ticks(values) {
  const least = values.reduce((one, other) => Math.min(one, other));
  const most = values.reduce((one, other) => Math.max(one, other));
  const span = most - least || Math.abs(most) || 1;
  const power = 10 ** Math.floor(Math.log10(span / 4));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= span / 4);
  const first = Math.floor((least >= 0 ? Math.max(0, least - span / 20) : least - span / 20) / step);
  const last = Math.ceil((most + span / 20) / step);
  return Array.from({ length: last - first + 1 }, (_, index) => (first + index) * step);
}

function standing(value, range) {
  if (!range) return "";
  if (value < (range.low ?? -Infinity)) return "below range";
  return value > (range.high ?? Infinity) ? "above range" : "in range";
}

/** `points` are `{time, value, chosen}`, oldest first. `range` is `{low, high}`, either of which may be null. */
export function plot(points, range, unit) {
  const [first, last] = [points[0], points.at(-1)];
  const levels = ticks([...points.map((point) => point.value), range?.low, range?.high].filter(Number.isFinite));
  const x = scale(first.time, last.time, LEFT + INSET, RIGHT - INSET);
  const y = scale(levels[0], levels.at(-1), BOTTOM, TOP);
  const describe = ({ time, value }) => `${day(time)}: ${value} ${unit} ${standing(value, range)}`.trim();

  function band() {
    const top = range.high === null ? TOP : y(range.high);
    const bottom = range.low === null ? BOTTOM : y(range.low);
    return svg("rect", { class: "band", x: LEFT, y: top, width: RIGHT - LEFT, height: Math.max(1, bottom - top) });
  }

  const gridLine = (level) => [
    svg("line", { x1: LEFT, x2: RIGHT, y1: y(level), y2: y(level) }),
    svg("text", { x: LEFT - 8, y: y(level) + 4, "text-anchor": "end" }, TICK.format(level)),
  ];
  const date = (point, at, anchor) => svg("text", { x: at, y: HEIGHT - 4, "text-anchor": anchor }, day(point.time));

  function dot(point) {
    const outside = range && standing(point.value, range) !== "in range";
    const place = { cx: x(point.time), cy: y(point.value), r: point.chosen ? 6 : 4 };
    return svg("circle", { class: outside ? "outside" : "", ...place }, svg("title", {}, describe(point)));
  }

  const summary = `${count(points.length, "reading")}. The latest, ${describe(last)}`;
  return svg(
    "svg",
    { class: "plot", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": summary },
    range && band(),
    levels.map(gridLine),
    first.time === last.time
      ? date(first, x(first.time), "middle")
      : [date(first, LEFT, "start"), date(last, RIGHT, "end")],
    svg("polyline", { points: points.map((point) => `${x(point.time)},${y(point.value)}`).join(" ") }),
    points.filter((point) => point.chosen || points.length <= MOST_DOTS).map(dot),
  );
}
