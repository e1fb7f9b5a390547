// The place in the inspector is kept in the address's fragment, which the browser never sends to a server.
// The browser's history keeps it, so it holds ids and never anything that was typed.

/** "move" is announced when the address changes; a view that follows it by itself cancels it. "redraw" asks for that. */
export const routeEvents = new EventTarget();

export const redraw = () => routeEvents.dispatchEvent(new Event("redraw"));

export function currentRoute() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

export function href(route) {
  return `#${new URLSearchParams(Object.entries(route).filter(([, value]) => value))}`;
}

/** Records a filter or a choice, so that a reload or Back keeps it, without drawing the view again. */
export function keepInAddress(changes) {
  history.replaceState(history.state, "", href({ ...currentRoute(), ...changes }));
}

/** The same, as a step that Back undoes. */
export function stepInAddress(changes) {
  history.pushState("step", "", href({ ...currentRoute(), ...changes }));
}

export const isAtStep = () => history.state === "step";

/** Removes `key=...` from the address, and returns the key if there was one. */
export function takeKeyFromAddress() {
  // A "+" in a key is a plus sign, not a form's space.
  const key = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("key");
  if (key !== null) keepInAddress({ key: null });
  return key;
}
