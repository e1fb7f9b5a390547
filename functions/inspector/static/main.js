// Starts the page, and draws the view that the address names.

import { dropAccess, loadAccess, may } from "./access.js";
import { dropKey, get, serviceEvents, storedKey, storeKey } from "./api.js";
import { catalogView } from "./catalog.js";
import { closeDialogs } from "./dialog.js";
import { directoryView } from "./directory.js";
import { fill } from "./dom.js";
import { dropDrafts } from "./drafts.js";
import { ownerOfRoute } from "./owner.js";
import { ownerView } from "./owner-page.js";
import { reviewView } from "./review.js";
import { currentRoute, routeEvents, takeKeyFromAddress } from "./routes.js";
import { signInView } from "./sign-in.js";
import { errorNotice } from "./widgets.js";

const MOST_COUNTED = 99;
const SECTIONS = {
  users: (signal) => directoryView("user", signal),
  spaces: (signal) => directoryView("space", signal),
  catalog: catalogView,
  review: reviewView,
};
const byId = (id) => document.getElementById(id);
let currentView;
let currentCount;

function sectionOf(route) {
  const owner = ownerOfRoute(route);
  if (owner) return `${owner.noun}s`;
  return Object.hasOwn(SECTIONS, route.view) ? route.view : "users";
}

async function chooseView(route, signal, problem) {
  if (!storedKey()) return signInView(signIn, problem);
  const access = await loadAccess(signal);
  fill(byId("role"), `${access.role} key`);
  countFlagged();
  const owner = ownerOfRoute(route);
  return owner ? ownerView(owner, route, signal) : SECTIONS[sectionOf(route)](signal);
}

async function draw(problem) {
  currentView?.abort();
  const { signal } = (currentView = new AbortController());
  const [route, view] = [currentRoute(), byId("view")];
  closeDialogs();
  for (const id of ["navigation", "session"]) byId(id).hidden = !storedKey();
  for (const name of Object.keys(SECTIONS)) {
    byId(`${name}-link`).ariaCurrent = name === sectionOf(route) ? "page" : null;
  }
  // The old view stays until the new one is ready, and cannot be used meanwhile.
  Object.assign(view, { inert: true, ariaBusy: "true" });
  const content = await chooseView(route, signal, problem).catch((error) => errorNotice(error, () => draw()));
  if (signal.aborted) return;
  Object.assign(fill(view, content), { inert: false, ariaBusy: null });
  (view.querySelector("[data-first-focus]") ?? view.querySelector("h1, button")).focus({ preventScroll: true });
  scrollTo(0, 0);
}

async function countFlagged() {
  currentCount?.abort();
  if (!may("list_users")) return;
  const { signal } = (currentCount = new AbortController());
  // The badge is a hint. When it cannot be had, the view itself says what is wrong.
  const page = await get("v1/admin/flagged", { limit: MOST_COUNTED }, signal).catch(() => null);
  if (signal.aborted) return;
  const waiting = page?.memories.length;
  fill(byId("review-count"), `${waiting}${page?.next_cursor ? "+" : ""}`).hidden = !waiting;
}

function signIn(key) {
  // A browser refuses to send anything else in a header, and would report it as a network failure.
  if (!/^[\x20-\x7e]+$/.test(key)) return signOut("That key holds a character that no key has. Copy it again.");
  storeKey(key);
  dropAccess();
  draw();
}

function signOut(problem) {
  dropKey();
  dropAccess();
  dropDrafts();
  draw(problem);
}

byId("sign-out").addEventListener("click", () => signOut());
// A link to the place that is open changes no address, and should still bring it up to date.
byId("navigation").addEventListener("click", ({ target }) => target.closest("a")?.href === location.href && draw());
serviceEvents.addEventListener("refused", () => signOut("The service did not accept that key."));
serviceEvents.addEventListener("changed", countFlagged);
routeEvents.addEventListener("redraw", () => draw());
addEventListener("hashchange", () => {
  const key = takeKeyFromAddress();
  closeDialogs();
  if (key) signIn(key);
  else if (routeEvents.dispatchEvent(new Event("move", { cancelable: true }))) draw();
});

const key = takeKeyFromAddress() || storedKey();
if (key) signIn(key);
else draw();
