// Calls to the service, and the key that they carry.

const ROOT = new URL("..", import.meta.url);
const KEY_ITEM = "fast-memory-key";
const LARGEST_PAGE = 1000;
const LONGEST_CHANGE_MS = 45_000;

/** Announces "refused" when the service turns the key down, and "changed" when what is stored may have changed. */
export const serviceEvents = new EventTarget();
export const announceChange = () => serviceEvents.dispatchEvent(new Event("changed"));

export const storedKey = () => sessionStorage.getItem(KEY_ITEM);
export const storeKey = (key) => sessionStorage.setItem(KEY_ITEM, key);
export const dropKey = () => sessionStorage.removeItem(KEY_ITEM);

class ServiceError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

// A JavaScript number would round a 64-bit id in someone's metadata, on screen and in their export.
function keepLongIntegers(_name, value, context) {
  return Number.isInteger(value) && !Number.isSafeInteger(value) && context ? JSON.rawJSON(context.source) : value;
}

function address(path, query) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  const url = new URL(path, ROOT);
  url.search = given.map(([name, value]) => `${name}=${encodeURIComponent(value)}`).join("&");
  return url;
}

async function call(method, path, { query = {}, body, signal }) {
  const key = storedKey();
  const headers = { Authorization: `Bearer ${key}`, "Content-Type": "application/json" };
  let response, text;
  try {
    // no-store keeps users' data out of the browser's disk cache, where a forget could not reach it.
    const request = { method, headers, signal, body: JSON.stringify(body), cache: "no-store" };
    response = await fetch(address(path, query), request);
    text = await response.text();
  } catch {
    signal?.throwIfAborted();
    throw new ServiceError("The service could not be reached.");
  }
  if (response.ok) return JSON.parse(text, keepLongIntegers);
  if (response.status === 401 && key === storedKey()) serviceEvents.dispatchEvent(new Event("refused"));
  throw new ServiceError(explanation(text) ?? `The service answered with status ${response.status}.`, response.status);
}

function explanation(text) {
  try {
    return JSON.parse(text).error.message;
  } catch {
    return null; // from a gateway or a proxy, not from the service
  }
}

export const get = (path, query, signal) => call("GET", path, { query, signal });

/** A POST that changes nothing. */
export const ask = (path, body, signal) => call("POST", path, { body, signal });

/** Its error is `unsure` unless the service itself refused: the change may have been made before the reply was lost. */
export async function change(method, path, options) {
  try {
    return await call(method, path, { ...options, signal: AbortSignal.timeout(LONGEST_CHANGE_MS) });
  } catch (error) {
    if (error.status < 500) throw error;
    const cause = error instanceof ServiceError ? error.message : "The service took too long";
    const doubt = `${cause.replace(/\.$/, "")}. It is not certain whether the change was made.`;
    throw Object.assign(new ServiceError(doubt, error.status), { unsure: true });
  } finally {
    announceChange();
  }
}

/** Whether a change was refused because the memory has been forgotten, or has left the status that the page shows. */
export const isOvertaken = ({ status, message }) => status === 404 || (status === 409 && message.startsWith("status:"));

/** Gives null in place of a 404. */
export function unlessMissing(reading) {
  return reading.catch((error) => {
    if (error.status !== 404) throw error;
    return null;
  });
}

/** Every page of a listing, one after the other. */
export async function* allPages(path, query, signal) {
  let cursor = null;
  do {
    const page = await get(path, { limit: LARGEST_PAGE, ...query, cursor }, signal);
    yield page;
    cursor = page.next_cursor;
  } while (cursor);
}

export const memoryPath = (id) => `v1/memories/${encodeURIComponent(id)}`;

export function patchMemory(owner, id, fields) {
  return change("PATCH", memoryPath(id), { query: owner.fields, body: fields });
}
