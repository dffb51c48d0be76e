// The user's conversations day by day, and the ones that other people shared.

import { allPages, call } from "../api.js";
import { card } from "../cards.js";
import { button, element, setChildren } from "../dom.js";
import { dateField } from "../fields.js";
import { currentStatus, keepUpToDate, refreshNow } from "../live.js";
import { keyed, updateChildren } from "../redraw.js";
import { counted } from "../text.js";
import { dateOf, datesIn, dayInWords } from "../time.js";
import { timeline } from "../timeline.js";
import { checkedDate } from "./day.js";

/** This is the most that the daemon returns at once. */
const PAGE_SIZE = 50;

/**
 * @param {string} date
 * @param {Memory[]} memories
 */
function daySection(date, memories) {
  const link = element("a", { href: `#/day/${date}`, title: "Open this day's note" }, dayInWords(date));
  const count = element("span", "soft", counted(memories.length, "conversation"));
  const heading = element("div", "row spread", element("h2", "", link), count);
  const cards = memories.map((memory) => card(memory, { date }));
  return keyed(`day ${date}`, element("section", "stack", heading, timeline(date, memories), ...cards));
}

/**
 * Loads whole days, newest first. A conversation across midnight is on both of its days.
 * @param {string} lastDate It is empty for today.
 * @param {number} leastDays It loads pages until they hold this many whole days, however long a day is.
 * @param {AbortSignal} signal
 */
async function loadDays(lastDate, leastDays, signal) {
  /** @type {Map<string, Memory[]>} */
  const byDate = new Map();
  let cursor = "";
  while (true) {
    /** @type {Replies["ListMemory"]} */
    const page = await call("ListMemory", { time_to: lastDate, limit: PAGE_SIZE, cursor }, signal);
    for (const memory of page.memories) {
      for (const date of datesIn(memory.started_at, memory.ended_at)) {
        if (lastDate === "" || date <= lastDate) byDate.set(date, [...(byDate.get(date) ?? []), memory]);
      }
    }
    // The next page may have more of the oldest day.
    const cutDate = page.next_cursor === null ? "" : dateOf(page.memories.at(-1)?.started_at ?? "");
    const days = [...byDate].filter(([date]) => date > cutDate).sort(([a], [b]) => b.localeCompare(a));
    if (page.next_cursor === null || days.length >= leastDays) {
      return { days, hasOlder: page.next_cursor !== null };
    }
    cursor = page.next_cursor;
  }
}

/** @param {string} lastDate */
function dateForm(lastDate) {
  const picker = dateField("Up to", lastDate);
  const form = element("form", "row", picker.node, element("button", "", "Go"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    location.hash = `#/days/${picker.input.value}`;
  });
  return form;
}

/** @type {View} */
export async function daysView(root, [lastDate = ""], signal, place) {
  if (lastDate !== "") checkedDate(lastDate);
  const title = element("div", "");
  const list = element("div", "stack wide");
  const showOlder = async () => {
    const shownBefore = list.childElementCount;
    place.shownCount = shownBefore + 1;
    await refreshNow();
    list.children[shownBefore]?.querySelector("a")?.focus();
  };
  const olderButton = button("Show older", showOlder);

  await keepUpToDate(signal, async (run) => {
    const [status, { days, hasOlder }] = await Promise.all([
      currentStatus(),
      loadDays(lastDate, Math.max(1, place.shownCount), run),
    ]);
    place.shownCount = days.length;
    const sharedLink = element("a", { href: "#/shared" }, "Shared with you");
    const weekLink = element("a", { href: `#/week/${lastDate}` }, lastDate ? "That week" : "This week");
    const links = element("div", "row tabs", weekLink, status.sharers.length > 0 ? sharedLink : null);
    updateChildren(title, [element("h1", "", "Days"), links]);
    const sections = days.map(([date, memories]) => daySection(date, memories));
    const message = lastDate
      ? "Nothing was recorded up to that day."
      : "No conversations yet. They appear here as you talk.";
    updateChildren(list, sections.length > 0 ? sections : [element("p", "empty", message)]);
    olderButton.hidden = !hasOlder;
  });
  setChildren(
    root,
    element("div", "row spread", title, dateForm(lastDate)),
    list,
    element("div", "row", olderButton),
  );
}

/** @type {View} */
export async function sharedView(root, _path, signal) {
  const list = element("div", "stack");
  await keepUpToDate(signal, async (run) => {
    const memories = [];
    for (const sharer of (await call("GetStatus", {}, run)).sharers) {
      const pages = await allPages("QueryMemory", { whose: `sharer:${sharer}`, limit: PAGE_SIZE }, run);
      memories.push(...pages.flatMap((page) => page.entries).map((entry) => entry.memory));
    }
    memories.sort((a, b) => Date.parse(b.started_at) - Date.parse(a.started_at));
    const nothing = element("p", "empty", "Nobody has shared a memory with you.");
    updateChildren(list, memories.length > 0 ? memories.map((memory) => card(memory)) : [nothing]);
  });
  setChildren(root, element("h1", "", "Shared with you"), list);
}
