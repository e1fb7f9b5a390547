// Calls to the service, and the key that they carry.

const ROOT = new URL("..", import.meta.url);
const KEY_ITEM = "fast-memory-key";
export const LARGEST_PAGE = 1000;

/** Announces "refused" when the service turns the key down, and "changed" after a call that changed something. */
export const serviceEvents = new EventTarget();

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

export async function change(method, path, options) {
  const reply = await call(method, path, options);
  serviceEvents.dispatchEvent(new Event("changed"));
  return reply;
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

export function patchMemory(user, id, fields) {
  return change("PATCH", memoryPath(id), { query: { user_id: user }, body: fields });
}
