// The headed parts of a view.

import { element } from "./dom.js";
import { keyed } from "./redraw.js";

/**
 * A card with a heading. Without items it has `textIfEmpty`, or else it is null.
 * @param {string} title
 * @param {(Element | null)[]} items
 * @param {string} [textIfEmpty]
 */
export function section(title, items, textIfEmpty) {
  const isEmpty = items.every((item) => item === null);
  if (isEmpty && textIfEmpty === undefined) return null;
  const body = isEmpty ? [element("p", "soft", textIfEmpty ?? "")] : items;
  return keyed(`section ${title}`, element("section", "card list", element("h2", "", title), ...body));
}

/**
 * Links to the period before this one, to the one that holds it if there is any, and to the one after.
 * @param {{href: string, label: string}} before
 * @param {{href: string, label: string} | null} around
 * @param {{href: string, label: string}} after
 */
export function neighbours(before, around, after) {
  return element(
    "div",
    "row spread",
    element("a", { href: before.href, rel: "prev" }, `← ${before.label}`),
    around && element("a", { href: around.href }, around.label),
    element("a", { href: after.href, rel: "next" }, `${after.label} →`),
  );
}
