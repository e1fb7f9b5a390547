// Starts the page, and draws the view that the address names.

import { dropKey, get, serviceEvents, storedKey, storeKey } from "./api.js";
import { closeDialogs } from "./dialog.js";
import { fill } from "./dom.js";
import { reviewView } from "./review.js";
import { currentRoute, takeKeyFromAddress } from "./routes.js";
import { signInView } from "./sign-in.js";
import { userView } from "./user.js";
import { usersView } from "./users.js";

const MOST_COUNTED = 99;
const byId = (id) => document.getElementById(id);
let currentView;
let currentCount;

function chooseView(route, signal, problem) {
  if (!storedKey()) return signInView(signIn, problem);
  if (route.user) return userView(route, signal);
  return route.view === "review" ? reviewView(signal) : usersView(route, signal);
}

function draw(problem) {
  currentView?.abort();
  currentView = new AbortController();
  closeDialogs();
  const route = currentRoute();
  const reviewing = route.view === "review" && !route.user;
  byId("navigation").hidden = !storedKey();
  byId("users-link").ariaCurrent = reviewing ? null : "page";
  byId("review-link").ariaCurrent = reviewing ? "page" : null;
  const view = fill(byId("view"), chooseView(route, currentView.signal, problem));
  (view.querySelector("[data-first-focus]") ?? view.querySelector("h1")).focus({ preventScroll: true });
  scrollTo(0, 0);
}

async function countFlagged() {
  currentCount?.abort();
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
  draw();
  countFlagged();
}

function signOut(problem) {
  dropKey();
  draw(problem);
}

byId("sign-out").addEventListener("click", () => signOut());
serviceEvents.addEventListener("refused", () => signOut("The service did not accept that key."));
serviceEvents.addEventListener("changed", countFlagged);
addEventListener("hashchange", () => {
  const key = takeKeyFromAddress();
  if (key) signIn(key);
  else draw();
});

const key = takeKeyFromAddress() || storedKey();
if (key) signIn(key);
else draw();
