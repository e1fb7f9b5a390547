// Asks a question as the chatbot would, and shows the answer beside what was recalled for it.
// No session is named, so nothing is stored.

import { ask } from "./api.js";
import { fill, html } from "./dom.js";
import { moment, number } from "./format.js";
import { recalled } from "./recalled.js";
import { badge, checkbox, emptyState, facts, field, loader, notice, stored, time } from "./widgets.js";

const DEFAULT_BUDGET = 500;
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

export function playgroundTab({ user }, signal) {
  const question = html("input", { required: true, autocomplete: "off", dir: "auto" });
  const budget = html("input", { type: "number", min: 1, max: LARGEST_BUDGET, value: DEFAULT_BUDGET, required: true });
  const agent = html("input", { placeholder: "none", autocomplete: "off" });
  const sensitive = checkbox("Include sensitive memories", { checked: true });
  const recallOnly = html("button", { type: "submit" }, "Recall only");
  const hint = emptyState("Ask what this user might ask", "You will see what is recalled and why. Nothing is stored.");
  const answerPane = html("section", { "aria-label": "Answer", "aria-live": "polite" });
  const recallPane = html("section", { "aria-label": "Recalled" });
  const results = html("div", {}, hint);
  const panes = html("div", { class: "panes results" }, answerPane, recallPane);
  const [loadAnswer, loadRecall] = [loader(answerPane, signal), loader(recallPane, signal)];

  function onsubmit(event) {
    event.preventDefault();
    const text = question.value;
    const options = {
      user_id: user,
      budget_tokens: budget.valueAsNumber,
      agent_id: agent.value || null,
      include_sensitive: sensitive.control.checked,
    };
    fill(results, panes);
    loadRecall(async (recallSignal) => {
      const reply = await ask("v1/recall", { ...options, query: text, explain: true }, recallSignal);
      return recalled(reply, options.budget_tokens);
    });
    loadAnswer(async (answerSignal) => {
      if (event.submitter === recallOnly) return emptyState("No answer was asked for", "The model was not called.");
      return answered({ ...options, question: text }, answerSignal);
    });
  }

  const form = html(
    "form",
    { class: "card padded stack tight", onsubmit },
    html(
      "div",
      { class: "form-row" },
      field("Question", question, "grow"),
      html("button", { type: "submit", class: "primary" }, "Ask"),
      recallOnly,
    ),
    html(
      "div",
      { class: "form-row" },
      field("Budget in tokens", budget, "short"),
      field("Agent", agent, "short"),
      sensitive,
    ),
  );
  return html("div", { class: "stack" }, form, results);
}
