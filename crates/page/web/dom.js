// Builds elements. Strings only ever become text nodes, so speech cannot be markup.

/** @typedef {Node | string | null | false} Child */

const NOTICE_MS = 6000;
const METER_RANGE_DB = 60;
let noticeTimer = 0;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> | string} properties Or else its classes.
 * @param {Child[]} children
 */
export function element(tag, properties, ...children) {
  const node = document.createElement(tag);
  Object.assign(node, typeof properties === "string" ? properties && { className: properties } : properties);
  fill(node, ...children);
  return node;
}

/** @param {Element} parent @param {Child[]} children */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.filter((child) => child !== null && child !== false));
}

/** Writes only a change, which a screen reader would read out. @param {Element} node @param {string} text */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** A button that takes one press at a time. @param {string} label @param {() => unknown} act */
export function button(label, act, className = "") {
  const node = element("button", { type: "button", className }, label);
  node.addEventListener("click", async () => {
    if (node.ariaDisabled) return;
    // Unlike `disabled`, this keeps the keyboard's focus.
    node.ariaDisabled = "true";
    try {
      await act();
    } catch (error) {
      notify(sentence(error));
    }
    node.ariaDisabled = null;
  });
  return node;
}

/** @param {string} text */
export function notify(text) {
  const notice = document.querySelector("#notice");
  notice?.replaceChildren(text);
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => notice?.replaceChildren(), NOTICE_MS);
}

/** One of the daemon's remarks, or an error, as a sentence. @param {unknown} remark */
export function sentence(remark) {
  const text = remark instanceof Error ? remark.message : String(remark);
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.?]$/.test(text) ? "" : ".");
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Returns the meter, and the function that sets it in decibels. */
export function levelMeter() {
  const node = element("div", {
    className: "meter",
    role: "meter",
    ariaLabel: "Input level",
    ariaValueNow: "0",
  });
  const set = (/** @type {number | null} */ level) => {
    const share = Math.max(0, Math.min(1, 1 + (level ?? -METER_RANGE_DB) / METER_RANGE_DB));
    node.style.setProperty("--level", String(share));
    node.ariaValueNow = String(Math.round(share * 100));
  };
  return /** @type {const} */ ([node, set]);
}
