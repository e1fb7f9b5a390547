// What the key may do. The service enforces it; the page only leaves out what would be refused.

import { get } from "./api.js";

let access = null;

export async function loadAccess(signal) {
  access ??= await get("v1/access", {}, signal);
  return access;
}

export function dropAccess() {
  access = null;
}

export const may = (action) => Boolean(access?.actions.includes(action));

/** A system memory needs a second right. */
export const mayChange = (memory, action) => may(action) && (memory.source !== "system" || may("write_system"));
