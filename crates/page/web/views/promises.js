// What the user owes, and what is owed to them.

import { addCommitment } from "../actions/commitment.js";
import { allPages } from "../api.js";
import { commitmentRow } from "../commitments.js";
import { button, element, loadingNotice, setChildren } from "../dom.js";
import { keepUpToDate } from "../live.js";
import { keyed, updateChildren } from "../redraw.js";
import { section } from "../sections.js";

/** A list begins with this many rows, so that the next list is in reach however long this one is. */
const ROWS_AT_FIRST = 20;
const ROWS_ADDED = 100;
const STATES = new Map([
  ["open", "Open"],
  ["done", "Done"],
  ["cancelled", "Cancelled"],
]);
/** @type {Record<Commitment["side"], string>} */
const LISTS = {
  owed_by_me: "I owe",
  owed_to_me: "Owed to me",
  between_others: "Between others",
  unknown_speaker: "The speaker is unknown",
};

/** @param {string} current */
function stateLinks(current) {
  const links = [...STATES].map(([state, label]) =>
    element("a", { href: `#/promises/${state}`, ariaCurrent: state === current ? "page" : null }, label),
  );
  return element("div", "row tabs", ...links);
}

/** @type {View} */
export async function promisesView(root, [wantedState = ""], signal, place) {
  const state = STATES.has(wantedState) ? wantedState : "open";
  const lists = element("div", "stack");
  /** @type {Commitment[]} */
  let commitments = [];
  let isComplete = false;
  /** @type {Map<string, Commitment>} What the user changes here stays in its place, so the list does not move. */
  const changed = new Map();

  /**
   * @param {string} title
   * @param {Commitment[]} all
   */
  const drawList = (title, all) => {
    const shownCount = place.shownByList.get(title) ?? ROWS_AT_FIRST;
    const rows = all
      .slice(0, shownCount)
      .map((each) => commitmentRow(signal, each, () => changed.set(each.id, changed.get(each.id) ?? each)));
    const showMore = () => {
      const before = place.shownByList.get(title) ?? ROWS_AT_FIRST;
      place.shownByList.set(title, before + ROWS_ADDED);
      draw();
      lists.querySelector(`[data-key="section ${title}"]`)?.querySelectorAll("input")[before]?.focus();
    };
    if (!isComplete) return section(title, rows);
    const remaining = (all.length - shownCount).toLocaleString("en");
    const more =
      all.length > shownCount ? element("div", "row", button(`Show more (${remaining})`, showMore)) : null;
    const isUsers = title === LISTS.owed_by_me || title === LISTS.owed_to_me;
    return section(title, [...rows, more], isUsers ? "Nothing." : undefined);
  };
  const draw = () => {
    const byList = Map.groupBy(commitments, (each) => LISTS[each.side]);
    updateChildren(lists, [
      ...Object.values(LISTS).map((title) => drawList(title, byList.get(title) ?? [])),
      isComplete ? null : loadingNotice(),
    ]);
  };

  /** The open ones come in their final order, so the first load shows them as they arrive. */
  const showEarly = (/** @type {Replies["ListCommitments"]} */ page) => {
    if (isComplete || state !== "open" || changed.size > 0) return;
    commitments = [...new Map([...commitments, ...page.commitments].map((each) => [each.id, each])).values()];
    draw();
  };

  const heading = element(
    "div",
    "row spread",
    element("h1", "", "Promises"),
    button("Add", () => addCommitment(signal)),
  );
  setChildren(root, keyed("heading", element("div", "stack", heading, stateLinks(state))), lists);
  await keepUpToDate(signal, async (run) => {
    const pages = await allPages(
      "ListCommitments",
      { state: changed.size > 0 ? "all" : state },
      run,
      showEarly,
    );
    isComplete = true;
    commitments = pages.flatMap((page) => page.commitments);
    commitments = commitments.filter((each) => each.state === state || changed.has(each.id));
    // The daemon lists the earliest date first, and so what is overdue. What is settled is shown newest first.
    const settledAt = (/** @type {Commitment} */ each) =>
      Date.parse((changed.get(each.id) ?? each).settled_at ?? "");
    if (state !== "open") commitments.sort((a, b) => settledAt(b) - settledAt(a));
    draw();
  });
}
