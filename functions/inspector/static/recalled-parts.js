// How an item of a recall looks, whether it was chosen or left out. It may be a memory or a message, and a space's.

import { html } from "./dom.js";
import { memoryTags } from "./memory-parts.js";
import { messageBadges } from "./message-parts.js";
import { memoryHref, messageHref, ownerOfRow } from "./owner.js";
import { badge, stored, time } from "./widgets.js";

function messageTags(item) {
  return html("span", { class: "tags" }, badge(`${item.role} message`), messageBadges(item), time(item.created_at));
}

export function itemTags(item) {
  const tags = item.type === "memory" ? memoryTags(item) : messageTags(item);
  if (item.space_id) tags.prepend(badge(["shared in ", stored(item.space_id)], "accent"));
  return tags;
}

/** `asked` is whose recall it was. */
export function itemLink(asked, item) {
  const owner = ownerOfRow(item) ?? asked;
  const href = item.type === "memory" ? memoryHref(owner, item.id) : messageHref(owner, item.session_id, item.id);
  return html("a", { href }, item.label && [html("code", {}, `#${item.label}`), " "], `Open ${item.type}`);
}
