// The page of one user or space: its figures, what can be done to all of its data, and the tabs.

import { may } from "./access.js";
import { change, get, serviceEvents } from "./api.js";
import { conversationsTab } from "./conversations.js";
import { html } from "./dom.js";
import { dropDrafts } from "./drafts.js";
import { exportUser } from "./export.js";
import { forget } from "./forget.js";
import { number, showTimesIn } from "./format.js";
import { memoriesTab } from "./memories.js";
import { directoryHref, lookUp, ownerOfRoute } from "./owner.js";
import { playgroundTab } from "./playground.js";
import { currentRoute, keepInAddress, redraw } from "./routes.js";
import { timelineTab } from "./timeline.js";
import { button, figures, loader, pageHeading, stored, time, toast } from "./widgets.js";

const TABS = [
  { view: "memories", label: "Memories", draw: memoriesTab },
  { view: "timeline", label: "Timeline", draw: timelineTab },
  { view: "conversations", label: "Conversations", draw: conversationsTab },
  { view: "playground", label: "Playground", draw: playgroundTab },
];

function statistics(owner, viewSignal) {
  const element = html("section", { class: "statistics", "aria-label": "Statistics" });
  const load = loader(element, viewSignal);

  async function retry() {
    await change("POST", "v1/retry", { body: owner.fields });
    toast("The failed work is back in line.");
  }

  async function draw(signal) {
    const { memories, flagged, messages, pending, failed } = await get("v1/stats", owner.fields, signal);
    return figures([
      ["Memories", number(memories)],
      ["Messages", number(messages)],
      ["Flagged", number(flagged), flagged ? "warn" : ""],
      ["Pending", number(pending)],
      ["Failed", [number(failed), failed && may("retry") && button("Retry", retry)], failed ? "bad" : ""],
    ]);
  }

  load(draw);
  serviceEvents.addEventListener("changed", () => load(draw), { signal: viewSignal });
  return element;
}

async function erase(owner, viewSignal) {
  const outcome = await forget(owner, { all: true }, ["Erase everything about ", stored(owner.id), "?"]);
  if (!outcome) return;
  dropDrafts();
  if (viewSignal.aborted) return;
  if (outcome === "done") location.hash = directoryHref(owner);
  else redraw();
}

function missingView(owner) {
  dropDrafts();
  const why = ["Nothing is stored for ", html("strong", {}, stored(owner.id)), ": it was erased, or never used."];
  const back = html("a", { href: directoryHref(owner) }, `All ${owner.noun}s`);
  return html("div", { class: "narrow stack" }, pageHeading(`No such ${owner.noun}`, why), back);
}

function heading(owner, found, signal) {
  const zone = showTimesIn(found.timezone);
  const since = owner.noun === "space" ? "Shared space since " : "Since ";
  const about = html("p", { class: "muted small" }, since, time(found.created_at), ` · Times are in ${zone}`);
  const actions = html(
    "div",
    { class: "actions" },
    may("export") && button("Export", () => exportUser(owner)),
    may("erase") && button(`Erase ${owner.noun}`, () => erase(owner, signal), "danger"),
  );
  const title = html("div", {}, html("h1", { tabindex: -1 }, stored(owner.id)), about);
  return html("header", { class: "user-heading" }, title, actions);
}

export async function ownerView(owner, route, signal) {
  const found = await lookUp(owner, signal);
  const trimmed = owner.id.trim();
  if (!found && trimmed && trimmed !== owner.id) {
    keepInAddress({ [owner.noun]: trimmed });
    return ownerView(ownerOfRoute(currentRoute()), route, signal);
  }
  if (!found) return missingView(owner);
  const current = TABS.find((tab) => tab.view === route.view) ?? TABS[0];
  const tabLink = (tab) => {
    const state = tab === current && { "aria-current": "page", "data-first-focus": Boolean(route.view) };
    return html("a", { href: owner.href({ view: tab.view }), ...state }, tab.label);
  };
  return html(
    "div",
    { class: "stack" },
    heading(owner, found, signal),
    statistics(owner, signal),
    html("nav", { class: "tabs", "aria-label": `This ${owner.noun}` }, TABS.map(tabLink)),
    current.draw(owner, route, signal),
  );
}
