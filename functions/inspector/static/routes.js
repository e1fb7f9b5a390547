// The place in the inspector is kept in the address's fragment, which the browser never sends to a server.

export function currentRoute() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

export function href(route) {
  return `#${new URLSearchParams(Object.entries(route).filter(([, value]) => value))}`;
}

/** Records a filter, so that a reload or Back keeps it, without drawing the view again. */
export function keepInAddress(changes) {
  history.replaceState(null, "", href({ ...currentRoute(), ...changes }));
}

/** Removes `key=...` from the address, and returns the key if there was one. */
export function takeKeyFromAddress() {
  // A "+" in a key is a plus sign, not a form's space.
  const key = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("key");
  if (key !== null) keepInAddress({ key: null });
  return key;
}
