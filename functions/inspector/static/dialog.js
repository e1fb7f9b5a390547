// Modal dialogs. The browser's own <dialog> traps the focus, closes on Escape and gives the focus back.

import { fill, html } from "./dom.js";
import { errorNotice, whileBusy } from "./widgets.js";

export function openDialog(title) {
  const heading = html("h2", { id: "dialog-title" }, title);
  const body = html("div");
  const element = html("dialog", { "aria-labelledby": heading.id }, heading, body);
  const lifetime = new AbortController();
  const closed = new Promise((resolve) => element.addEventListener("close", resolve)).then(() => {
    lifetime.abort();
    element.remove();
  });
  const close = () => element.close();
  document.body.append(element);
  element.showModal();

  /** Shows `content` above the buttons. `submit` is `{label, className, action(form)}`; its error is shown in place. */
  function show(content, { title, dismiss = "Cancel", submit } = {}) {
    const problem = html("div");
    const cancel = html("button", { type: "button", onclick: close }, dismiss);
    const confirm = submit && html("button", { type: "submit", class: submit.className }, submit.label);
    const onsubmit = (event) => {
      event.preventDefault();
      whileBusy(confirm, () => commit(submit.action, form, cancel).catch((error) => fill(problem, errorNotice(error))));
    };
    const form = html("form", { class: "stack", onsubmit }, content, problem, html("footer", {}, cancel, confirm));
    if (title) fill(heading, title);
    fill(body, form);
    (form.querySelector("input:not([type=checkbox]), textarea") ?? cancel).focus();
  }

  // A change that was sent cannot be called back, so the dialog does not offer to cancel it.
  async function commit(action, form, cancel) {
    cancel.disabled = true;
    element.setAttribute("closedby", "none");
    try {
      await action(form);
    } finally {
      cancel.disabled = false;
      element.removeAttribute("closedby");
    }
  }

  return { show, close, closed, signal: lifetime.signal };
}

export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}
