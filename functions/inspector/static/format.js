// Numbers, dates and counts in words. Times are shown in the browser's zone.

const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const day = (time) => DAY.format(new Date(time));
export const moment = (time) => MOMENT.format(new Date(time));
export const number = (value) => value.toLocaleString();

export function count(amount, one, many = `${one}s`) {
  return `${number(amount)} ${amount === 1 ? one : many}`;
}

export function valueText(value) {
  if (value === null) return "";
  return typeof value === "string" ? value : JSON.stringify(value);
}

export function valueWithUnit({ value, unit }) {
  return value === null ? "" : `${valueText(value)} ${unit ?? ""}`.trim();
}
