// Asks a question as the chatbot would, and shows the answer beside what was recalled for it.
// No session is named, so nothing is stored.

import { may } from "./access.js";
import { ask } from "./api.js";
import { fill, html } from "./dom.js";
import { draftOf } from "./drafts.js";
import { moment, number } from "./format.js";
import { leftOut } from "./left-out.js";
import { lookUp, ownerCalled } from "./owner.js";
import { recalled } from "./recalled.js";
import { redraw } from "./routes.js";
import { badge, checkbox, emptyState, facts, field, loader, notice, stored, time, working } from "./widgets.js";

const DEFAULTS = { question: "", budget: 500, agent: "", spaces: "", asOf: "", sensitive: true };
const LARGEST_BUDGET = 32_000;

async function answered(request, signal) {
  const started = performance.now();
  const reply = await ask("v1/answer", request, signal);
  const elapsed = Math.round(performance.now() - started);
  const { prompt_tokens, completion_tokens } = reply.usage;
  const outcome = reply.cached ? badge("cache hit", "good") : badge("cache miss", "warn");
  return html(
    "div",
    { class: "card padded stack" },
    html("header", { class: "spread" }, html("h2", {}, "Answer"), outcome),
    html("p", { class: "answer" }, stored(reply.answer)),
    reply.truncated && notice("warn", "The model was cut off at its output limit."),
    reply.degraded.map((part) => notice("warn", `Answered without the ${part}, which could not be reached.`)),
    facts([
      ["Model", reply.model === "extractive" ? "None is configured, so the answer quotes memories" : reply.model],
      ["Model tokens", `${number(prompt_tokens)} in, ${number(completion_tokens)} out`],
      ["Round trip", `${number(elapsed)} ms`],
      ["Generated", time(reply.generated_at, moment)],
      ["Snapshot", html("code", { title: reply.snapshot_hash }, reply.snapshot_hash.slice(0, 16))],
    ]),
  );
}

/** Its controls write to `draft`. `run(withAnswer)` is called when it is sent. */
function questionForm(draft, run) {
  const input = (name, attributes) => {
    const oninput = ({ target }) => (draft[name] = target.value);
    return html("input", { value: draft[name], autocomplete: "off", oninput, ...attributes });
  };
  const onchange = ({ target }) => (draft.sensitive = target.checked);
  const askButton = may("answer") && html("button", { type: "submit", class: "primary" }, "Ask");
  const onsubmit = (event) => {
    event.preventDefault();
    run(event.submitter === askButton);
  };
  return html(
    "form",
    { class: "card padded stack tight", onsubmit },
    html(
      "div",
      { class: "form-row" },
      field("Question", input("question", { required: true, dir: "auto" }), "grow"),
      askButton,
      html("button", { type: "submit", class: !askButton && "primary" }, askButton ? "Recall only" : "Recall"),
    ),
    html(
      "div",
      { class: "form-row" },
      field(
        "Budget in tokens",
        input("budget", { type: "number", min: 1, max: LARGEST_BUDGET, required: true }),
        "short",
      ),
      field("Agent", input("agent", { placeholder: "none" }), "short"),
      field("Spaces", input("spaces", { placeholder: "none, or a, b" }), "medium"),
      field("As of", input("asOf", { type: "datetime-local" }), "medium"),
      checkbox("Include sensitive memories", { checked: draft.sensitive, onchange }),
    ),
  );
}

function recallOptions(owner, draft) {
  return {
    ...owner.fields,
    budget_tokens: Number(draft.budget),
    agent_id: draft.agent.trim() || null,
    spaces: draft.spaces
      .split(",")
      .map((name) => name.trim())
      .filter(Boolean),
    as_of: draft.asOf || null, // with no offset, which the service reads in the user's zone
    include_sensitive: draft.sensitive,
  };
}

/** To the service, a mistyped space is an empty one. */
async function unknownSpaces(names, signal) {
  const found = await Promise.all(names.map((name) => lookUp(ownerCalled("space", name), signal)));
  const unknown = names.filter((_, index) => !found[index]);
  return unknown.length && notice("warn", "No such space: ", stored(unknown.join(", ")));
}

export function playgroundTab(owner, _route, signal) {
  const draft = draftOf(owner, "playground");
  Object.assign(draft, { ...DEFAULTS, ...draft });
  const hint = emptyState("Ask as a user might", "You will see what is recalled and why. Nothing is stored.");
  const answerPane = html("section", { "aria-label": "Answer", "aria-live": "polite" });
  const recallPane = html("section", { "aria-label": "Recalled", class: "stack" });
  const leftOutPane = html("div");
  const results = html("div", {}, hint);
  const panes = html("div", { class: "panes results" }, answerPane, recallPane, leftOutPane);
  const [loadAnswer, loadRecall] = [loader(answerPane, signal), loader(recallPane, signal)];

  // A colleague may have erased the user meanwhile, and an answer would store their id again.
  const ifStillThere = (draw) => async (drawSignal) => {
    if (await lookUp(owner, drawSignal)) return draw(drawSignal);
    redraw();
  };

  async function explain(request, recallSignal) {
    const reply = await ask("v1/recall", { ...request, explain: true }, recallSignal);
    const warning = await unknownSpaces(request.spaces, recallSignal);
    fill(leftOutPane, reply.left_out && leftOut(owner, reply.left_out));
    return [warning, recalled(owner, reply, request.budget_tokens)];
  }

  function run(withAnswer) {
    const [options, { question }] = [recallOptions(owner, draft), draft];
    draft.asked = question;
    fill(results, panes);
    fill(leftOutPane);
    const recall = (recallSignal) => explain({ ...options, query: question }, recallSignal);
    const answer = (answerSignal) => answered({ ...options, question }, answerSignal);
    answerPane.hidden = !withAnswer;
    loadRecall(ifStillThere(recall), working("Recalling…"));
    loadAnswer(withAnswer ? ifStillThere(answer) : async () => null, working("Waiting for the model…"));
  }

  const form = questionForm(draft, run);
  // On the way back from a recalled item. It is recalled afresh, since the item may have been changed.
  if (draft.asked === draft.question && form.checkValidity()) run(false);
  return html("div", { class: "stack" }, form, results);
}
