// One day's note: who was there, what was promised, and what was talked about.

import { allPages, NotFoundError } from "../api.js";
import { addressOf, card } from "../cards.js";
import { element } from "../dom.js";
import { keepUpToDate } from "../live.js";
import { keyed, updateChildren } from "../redraw.js";
import { counted } from "../text.js";
import { dateAfter, dayInWords, hourAndMinuteOf, isDate, shortDayOf } from "../time.js";
import { timeline } from "../timeline.js";

/** @param {Commitment} commitment */
function commitmentRow({ memory_id, line, text, spoken_at, by, person, to, due, request }) {
  const facts = [by === "me" ? "Me" : (person ?? (by ? "Someone else" : "Unknown speaker"))];
  if (to) facts.push(`to ${to === "Me" ? "me" : to}`);
  if (due) facts.push(`due ${shortDayOf(due)}`);
  return element(
    "a",
    { className: "match", href: addressOf(memory_id, line) },
    element("time", "", hourAndMinuteOf(spoken_at)),
    element(
      "span",
      "stack none",
      request ? element("span", "soft", request.text) : null,
      element("span", "", text),
      element("span", "soft", facts.join(" · ")),
    ),
  );
}

/** @param {string} text A part of the address, which the user may have typed. */
export function checkedDate(text) {
  if (!isDate(text)) throw new NotFoundError("the address has no real date. Choose a day under Days");
  return text;
}

/** @param {string} date */
function neighbours(date) {
  const [before, after] = [dateAfter(date, -1), dateAfter(date, 1)];
  return element(
    "div",
    "row spread",
    element("a", { href: `#/day/${before}`, rel: "prev" }, `← ${shortDayOf(before)}`),
    element("a", { href: `#/day/${after}`, rel: "next" }, `${shortDayOf(after)} →`),
  );
}

/** @type {View} */
export async function dayView(root, [date = ""], signal) {
  checkedDate(date);
  await keepUpToDate(signal, async (run) => {
    const period = { time_from: date, time_to: date };
    const [memoryPages, commitmentPages] = await Promise.all([
      allPages("ListMemory", { ...period, limit: 50 }, run),
      allPages("ListCommitments", period, run),
    ]);
    const memories = memoryPages.flatMap((page) => page.memories).reverse();
    const commitments = commitmentPages.flatMap((page) => page.commitments);
    commitments.sort((a, b) => Date.parse(a.spoken_at) - Date.parse(b.spoken_at));
    const people = new Set(memories.flatMap((memory) => memory.participants));
    people.delete("Me");

    const company = people.size > 0 ? `, with ${new Intl.ListFormat("en-GB").format(people)}` : "";
    const overview = element("p", "soft", `${counted(memories.length, "conversation")}${company}`);
    const rows =
      commitments.length > 0 ? commitments.map(commitmentRow) : [element("p", "soft", "None was heard.")];
    updateChildren(root, [
      element("div", "stack tight", element("h1", "", dayInWords(date)), overview),
      neighbours(date),
      timeline(date, memories),
      element("section", "card stack tight", element("h2", "", "Commitments"), ...rows),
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
