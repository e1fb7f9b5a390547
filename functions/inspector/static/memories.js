// A user's memories: the list on one side, the chosen one on the other. A narrow screen shows one side at a time.
// The chosen memory does not depend on the list, so no change can put another one under the same buttons.

import { get, memoryPath, unlessMissing } from "./api.js";
import { fill, html } from "./dom.js";
import { draftOf } from "./drafts.js";
import { memoryDetail } from "./memory-detail.js";
import { memoryTags } from "./memory-parts.js";
import { ownerOfRoute, sameOwner } from "./owner.js";
import { listPage, pager, searchPage } from "./pager.js";
import { currentRoute, isAtStep, keepInAddress, routeEvents, stepInAddress } from "./routes.js";
import { button, emptyState, loader, searchBox, select, stored } from "./widgets.js";

const STATUSES = { active: "Active", flagged: "Flagged", superseded: "Superseded", retired: "Retired", all: "All" };
const ONE_SIDE_AT_A_TIME = matchMedia("(max-width: 56rem)");

const statusOf = (route) => (Object.hasOwn(STATUSES, route.status) ? route.status : "active");

export function memoriesTab(owner, route, signal) {
  const draft = draftOf(owner, "memories");
  const body = html("div");
  const back = button("← All memories", goToList, "link back");
  const region = { class: "detail card padded", "aria-label": "Chosen memory", tabindex: -1, hidden: true };
  const detail = html("section", region, back, body);
  const loadDetail = loader(body, signal);
  let status = statusOf(route);
  let rows = new Map();
  let chosenId = null;

  function markChosen(id) {
    chosenId = id;
    detail.hidden = !id;
    for (const [rowId, row] of rows) row.ariaCurrent = rowId === id ? "true" : null;
  }

  /** Without `known`, the memory is read afresh. `note` goes above it. */
  function choose(id, { known, note } = {}) {
    if (id !== chosenId) fill(body);
    markChosen(id);
    return loadDetail(async (detailSignal) => {
      const memory = known ?? (await unlessMissing(get(memoryPath(id), owner.fields, detailSignal)));
      if (!memory) return emptyState("This memory is gone", "It has been forgotten, or has expired.");
      return memoryDetail(owner, memory, { changed, note, signal: detailSignal });
    });
  }

  function enterDetail() {
    panes.classList.add("showing-detail");
    detail.scrollTop = 0;
    detail.focus({ preventScroll: true });
    if (ONE_SIDE_AT_A_TIME.matches) detail.scrollIntoView();
  }

  function leaveDetail() {
    panes.classList.remove("showing-detail");
    (rows.get(chosenId) ?? list.element).focus();
  }

  function goToList() {
    if (isAtStep()) return history.back();
    keepInAddress({ memory: null });
    leaveDetail();
  }

  function open(memory) {
    (ONE_SIDE_AT_A_TIME.matches ? stepInAddress : keepInAddress)({ memory: memory.id });
    choose(memory.id, { known: memory });
    enterDetail();
  }

  // One change can touch other rows (an approval replaces the earlier value), so the page is read again too.
  async function changed(id, note) {
    if (signal.aborted) return;
    keepInAddress({ memory: id });
    await Promise.all([choose(id, { note }), list.reload()]);
    enterDetail();
  }

  // Back, Forward and a link to another memory leave the list as it is.
  function follow(event) {
    const next = currentRoute();
    const isHere = sameOwner(ownerOfRoute(next), owner) && (next.view ?? "memories") === "memories";
    if (!isHere || statusOf(next) !== status) return;
    event.preventDefault();
    if (!next.memory) return leaveDetail();
    choose(next.memory);
    enterDetail();
  }

  function drawRows(memories) {
    const row = (memory) => {
      const content = html("span", { class: "clamped" }, stored(memory.content));
      const attributes = { type: "button", class: "memory-row", onclick: () => open(memory) };
      return html("button", attributes, content, memoryTags(memory));
    };
    rows = new Map(memories.map((memory) => [memory.id, row(memory)]));
    if (chosenId) markChosen(chosenId);
    else choose(memories[0].id, { known: memories[0] });
    const items = [...rows.values()].map((node) => html("li", {}, node));
    return html("ul", { class: "rows card", "aria-label": "Memories" }, items);
  }

  function drawEmpty() {
    rows = new Map();
    if (draft.search) return emptyState("No memory matches", "Try fewer words, or another status.");
    const title = status === "all" ? "No memories" : `No ${status} memories`;
    return emptyState(title, `Nothing of this kind is held on this ${owner.noun}.`);
  }

  function fetchPage(cursor, pageSignal) {
    const query = { ...owner.fields, status };
    if (!draft.search) return listPage("v1/memories", "memories", query, cursor, pageSignal);
    return searchPage("memories", { ...query, query: draft.search }, cursor, pageSignal);
  }

  function refilter() {
    keepInAddress({ status: status !== "active" && status, memory: null });
    chosenId = null;
    list.restart().then(() => markChosen(chosenId));
  }

  const list = pager({ signal, fetchPage, draw: drawRows, drawEmpty });
  const search = searchBox("Search memories", draft.search, (text) => {
    draft.search = text.trim();
    refilter();
  });
  search.placeholder = "Words or a #label";
  const onchange = ({ target }) => {
    status = target.value;
    refilter();
  };
  const statuses = select(STATUSES, status, { "aria-label": "Status", onchange });
  const filters = html("div", { class: "filters", role: "search" }, search, statuses);
  const panes = html("div", { class: "panes" }, html("div", { class: "listing stack" }, filters, list.element), detail);
  detail.addEventListener("keydown", ({ key }) => key === "Escape" && goToList());
  routeEvents.addEventListener("move", follow, { signal });
  if (route.memory) {
    choose(route.memory);
    panes.classList.add("showing-detail");
  }
  return panes;
}
