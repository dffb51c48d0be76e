// Brings a part of the page up to date, and leaves alone what has not changed.
//
// A view draws everything anew at each refresh. An old element stays in place of a new one that was drawn just like
// it, and so keeps its focus, its selection, and whatever the user has typed or opened in it.

import { restoreFocus } from "./focus.js";

/** @type {WeakMap<Element, string>} The key of each element, or else how it looked when it was drawn. */
const identities = new WeakMap();
/** @type {WeakMap<Element, string>} The classes with which each keyed element was last drawn. */
const drawnClasses = new WeakMap();

/**
 * Says that `node` stands for one thing, such as a line or a person. It then stays when it changes, and only those of
 * its children that differ are replaced. The keyboard's focus also follows it.
 * @template {HTMLElement} Item
 * @param {string} key
 * @param {Item} node All of its children must be elements.
 */
export function keyed(key, node) {
  node.dataset.key = key;
  return node;
}

/** @param {Element} node */
function identify(node) {
  if (identities.has(node)) return;
  const key = node.getAttribute("data-key");
  identities.set(node, key === null ? node.outerHTML : `key ${key}`);
  if (key === null) return;
  drawnClasses.set(node, node.className);
  for (const child of node.children) identify(child);
}

/**
 * @param {Element} old
 * @param {Element} fresh
 */
function updateKeyed(old, fresh) {
  if (drawnClasses.get(old) !== fresh.className) old.className = fresh.className;
  drawnClasses.set(old, fresh.className);
  reconcile(old, [...fresh.children]);
}

/**
 * @param {Element} parent
 * @param {Element[]} children
 */
function reconcile(parent, children) {
  const given = new Set(children);
  const spare = [...parent.children].filter((child) => !given.has(child));
  const spareByIdentity = Map.groupBy(spare, (child) => identities.get(child));
  const wanted = new Set();
  for (const child of children) {
    identify(child);
    const old = child.parentElement === parent ? null : spareByIdentity.get(identities.get(child))?.shift();
    if (old?.hasAttribute("data-key")) updateKeyed(old, child);
    wanted.add(old ?? child);
  }
  for (const old of spare) {
    if (!wanted.has(old)) old.remove();
  }
  let next = parent.firstElementChild;
  for (const child of wanted) {
    if (child === next) next = child.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

/**
 * A new child may be dropped in favour of an old one. So a child that is changed afterwards must be made only once,
 * and be passed here each time.
 * @param {Element} parent
 * @param {(Element | null)[]} children
 */
export function updateChildren(parent, children) {
  const focused = document.activeElement;
  reconcile(
    parent,
    children.filter((child) => child !== null),
  );
  if (document.activeElement !== focused) restoreFocus();
}
