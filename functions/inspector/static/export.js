// Saves all that is held on a user as JSON Lines, which `fast-memory import` reads.

import { allPages } from "./api.js";
import { openDialog } from "./dialog.js";
import { fill, html } from "./dom.js";
import { count } from "./format.js";
import { errorNotice, toast } from "./widgets.js";

const DOWNLOAD_GRACE_MS = 60_000;

function save(parts, name) {
  const url = URL.createObjectURL(new Blob(parts, { type: "application/jsonl" }));
  html("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), DOWNLOAD_GRACE_MS);
}

export async function exportUser(owner) {
  const dialog = openDialog("Export");
  const progress = html("p", { class: "muted", role: "status" }, "Reading…");
  dialog.show(progress);
  const parts = [];
  let records = 0;
  try {
    for await (const page of allPages("v1/export", owner.fields, dialog.signal)) {
      parts.push(new Blob(page.records.map((record) => `${JSON.stringify(record)}\n`)));
      records += page.records.length;
      fill(progress, `Read ${count(records, "record")}…`);
    }
  } catch (error) {
    // Half an export would pass for a whole one, so nothing is saved.
    return dialog.show([errorNotice(error), html("p", {}, "No file was saved.")], { dismiss: "Close" });
  }
  const name = owner.id.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 60);
  save(parts, `fast-memory-${name.toWellFormed()}.jsonl`);
  dialog.close();
  toast(`Exported ${count(records, "record")}.`);
}
