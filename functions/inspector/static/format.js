// Numbers, dates and counts in words. Times are shown in the zone of the user that they are about, as a model sees them.

const formats = new Map();
let pageZone = "UTC";

/** The browser may not know every zone that the service does. */
function knownZone(timeZone) {
  try {
    new Intl.DateTimeFormat(undefined, { timeZone });
    return timeZone;
  } catch {
    return "UTC";
  }
}

/** Sets the zone of the times that name none, and returns the one that is used. */
export const showTimesIn = (zone) => (pageZone = knownZone(zone));

function dateFormat(options, locale) {
  return (time, zone = pageZone) => {
    const name = JSON.stringify([options, zone]);
    if (!formats.has(name))
      formats.set(name, new Intl.DateTimeFormat(locale, { ...options, timeZone: knownZone(zone) }));
    return formats.get(name).format(new Date(time));
  };
}

export const month = dateFormat({ month: "long", year: "numeric" });
export const day = dateFormat({ dateStyle: "medium" });
export const moment = dateFormat({ dateStyle: "medium", timeStyle: "short" });
const isoMinute = dateFormat({ dateStyle: "short", timeStyle: "short" }, "sv"); // Swedish writes ISO 8601

/** As the value of a datetime-local input. */
export const inputTime = (time) => isoMinute(time).replace(" ", "T");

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
