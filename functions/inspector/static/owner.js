// Whose memory a view shows: a user's or a shared space's.

import { get, unlessMissing } from "./api.js";
import { href } from "./routes.js";

/** `fields` names them in a request, and `href(place)` links to a place in their page. Without an id, it gives null. */
export function ownerCalled(noun, id) {
  return id ? { id, noun, fields: { [`${noun}_id`]: id }, href: (place) => href({ [noun]: id, ...place }) } : null;
}

export const ownerOfRoute = (route) => ownerCalled("user", route.user) ?? ownerCalled("space", route.space);
export const ownerOfRow = (row) => ownerCalled("user", row.user_id) ?? ownerCalled("space", row.space_id);
export const directoryHref = ({ noun }) => href({ view: noun === "space" && "spaces" });
export const sameOwner = (one, other) => one?.id === other?.id && one?.noun === other?.noun;

/** Gives `{created_at, timezone}`, or null if nothing is stored for them. */
export const lookUp = (owner, signal) => unlessMissing(get("v1/user", owner.fields, signal));

export const memoryHref = (owner, id) => owner.href({ memory: id });
export const messageHref = (owner, session, message) => owner.href({ view: "conversations", session, message });
