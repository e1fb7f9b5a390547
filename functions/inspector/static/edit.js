// The form that edits a memory. Only the fields that were touched are sent, so the others stay exactly as they are.

import { isOvertaken, patchMemory } from "./api.js";
import { openDialog } from "./dialog.js";
import { html } from "./dom.js";
import { inputTime, valueText, valueWithUnit } from "./format.js";
import { checkbox, field, select, toast } from "./widgets.js";

const KINDS = { fact: "Fact", preference: "Preference", event: "Event", instruction: "Instruction" };
const SHORT_DECIMAL = /^-?(0|[1-9]\d{0,14})(\.\d+)?$/;

export const OVERTAKEN = "Not changed: someone else has just changed or forgotten this memory.";

// The service's refusals that the form can put right: how each starts, the field to go to, and what to ask for.
const QUESTIONS = [
  ["value: give it too", "value", "What is the value now? Make it agree with the content, or clear it."],
  ["unit: give it too", "unit", "What is the unit now? Make it agree with the content, or clear it."],
  ["content: give it too", "content", "Change the content too, so that it agrees with the value and its unit."],
  ["expires_at: it has passed", "expires_at", "That time has passed. To remove the memory now, forget it."],
];

function controls(memory) {
  const input = (name, value, attributes) => html("input", { name, value, autocomplete: "off", ...attributes });
  const content = html("textarea", { name: "content", rows: 3, required: true, dir: "auto" }, memory.content);
  const share = { type: "number", min: 0, max: 1, step: "any", required: true };
  const expiry = memory.expires_at && inputTime(memory.expires_at);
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

/** A time is sent with no offset, which the service reads in the user's zone. */
function parse(control, memory) {
  const value = entered(control);
  if (value === "") return null;
  if (control.name === "importance") return Number(value);
  // A value that was text stays text, digits or not: it may be a postcode.
  if (control.name === "value" && typeof memory.value !== "string" && SHORT_DECIMAL.test(value)) return Number(value);
  return value;
}

/** It tells of a half that the service changed to agree with the other. */
function savedMessage(before, after, sent) {
  if (!("content" in sent) && after.content !== before.content) return "Saved. The content was changed to agree.";
  const followed = ["value", "unit"].some(
    (name) => !(name in sent) && valueText(after[name]) !== valueText(before[name]),
  );
  return followed ? `Saved. The value is now ${valueWithUnit(after)}.` : "Saved.";
}

/** Resolves to null if nothing can have changed, and else to `{held}`: the edit, if it waits for review. */
export async function edit(owner, memory) {
  const dialog = openDialog("Edit this memory");
  const grid = controls(memory);
  const before = new Map([...grid.querySelectorAll("[name]")].map((control) => [control, entered(control)]));
  const askedFor = new Set(); // sent even if untouched, as the operator's word that they still hold
  let outcome = null;

  async function save(fields) {
    const edited = await patchMemory(owner, memory.id, fields);
    outcome = { held: edited.status === "flagged" && edited };
    if (!outcome.held) toast(savedMessage(memory, edited, fields));
  }

  function refused(error, form) {
    if (error.unsure || isOvertaken(error)) outcome = {};
    if (isOvertaken(error)) return toast(OVERTAKEN, "bad");
    const [, name, question] = QUESTIONS.find(([start]) => error.message.startsWith(start)) ?? [];
    if (!name) throw error;
    askedFor.add(form.elements[name]);
    form.elements[name].focus();
    throw new Error(question);
  }

  async function action(form) {
    const touched = [...before.keys()].filter((control) => entered(control) !== before.get(control));
    const fields = Object.fromEntries(
      [...touched, ...askedFor].map((control) => [control.name, parse(control, memory)]),
    );
    if (touched.length) await save(fields).catch((error) => refused(error, form));
    dialog.close();
  }

  dialog.show(grid, { submit: { label: "Save", className: "primary", action } });
  await dialog.closed;
  return outcome;
}
