// One day's note: who was there, what was promised, and what was talked about.

import { allPages, NotFoundError } from "../api.js";
import { card } from "../cards.js";
import { commitmentRow } from "../commitments.js";
import { element } from "../dom.js";
import { keepUpToDate } from "../live.js";
import { keyed, updateChildren } from "../redraw.js";
import { neighbours, section } from "../sections.js";
import { counted } from "../text.js";
import { dateAfter, dayInWords, isDate, shortDayOf } from "../time.js";
import { timeline } from "../timeline.js";

/** @param {string} text A part of the address, which the user may have typed. */
export function checkedDate(text) {
  if (!isDate(text)) throw new NotFoundError("the address has no real date. Choose a day under Days");
  return text;
}

/** @param {string} date */
const dayLink = (date) => ({ href: `#/day/${date}`, label: shortDayOf(date) });

/** @type {View} */
export async function dayView(root, [date = ""], signal) {
  checkedDate(date);
  await keepUpToDate(signal, async (run) => {
    const period = { time_from: date, time_to: date };
    const [memoryPages, commitmentPages] = await Promise.all([
      allPages("ListMemory", { ...period, limit: 50 }, run),
      allPages("ListCommitments", { ...period, state: "all" }, run),
    ]);
    const memories = memoryPages.flatMap((page) => page.memories).reverse();
    const commitments = commitmentPages.flatMap((page) => page.commitments);
    commitments.sort((a, b) => Date.parse(a.spoken_at) - Date.parse(b.spoken_at));
    const people = new Set(memories.flatMap((memory) => memory.participants));
    people.delete("Me");

    const company = people.size > 0 ? `, with ${new Intl.ListFormat("en-GB").format(people)}` : "";
    const overview = element("p", "soft", `${counted(memories.length, "conversation")}${company}`);
    const rows = commitments.map((commitment) => commitmentRow(signal, commitment));
    const week = { href: `#/week/${date}`, label: "The week" };
    updateChildren(root, [
      element("div", "stack tight", element("h1", "", dayInWords(date)), overview),
      neighbours(dayLink(dateAfter(date, -1)), week, dayLink(dateAfter(date, 1))),
      timeline(date, memories),
      section("Promises", rows, "None was heard."),
      keyed(
        "conversations",
        element(
          "section",
          "stack",
          element("h2", "", "Conversations"),
          ...memories.map((memory) => card(memory, { date })),
        ),
      ),
    ]);
  });
}
