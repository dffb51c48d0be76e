// Keeps the keyboard's place when the element that had the focus has been drawn again, or is gone.
//
// The place is recorded as the keys of the items around that element (see redraw.js). So the focus stays with its
// person or its promise, and never moves to the same button of another one.

const CONTROLS = "a[href], button, input, textarea, summary, [tabindex]";
const HEADINGS = "h1, h2, h3";

const main = document.querySelector("main") ?? document.body;
/** @type {FocusPlace | null} */
let latest = null;

/** @param {Element} node */
export const lineNumberOf = (node) => Number(node.closest("[data-line]")?.getAttribute("data-line") ?? 0);

/** @param {string} key */
const withKey = (key) => `[data-key="${CSS.escape(key)}"]`;

/** @param {Element} node */
const labelOf = (node) =>
  `${node.tagName} ${node.getAttribute("href") ?? node.ariaLabel ?? node.textContent}`;

/**
 * @param {Element} node
 * @returns {FocusPlace}
 */
function placeOf(node) {
  const keys = [];
  for (
    let item = node.closest("[data-key]");
    item;
    item = item.parentElement?.closest("[data-key]") ?? null
  ) {
    keys.unshift(item.getAttribute("data-key") ?? "");
  }
  const controls = [...(node.closest("[data-key]")?.querySelectorAll(CONTROLS) ?? [])];
  return { node, keys, line: lineNumberOf(node), index: controls.indexOf(node), count: controls.length };
}

main.addEventListener("focusin", ({ target }) => {
  latest = target instanceof Element && target !== main ? placeOf(target) : null;
});

/** Where the focus is in the view, or where it was before a dialog or a notice took it. */
export const focusPlace = () => latest;

/**
 * The element that now does the job of the one that had the focus.
 * @param {FocusPlace} place
 */
function successorOf({ node, keys, line, index, count }) {
  /** @type {Element} */
  let item = main;
  for (const key of keys) item = item.querySelector(withKey(key)) ?? item;
  if (line > 0) {
    const rows = [...item.querySelectorAll("[data-line]")];
    const row = item.closest("[data-line]") ?? rows.find((each) => lineNumberOf(each) >= line) ?? rows.at(-1);
    if (row) return row.querySelector(`.${node.classList[0]}`) ?? row.querySelector(".who");
  }
  if (item.getAttribute("data-key") === (keys.at(-1) ?? null)) {
    const controls = [...item.querySelectorAll(CONTROLS)].filter((each) => each.checkVisibility());
    const same = controls.find((each) => labelOf(each) === labelOf(node));
    // A button whose label has changed, as from Pause to Resume, is still in its position.
    const next = same ?? (controls.length === count ? controls[index] : null);
    if (next || !item.querySelector(HEADINGS)) return next ?? controls[0];
  }
  const heading = item.querySelector(HEADINGS);
  heading?.setAttribute("tabindex", "-1");
  return heading;
}

/**
 * Call this after a change that may have taken the focus away. It does nothing if the focus is somewhere.
 * @param {FocusPlace | null} place
 */
export function restoreFocus(place = latest) {
  if (place === null || (document.activeElement !== document.body && document.activeElement !== main)) return;
  const next = place.node.isConnected && place.node.checkVisibility() ? place.node : successorOf(place);
  (next instanceof HTMLElement ? next : main).focus({ preventScroll: true });
}

/**
 * Lets the focus follow an item whose key is about to change.
 * @param {string} oldKey
 * @param {string} newKey
 */
export function followKey(oldKey, newKey) {
  if (latest) latest.keys = latest.keys.map((key) => (key === oldKey ? newKey : key));
}
