// One user's page: their figures, what can be done to all of their data, and the tabs.

import { change, get, serviceEvents } from "./api.js";
import { html } from "./dom.js";
import { exportUser } from "./export.js";
import { forget } from "./forget.js";
import { number } from "./format.js";
import { memoriesTab } from "./memories.js";
import { messagesTab } from "./messages.js";
import { playgroundTab } from "./playground.js";
import { href } from "./routes.js";
import { button, figures, loader, stored, toast } from "./widgets.js";

const TABS = [
  { view: "memories", label: "Memories", draw: memoriesTab },
  { view: "messages", label: "Messages", draw: messagesTab },
  { view: "playground", label: "Playground", draw: playgroundTab },
];

function statistics(user, viewSignal) {
  const element = html("section", { class: "statistics", "aria-label": "Statistics" });
  const load = loader(element, viewSignal);

  async function retry() {
    await change("POST", "v1/retry", { body: { user_id: user } });
    toast("The failed work is back in line.");
  }

  async function draw(signal) {
    const { memories, flagged, messages, pending, failed } = await get("v1/stats", { user_id: user }, signal);
    return figures([
      ["Memories", number(memories)],
      ["Messages", number(messages)],
      ["Flagged", number(flagged), flagged ? "warn" : ""],
      ["Pending", number(pending)],
      ["Failed", [number(failed), failed && button("Retry", retry)], failed ? "bad" : ""],
    ]);
  }

  load(draw);
  serviceEvents.addEventListener("changed", () => load(draw), { signal: viewSignal });
  return element;
}

async function erase(user, viewSignal) {
  const erased = await forget(user, { all: true }, ["Erase everything about ", stored(user), "?"]);
  if (erased && !viewSignal.aborted) location.hash = "";
}

export function userView(route, signal) {
  const { user } = route;
  const current = TABS.find((tab) => tab.view === route.view) ?? TABS[0];
  const tabLink = (tab) => {
    const state = tab === current && { "aria-current": "page", "data-first-focus": Boolean(route.view) };
    return html("a", { href: href({ user, view: tab.view }), ...state }, tab.label);
  };
  const actions = html(
    "div",
    { class: "actions" },
    button("Export", () => exportUser(user)),
    button("Erase user", () => erase(user, signal), "danger"),
  );
  return html(
    "div",
    { class: "stack" },
    html("header", { class: "user-heading" }, html("h1", { tabindex: -1 }, stored(user)), actions),
    statistics(user, signal),
    html("nav", { class: "tabs", "aria-label": "This user" }, TABS.map(tabLink)),
    current.draw(route, signal),
  );
}
