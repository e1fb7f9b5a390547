// A user's memories: the list on one side, the chosen one on the other. A narrow screen shows one side at a time.

import { fill, html } from "./dom.js";
import { memoryDetail } from "./memory-detail.js";
import { memoryTags } from "./memory-parts.js";
import { listPage, pager } from "./pager.js";
import { keepInAddress } from "./routes.js";
import { searchPage } from "./search.js";
import { button, emptyState, searchBox, select, stored } from "./widgets.js";

const STATUSES = { active: "Active", flagged: "Flagged", superseded: "Superseded", retired: "Retired", all: "All" };

export function memoriesTab(route, signal) {
  const { user } = route;
  const filter = {
    search: route.search ?? "",
    status: Object.hasOwn(STATUSES, route.status) ? route.status : "active",
  };
  const detail = html("section", {
    class: "detail card padded",
    "aria-label": "Chosen memory",
    tabindex: -1,
    hidden: true,
  });
  let chosen = null;
  let chosenRow = null;
  let detailLifetime;

  function choose(memory, row) {
    detailLifetime?.abort();
    detailLifetime = new AbortController();
    chosenRow?.removeAttribute("aria-current");
    row?.setAttribute("aria-current", "true");
    [chosen, chosenRow] = [memory, row];
    detail.hidden = !memory;
    const detailSignal = AbortSignal.any([signal, detailLifetime.signal]);
    fill(
      detail,
      memory && [button("← All memories", leaveDetail, "link back"), memoryDetail(user, memory, changed, detailSignal)],
    );
  }

  function enterDetail() {
    panes.classList.add("showing-detail");
    detail.scrollTop = 0;
    detail.focus();
  }

  function leaveDetail() {
    panes.classList.remove("showing-detail");
    (chosenRow ?? list.element).focus();
  }

  // One change can touch other rows (an approval replaces the earlier value), so the page is read again.
  async function changed(memory) {
    chosen = memory;
    await list.reload();
    if (memory && chosen?.id === memory.id) enterDetail();
    else leaveDetail();
  }

  function drawRows(memories) {
    const rows = memories.map((memory) => {
      const onclick = () => {
        choose(memory, row);
        enterDetail();
      };
      const content = html("span", { class: "clamped" }, stored(memory.content));
      const row = html("button", { type: "button", class: "memory-row", onclick }, content, memoryTags(memory));
      return row;
    });
    const index = Math.max(
      0,
      memories.findIndex((memory) => memory.id === chosen?.id),
    );
    choose(memories[index], rows[index]);
    return html(
      "ul",
      { class: "rows card", "aria-label": "Memories" },
      rows.map((row) => html("li", {}, row)),
    );
  }

  function drawEmpty() {
    choose(null, null);
    if (filter.search) return emptyState("No memory matches", "Try fewer words, or another status.");
    const title = filter.status === "all" ? "No memories" : `No ${filter.status} memories`;
    return emptyState(title, "Nothing of this kind is held on this user.");
  }

  function fetchPage(cursor, pageSignal) {
    const query = { user_id: user, status: filter.status };
    if (filter.search) return searchPage(query, filter.search, cursor, pageSignal);
    return listPage("v1/memories", "memories", query, cursor, pageSignal);
  }

  function refilter(changes) {
    keepInAddress(Object.assign(filter, changes));
    list.restart();
  }

  const list = pager({ signal, fetchPage, draw: drawRows, drawEmpty });
  const filters = html(
    "div",
    { class: "filters", role: "search" },
    searchBox("Search memories", filter.search, (text) => refilter({ search: text.trim() })),
    select(STATUSES, filter.status, {
      "aria-label": "Status",
      onchange: ({ target }) => refilter({ status: target.value }),
    }),
  );
  const panes = html("div", { class: "panes" }, html("div", { class: "listing stack" }, filters, list.element), detail);
  detail.addEventListener("keydown", ({ key }) => key === "Escape" && leaveDetail());
  return panes;
}
