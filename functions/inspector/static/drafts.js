// What the operator has typed, kept across a change of view. It may be a user's private words, so it is held only
// here: never in the address, the history or the browser's storage, where a forget could not reach it.

const drafts = new Map();

/** An object to read and write. `owner` is null for a view that is about nobody in particular. */
export function draftOf(owner, view) {
  const name = JSON.stringify([owner?.fields, view]);
  if (!drafts.has(name)) drafts.set(name, {});
  return drafts.get(name);
}

export const dropDrafts = () => drafts.clear();
