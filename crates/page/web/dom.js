// Builds elements. All text reaches the page through this file, and only as text nodes. So speech can be
// neither markup nor a control that reverses what is shown.

import { restoreFocus } from "./focus.js";
import { inPageWords } from "./messages.js";
import { withoutDirectionControls } from "./text.js";

/** @typedef {Node | string | null} Child A child that is null is left out. */

const NOTICE_DURATION_MS = 6000;
/** The level meter starts this far below full scale, where only a very quiet room is. */
const METER_RANGE_DB = 60;
let noticeTimer = 0;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> | string} properties A string gives only the element's classes.
 * @param {Child[]} children
 */
export function element(tag, properties, ...children) {
  const node = document.createElement(tag);
  if (typeof properties !== "string") Object.assign(node, properties);
  else if (properties !== "") node.className = properties;
  if (node.title) node.title = withoutDirectionControls(node.title);
  setChildren(node, ...children);
  return node;
}

/**
 * @param {Element} parent
 * @param {Child[]} children
 */
export function setChildren(parent, ...children) {
  parent.replaceChildren();
  for (const child of children) {
    if (child !== null) parent.append(typeof child === "string" ? withoutDirectionControls(child) : child);
  }
}

/**
 * An error or a message from the daemon, in the page's words and with its commands set apart.
 * @param {unknown} message
 * @returns {Child[]}
 */
export function sentence(message) {
  const parts = inPageWords(message).split("`");
  return parts.map((part, index) => (index % 2 === 1 ? element("code", "", part) : part));
}

/** @param {string} text */
export const loadingNotice = (text = "Loading…") =>
  element("p", { className: "soft loading", role: "status" }, text);

/**
 * Writes only if the text has changed, because a screen reader reads out each write.
 * @param {Element} node
 * @param {string} text
 */
export function setText(node, text) {
  const safeText = withoutDirectionControls(text);
  if (node.textContent !== safeText) node.textContent = safeText;
}

/**
 * A button that ignores presses while its action runs, and shows any error from it.
 * @param {string} label
 * @param {() => unknown} action
 */
export function button(label, action, className = "") {
  const node = element("button", { type: "button", className }, label);
  node.addEventListener("click", async () => {
    if (node.ariaDisabled) return;
    // Unlike `disabled`, this keeps the keyboard's focus on the button.
    node.ariaDisabled = "true";
    try {
      await action();
    } catch (error) {
      notify(error);
    }
    node.ariaDisabled = null;
  });
  return node;
}

/**
 * Shows a message at the bottom of the page. It goes after a few seconds, unless it has a button.
 * @param {unknown} message
 * @param {HTMLElement} [action]
 */
export function notify(message, action) {
  // The user has left the view, or has asked for something else, so this error concerns nobody.
  if (message instanceof DOMException && message.name === "AbortError") return;
  const text = element("span", "", ...sentence(message));
  const close = Object.assign(
    button("×", () => showNotice()),
    { ariaLabel: "Hide this message" },
  );
  showNotice(text, action ?? null, action ? close : null);
  if (!action) noticeTimer = setTimeout(showNotice, NOTICE_DURATION_MS);
}

/** @param {Child[]} children */
function showNotice(...children) {
  const notice = document.querySelector("#notice");
  if (notice === null) return;
  const hadFocus = notice.contains(document.activeElement);
  clearTimeout(noticeTimer);
  setChildren(notice, ...children);
  if (hadFocus) restoreFocus();
}

export function levelMeter() {
  const node = element("div", {
    className: "meter",
    role: "meter",
    ariaLabel: "Input level",
    ariaValueNow: "0",
  });
  /** @param {number | null} levelDb It is null when there is no input. */
  const setLevel = (levelDb) => {
    const fraction = levelDb === null ? 0 : Math.max(0, Math.min(1, 1 + levelDb / METER_RANGE_DB));
    node.style.setProperty("--level", String(fraction));
    node.ariaValueNow = String(Math.round(fraction * 100));
  };
  return { node, setLevel };
}
