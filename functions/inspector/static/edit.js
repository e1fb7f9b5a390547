// The form that edits a memory. Only the fields that were touched are sent, so the others stay exactly as they are.

import { patchMemory } from "./api.js";
import { openDialog } from "./dialog.js";
import { html } from "./dom.js";
import { valueText } from "./format.js";
import { checkbox, field, select, toast } from "./widgets.js";

const KINDS = { fact: "Fact", preference: "Preference", event: "Event", instruction: "Instruction" };
const SHORT_DECIMAL = /^-?(0|[1-9]\d{0,14})(\.\d+)?$/;

function localTime(at) {
  const time = new Date(at);
  return new Date(time - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

function controls(memory) {
  const input = (name, value, attributes) => html("input", { name, value, autocomplete: "off", ...attributes });
  const content = html("textarea", { name: "content", rows: 3, required: true, dir: "auto" }, memory.content);
  const share = { type: "number", min: 0, max: 1, step: "any", required: true };
  const expiry = memory.expires_at && localTime(memory.expires_at);
  return html(
    "div",
    { class: "form-grid" },
    field("Content", content, "wide"),
    field("Value", input("value", valueText(memory.value))),
    field("Unit", input("unit", memory.unit)),
    field("Kind", select(KINDS, memory.kind, { name: "kind" })),
    field("Category", input("category", memory.category)),
    field("Importance, 0 to 1", input("importance", memory.importance, share)),
    field("Expires", input("expires_at", expiry, { type: "datetime-local" })),
    checkbox("Sensitive: recalled only when relevant", { name: "sensitive", checked: memory.sensitive }),
  );
}

const entered = (control) => (control.type === "checkbox" ? control.checked : control.value);

function parse(control, memory) {
  const value = entered(control);
  if (value === "") return null;
  if (control.name === "importance") return Number(value);
  if (control.name === "expires_at") return new Date(value).toISOString();
  // A value that was text stays text, digits or not: it may be a postcode.
  if (control.name === "value" && typeof memory.value !== "string" && SHORT_DECIMAL.test(value)) return Number(value);
  return value;
}

/** Resolves to the edited memory, or to null if nothing was saved. */
export async function edit(user, memory) {
  const dialog = openDialog("Edit this memory");
  const grid = controls(memory);
  const before = new Map([...grid.querySelectorAll("[name]")].map((control) => [control, entered(control)]));
  let edited = null;

  async function action() {
    const touched = [...before.keys()].filter((control) => entered(control) !== before.get(control));
    if (touched.length) {
      const fields = Object.fromEntries(touched.map((control) => [control.name, parse(control, memory)]));
      edited = await patchMemory(user, memory.id, fields);
      toast(
        edited.status === "flagged" ? "The edit is held for review. Until then the memory stays as it was." : "Saved.",
      );
    }
    dialog.close();
  }

  dialog.show(grid, { submit: { label: "Save", className: "primary", action } });
  await dialog.closed;
  return edited;
}
