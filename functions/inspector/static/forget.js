// Forgetting in three steps: a dry run's preview, a confirmation, and the service's receipt.

import { ask, change } from "./api.js";
import { openDialog } from "./dialog.js";
import { html } from "./dom.js";
import { number } from "./format.js";
import { errorNotice, field, figures, longText, notice } from "./widgets.js";

const MOST_PREVIEWED = 10;

function counts({ memories, versions, messages, summaries }) {
  const rows = { Memories: memories, Versions: versions, Messages: messages, Summaries: summaries };
  return figures(Object.entries(rows).map(([label, amount]) => [label, number(amount)]));
}

function sample(title, items = [], total) {
  const shown = items.slice(0, MOST_PREVIEWED);
  const more = Math.max(total, items.length) - shown.length;
  const rows = [
    shown.map((item) => html("li", {}, longText(item.content))),
    more > 0 && html("li", { class: "muted" }, `and ${number(more)} more`),
  ];
  return (
    shown.length > 0 &&
    html("section", {}, html("h3", {}, title), html("ul", { class: "rows card sample", tabindex: 0 }, rows))
  );
}

function preview({ forgotten, matches, messages }, erasing) {
  const typed = html("input", { required: true, pattern: "[Ee]rase", title: "erase", autocomplete: "off" });
  return [
    html("p", { class: "muted" }, "Nothing has changed yet. This is what it would reach, and it cannot be undone."),
    counts(forgotten),
    sample("Memories and versions to delete", matches, forgotten.memories + forgotten.versions),
    sample("Messages to blank or delete", messages, forgotten.messages),
    erasing && field("Type “erase” to confirm", typed),
  ];
}

function receipt({ forgotten, degraded }) {
  const foundAny = Object.values(forgotten).some(Boolean);
  return [
    foundAny
      ? notice("good", "Done. The service reports that it reached:")
      : notice("warn", "There was nothing left to forget."),
    counts(forgotten),
    degraded.includes("cache") &&
      notice("warn", "The cache was down. This user's cached answers can no longer be decrypted, and will expire."),
  ];
}

/** `target` is what POST /v1/forget takes. Resolves when the dialog closes, to whether it was carried out. */
export async function forget(user, target, title) {
  const dialog = openDialog(title);
  const body = { user_id: user, ...target };
  let done = false;

  async function action() {
    const reply = await change("POST", "v1/forget", { body });
    done = true;
    dialog.show(receipt(reply), { title: "Receipt", dismiss: "Close" });
  }

  async function showPreview() {
    dialog.show(html("p", { class: "muted" }, "Looking for what this would reach…"));
    try {
      const reply = await ask("v1/forget", { ...body, dry_run: true }, dialog.signal);
      const submit = { label: target.all ? "Erase" : "Forget", className: "danger solid", action };
      dialog.show(preview(reply, target.all), { submit });
    } catch (error) {
      dialog.show(errorNotice(error, showPreview));
    }
  }

  showPreview();
  await dialog.closed;
  return done;
}
