// One person: a brief for the next meeting, their other names, and every conversation with them.

import { forget } from "../actions/forget.js";
import { addOtherName, removeOtherName, setIgnored } from "../actions/person.js";
import { call, NotFoundError } from "../api.js";
import { addressOfPerson, card, personAt } from "../cards.js";
import { commitmentRow } from "../commitments.js";
import { button, element } from "../dom.js";
import { keepUpToDate, refreshNow } from "../live.js";
import { keyed, updateChildren } from "../redraw.js";
import { section } from "../sections.js";
import { excerptBlock } from "../statements.js";
import { counted } from "../text.js";
import { shortDayOf } from "../time.js";

const PAGE_SIZE = 20;

/**
 * After a reload, the page has not yet made this address for any name.
 * @param {string} address
 * @param {AbortSignal} signal
 */
async function nameAt(address, signal) {
  const isWanted = (/** @type {Person} */ { name }) => addressOfPerson(name) === address;
  const name = personAt(address) ?? (await call("ListPeople", {}, signal)).people.find(isWanted)?.name;
  if (name === undefined)
    throw new NotFoundError("this address is of no known person. Choose one under People");
  return name;
}

/**
 * @param {Replies["GetPerson"]} brief
 * @param {number} leastCount
 * @param {AbortSignal} signal
 */
async function loadTalks({ name, talks }, leastCount, signal) {
  const memories = [];
  let cursor = /** @type {string | null} */ (talks > 0 ? "" : null);
  while (cursor !== null && memories.length < leastCount) {
    /** @type {Replies["QueryMemory"]} */
    const page = await call(
      "QueryMemory",
      { with: [name], author: "system", limit: PAGE_SIZE, cursor },
      signal,
    );
    memories.push(...page.entries.map((entry) => entry.memory));
    cursor = page.next_cursor;
  }
  return { memories, hasOlder: cursor !== null };
}

/**
 * @param {AbortSignal} view
 * @param {Replies["GetPerson"]} brief
 */
function header(view, { name, other_names, talks, talks_in_last_30_days, last_talked_at }) {
  const facts = last_talked_at
    ? `Last talked on ${shortDayOf(last_talked_at)} · ${counted(talks, "conversation")}, ${talks_in_last_30_days} in the last 30 days`
    : "No conversation with them is known";
  const names = other_names.map((other) => {
    const remove = button("×", () => removeOtherName(name, other));
    remove.ariaLabel = `Remove the name ${other}`;
    return element("span", "chip", other, remove);
  });
  const label = names.length > 0 ? element("span", "soft", "Also called") : null;
  const add = button("Add another name", () => addOtherName(view, name));
  return keyed(
    "header",
    element(
      "div",
      "stack tight",
      element("h1", "", name),
      element("p", "soft", facts),
      element("div", "row quiet", label, ...names, add),
    ),
  );
}

/**
 * @param {AbortSignal} view
 * @param {string} name
 * @param {boolean} isIgnored
 */
function privacyButtons(view, name, isIgnored) {
  return keyed(
    "privacy",
    element(
      "div",
      "row",
      isIgnored ? element("span", "badge", "Never recorded") : null,
      button(isIgnored ? "Record again" : "Never record", () => setIgnored(view, name, !isIgnored)),
      button("Forget all that they said", () => forget(view, { person: name }), "danger"),
    ),
  );
}

/** @type {View} */
export async function personView(root, [id = ""], signal, place) {
  const name = await nameAt(`#/person/${id}`, signal);
  const showOlder = async () => {
    const shownBefore = root.querySelectorAll("article").length;
    place.shownCount = shownBefore + 1;
    await refreshNow();
    root.querySelectorAll("article")[shownBefore]?.querySelector("a")?.focus();
  };

  /** @param {AbortSignal} run */
  const load = async (run) => {
    const [brief, status] = await Promise.all([call("GetPerson", { name }, run), call("GetStatus", {}, run)]);
    const { memories, hasOlder } = await loadTalks(brief, Math.max(1, place.shownCount), run);
    const rows = (/** @type {Commitment[]} */ list) => list.map((each) => commitmentRow(signal, each));
    const blocks = (/** @type {Excerpt[]} */ list) => list.map((each) => excerptBlock(each));
    const mentions = brief.conversations.filter(({ memory_id }) =>
      memories.every((each) => each.id !== memory_id),
    );
    const talks = element(
      "section",
      "stack",
      element("h2", "", "Conversations"),
      ...memories.map((memory) => card(memory)),
      hasOlder ? element("div", "row", button("Show older", showOlder)) : null,
    );
    updateChildren(root, [
      header(signal, brief),
      privacyButtons(signal, brief.name, status.ignored_people.includes(brief.name)),
      section("I owe them", rows(brief.owed_to_them), "Nothing."),
      section("They owe", rows(brief.owed_by_them), "Nothing."),
      section("The latest about them", blocks(brief.statements)),
      section("Spoken of", blocks(mentions)),
      memories.length > 0 ? keyed("conversations", talks) : null,
    ]);
  };
  await keepUpToDate(signal, async (run) => {
    try {
      await load(run);
    } catch (error) {
      if (!(error instanceof NotFoundError)) throw error;
      const link = element("a", { href: "#/people" }, "Go to People");
      updateChildren(root, [
        element("div", "stack", element("h1", "", "Nothing is known of this person"), link),
      ]);
    }
  });
}
