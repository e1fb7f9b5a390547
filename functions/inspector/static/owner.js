// Whose memory a view shows. `fields` names them in a request, and `href` links to a place in their page.

import { get, unlessMissing } from "./api.js";
import { href } from "./routes.js";

export function userOwner(id) {
  return { id, noun: "user", fields: { user_id: id }, href: (place) => href({ user: id, ...place }) };
}

export const ownerOfRoute = (route) => (route.user ? userOwner(route.user) : null);
export const sameOwner = (one, other) => one?.id === other?.id && one?.noun === other?.noun;

/** Gives `{created_at, timezone}`, or null if nothing is stored for them. */
export const lookUp = (owner, signal) => unlessMissing(get("v1/user", owner.fields, signal));

export const memoryHref = (owner, id) => owner.href({ memory: id });
export const messageHref = (owner, session, message) => owner.href({ view: "conversations", session, message });
