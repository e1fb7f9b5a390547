// Forgetting in three steps: a dry run's preview, a confirmation, and the service's receipt.

import { may } from "./access.js";
import { announceChange, ask, change } from "./api.js";
import { openDialog } from "./dialog.js";
import { html } from "./dom.js";
import { reach, reachesAny, receipt, wouldBeLeft } from "./forget-parts.js";
import { errorNotice, field, loader, notice } from "./widgets.js";

const ALREADY_GONE = "There is nothing to forget: it has already gone.";
const NOT_SURE = "The reply was lost, so it is not certain whether this was carried out.";

function confirmation() {
  const typed = html("input", { required: true, pattern: "[Ee]rase", title: "erase", autocomplete: "off" });
  return field("Type “erase” to confirm", typed);
}

/**
 * `target` is what POST /v1/forget takes, and `overtaken` is what to say if someone else was first.
 * Resolves when the dialog closes: to "done", to "stale" if the view may be out of date for another reason, or to null.
 */
export async function forget(owner, target, title, overtaken = ALREADY_GONE) {
  const dialog = openDialog(title);
  const added = new Set();
  let outcome = null;
  let unsure = false;

  function request() {
    const messages = [...(target.messages ?? []), ...added].map(({ session_id, id }) => ({ session_id, id }));
    return { ...owner.fields, ...target, ...(messages.length && { messages }) };
  }

  const dryRun = (signal) => ask("v1/forget", { ...request(), dry_run: true }, signal);
  const wasDecided = (error) => target.only_if_flagged && error.status === 409;

  function showNothingToDo() {
    outcome = "stale";
    announceChange();
    const text = unsure ? `${NOT_SURE} It was looked up again, and is no longer there.` : overtaken;
    dialog.show(notice("warn", text), { title: "Nothing left to do", dismiss: "Close" });
  }

  async function carryOut() {
    try {
      const reply = await change("POST", "v1/forget", { body: request() });
      outcome = "done";
      dialog.show(receipt(reply), { title: "Receipt", dismiss: "Close" });
    } catch (error) {
      if (wasDecided(error)) return showNothingToDo();
      if (!error.unsure) throw error;
      [outcome, unsure] = ["stale", true];
      lookAhead();
    }
  }

  function showPreview(reply) {
    const reached = html("div", { class: "stack" }, reach(reply));
    const load = loader(reached, dialog.signal);
    let isCurrent = true;

    function onTick(message, ticked) {
      if (ticked) added.add(message);
      else added.delete(message);
      isCurrent = false;
      load(async (signal) => {
        const wider = await dryRun(signal);
        isCurrent = true;
        return reach(wider);
      });
    }

    async function action() {
      if (!isCurrent) throw new Error("The preview does not show the ticked messages yet.");
      await carryOut();
    }

    const content = [
      unsure
        ? notice("warn", `${NOT_SURE} It was looked up again, and this is still stored.`)
        : html(
            "p",
            { class: "muted" },
            "Nothing has changed yet. This is what it would reach, and it cannot be undone.",
          ),
      reached,
      wouldBeLeft(reply.left, (!target.messages || may("forget_many")) && onTick),
      target.all && confirmation(),
    ];
    dialog.show(content, { submit: { label: target.all ? "Erase" : "Forget", className: "danger solid", action } });
  }

  async function lookAhead() {
    const doubt = () => unsure && notice("warn", NOT_SURE);
    added.clear();
    dialog.show([doubt(), html("p", { class: "muted" }, "Looking for what this would reach…")]);
    try {
      const reply = await dryRun(dialog.signal);
      // A user who holds nothing can still be erased: their id goes.
      if (reachesAny(reply) || (target.all && !unsure)) showPreview(reply);
      else showNothingToDo();
    } catch (error) {
      if (wasDecided(error)) showNothingToDo();
      else dialog.show([doubt(), errorNotice(error, lookAhead)], { dismiss: "Close" });
    }
  }

  lookAhead();
  await dialog.closed;
  return outcome;
}
