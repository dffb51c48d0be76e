// Shows the view that the address names.

import { signIn } from "./access.js";
import { undoByKeyboard } from "./actions/undo.js";
import { NotFoundError, UnauthorizedError } from "./api.js";
import { element, loadingNotice, sentence, setChildren } from "./dom.js";
import { focusPlace, restoreFocus } from "./focus.js";
import { followStatus, isConnected, onStatus } from "./live.js";
import { dayView } from "./views/day.js";
import { daysView, sharedView } from "./views/days.js";
import { matterView } from "./views/matter.js";
import { memoryView } from "./views/memory.js";
import { nowView } from "./views/now.js";
import { peopleView } from "./views/people.js";
import { personView } from "./views/person.js";
import { promisesView } from "./views/promises.js";
import { searchView } from "./views/search.js";
import { voiceView } from "./views/voice.js";
import { weekView } from "./views/week.js";

const DEFAULT_ROUTE = { view: nowView, tab: "now" };
/** @type {Map<string, {view: View, tab: string}>} */
const ROUTES = new Map([
  ["now", DEFAULT_ROUTE],
  ["days", { view: daysView, tab: "days" }],
  ["day", { view: dayView, tab: "days" }],
  ["week", { view: weekView, tab: "days" }],
  ["shared", { view: sharedView, tab: "days" }],
  ["memory", { view: memoryView, tab: "days" }],
  ["promises", { view: promisesView, tab: "promises" }],
  ["matter", { view: matterView, tab: "search" }],
  ["search", { view: searchView, tab: "search" }],
  ["people", { view: peopleView, tab: "people" }],
  ["person", { view: personView, tab: "people" }],
  ["voice", { view: voiceView, tab: "voice" }],
]);

const main = document.querySelector("main") ?? document.body;
/** Aborting this stops the work of the view that is shown. */
let currentView = new AbortController();
/** @type {Map<string, Place>} They stay out of the history's own state, which the browser writes to the disk. */
const places = new Map();
/** @type {Place | null} */
let currentPlace = null;

/** The place for the current entry of the history, which is new unless the user has gone back or forward. */
function findPlace() {
  if (typeof history.state !== "string") history.replaceState(crypto.randomUUID(), "");
  const place = places.get(history.state) ?? {
    scrollY: 0,
    shownCount: 0,
    shownByList: new Map(),
    focused: null,
    search: null,
  };
  places.set(history.state, place);
  return place;
}

/** @param {string} part */
function decodePart(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    throw new NotFoundError("this address is damaged. Choose a view above");
  }
}

async function showView() {
  if (currentPlace) Object.assign(currentPlace, { scrollY, focused: focusPlace() });
  currentPlace = null;
  currentView.abort();
  currentView = new AbortController();
  const { signal } = currentView;
  try {
    await signIn();
    if (signal.aborted) return;
    const [, name = "", ...path] = location.hash.split("/");
    const { view, tab } = ROUTES.get(name) ?? DEFAULT_ROUTE;
    for (const link of document.querySelectorAll("nav a")) {
      link.ariaCurrent = link.getAttribute("href") === `#/${tab}` ? "page" : null;
    }
    const root = element("div", "stack wide", loadingNotice());
    setChildren(main, root);
    scrollTo(0, 0);
    main.focus({ preventScroll: true });
    const place = findPlace();
    await view(root, path.map(decodePart), signal, place);
    if (signal.aborted) return;
    if (place.scrollY > 0) scrollTo(0, place.scrollY);
    restoreFocus(place.focused);
    currentPlace = place;
  } catch (error) {
    if (!signal.aborted) showError(error, signal);
  }
}

/**
 * @param {unknown} error
 * @param {AbortSignal} signal
 */
function showError(error, signal) {
  const title = error instanceof UnauthorizedError ? "This page is locked" : "That did not work";
  const message = element("p", { role: "alert" }, ...sentence(error));
  setChildren(main, element("div", "stack", element("h1", "", title), message));
  if (error instanceof NotFoundError) return;
  // The view is tried again when the daemon is back.
  let wasAway = !isConnected();
  onStatus(signal, (status) => {
    if (status && wasAway) showView();
    wasAway = status === null;
  });
}

/**
 * A key that is held down presses one button, and not also the one that gets the focus next.
 * @param {KeyboardEvent} event
 */
function ignoreHeldEnter(event) {
  if (!event.repeat || event.key !== "Enter") return;
  event.preventDefault();
  event.stopPropagation();
}

addEventListener("keydown", ignoreHeldEnter, { capture: true });
addEventListener("keydown", undoByKeyboard);
history.scrollRestoration = "manual";
addEventListener("hashchange", showView);
await signIn().catch(() => null);
followStatus();
showView();
