// Asks for a key.

import { html } from "./dom.js";
import { errorNotice, field, pageHeading } from "./widgets.js";

const KEY_HINT = "The service, support or reader key. This tab alone keeps it, until you close it or sign out.";

export function signInView(signIn, problem) {
  const key = html("input", { type: "password", required: true, autocomplete: "off", "data-first-focus": true });
  const onsubmit = (event) => {
    event.preventDefault();
    signIn(key.value.trim());
  };
  return html(
    "form",
    { class: "sign-in card padded stack", onsubmit },
    pageHeading("See what it knows", "Look into each user's memories, correct them, and erase them."),
    field("Key", key),
    problem && errorNotice({ message: problem }),
    html("button", { type: "submit", class: "primary" }, "Open the inspector"),
    html("p", { class: "muted small" }, KEY_HINT),
  );
}
