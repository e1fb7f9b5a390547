// Shows a recall: the budget that it used, each item with the signals behind its score, and the context itself.

import { entryHeading } from "./catalog.js";
import { html } from "./dom.js";
import { count, number } from "./format.js";
import { itemLink, itemTags } from "./recalled-parts.js";
import { badge, longText, notice, stored } from "./widgets.js";

const LAST_COLOUR = 8;
const LEAST_SHOWN = 0.005; // anything smaller would be written as 0.00

const bar = (...parts) => html("div", { class: "bar", "aria-hidden": "true" }, parts);
const part = (share, className) => html("span", { class: className, style: { width: `${100 * share}%` } });
const gain = (item) => contributions(item).reduce((sum, [, amount]) => sum + Math.max(0, amount), 0);

/** [signal, amount], the largest first. */
function contributions(item) {
  const shown = Object.entries(item.explain ?? {}).filter(([, amount]) => Math.abs(amount) >= LEAST_SHOWN);
  return shown.sort((one, other) => other[1] - one[1]);
}

function itemRows(owner, items) {
  // The weightiest signals get a colour each, and the rest share grey.
  const byWeight = items.flatMap(contributions).sort((one, other) => other[1] - one[1]);
  const signals = [...new Set(byWeight.map(([name]) => name))];
  const colour = (name) => `signal-${Math.min(signals.indexOf(name), LAST_COLOUR)}`;
  const longest = Math.max(...items.map(gain));
  const legend = ([name, amount]) => html("span", { class: `signal ${colour(name)}` }, `${name} ${amount.toFixed(2)}`);

  return items.map((item) =>
    html(
      "li",
      { class: "recalled stack tight" },
      html(
        "div",
        { class: "spread" },
        longText(item.content),
        html("strong", { title: "Score" }, item.score.toFixed(2)),
      ),
      itemTags(item),
      bar(contributions(item).map(([name, amount]) => amount > 0 && part(amount / longest, colour(name)))),
      html(
        "span",
        { class: "tags" },
        itemLink(owner, item),
        contributions(item).map(legend),
        item.excerpt && badge("only an excerpt fitted"),
      ),
    ),
  );
}

const entryRow = (entry) => html("li", {}, entryHeading(entry), longText(entry.text));

export function recalled(owner, reply, budget) {
  const { items, knowledge, pinned_overflow: overflow, unknown_knowledge_keys: unknown } = reply;
  const used = html("span", { class: "muted" }, `${number(reply.tokens)} of ${number(budget)} tokens`);
  return html(
    "div",
    { class: "card padded stack" },
    html(
      "header",
      { class: "stack tight" },
      html("div", { class: "spread" }, html("h2", {}, "Recalled"), used),
      bar(part(reply.tokens / budget, "budget")),
    ),
    overflow &&
      notice(
        "warn",
        `${count(overflow, "pinned memory or instruction", "pinned memories or instructions")} did not fit.`,
      ),
    reply.degraded.includes("embeddings") &&
      notice("warn", "Embeddings could not be reached, so only keywords were used."),
    unknown.length && notice("warn", "Not in the catalog: ", stored(unknown.join(", "))),
    items.length
      ? html("ol", { class: "rows flush", "aria-label": "Recalled items" }, itemRows(owner, items))
      : html("p", { class: "muted" }, "Nothing was recalled."),
    knowledge.length &&
      html(
        "section",
        {},
        html("h3", {}, "From the catalog"),
        html("ul", { class: "stack tight" }, knowledge.map(entryRow)),
      ),
    reply.context &&
      html("details", {}, html("summary", {}, "The context, as text for a prompt"), html("pre", {}, reply.context)),
  );
}
