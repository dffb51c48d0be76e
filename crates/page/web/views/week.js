// One week: where the time went, what was decided and changed, and what is done or still owed.

import { allPages, call } from "../api.js";
import { addressOfPerson } from "../cards.js";
import { commitmentRow } from "../commitments.js";
import { element } from "../dom.js";
import { keepUpToDate } from "../live.js";
import { updateChildren } from "../redraw.js";
import { neighbours, section } from "../sections.js";
import { excerptBlock } from "../statements.js";
import { counted } from "../text.js";
import { dateAfter, minutesOn, shortDayOf, weekdayOf } from "../time.js";
import { checkedDate } from "./day.js";

const DAYS_IN_WEEK = 7;
const PEOPLE_IN_CHART = 8;

/** @param {number} minutes */
function lengthInWords(minutes) {
  const whole = Math.round(minutes);
  if (whole === 0) return minutes > 0 ? "< 1 min" : "none";
  return whole < 60 ? `${whole} min` : `${Math.floor(whole / 60)} h ${whole % 60} min`;
}

/**
 * Each bar has its figure beside it, so the chart can also be read without sight.
 * @param {string} title
 * @param {{label: string, href: string, minutes: number}[]} items
 */
function barChart(title, items) {
  if (items.length === 0) return null;
  const longest = Math.max(1, ...items.map(({ minutes }) => minutes));
  const rows = items.map(({ label, href, minutes }) => {
    const bar = element("span", "length");
    bar.style.setProperty("--length", String(minutes / longest));
    return element(
      "li",
      "",
      element("a", { href }, label),
      bar,
      element("span", "soft", lengthInWords(minutes)),
    );
  });
  return element("div", "stack tight", element("h3", "soft", title), element("ul", "chart", ...rows));
}

/**
 * @param {Replies["GetWeekReview"]} week
 * @param {Memory[]} conversations
 */
function charts({ monday, minutes_by_person }, conversations) {
  if (conversations.length === 0) return null;
  const days = Array.from({ length: DAYS_IN_WEEK }, (_, index) => dateAfter(monday, index)).map((date) => ({
    label: weekdayOf(date),
    href: `#/day/${date}`,
    minutes: conversations.reduce((sum, each) => sum + minutesOn(date, each.started_at, each.ended_at), 0),
  }));
  const people = minutes_by_person
    .slice(0, PEOPLE_IN_CHART)
    .map(({ name, minutes }) => ({ label: name, href: addressOfPerson(name), minutes }));
  return element("div", "charts", barChart("By day", days), barChart("With whom", people));
}

/** @type {View} */
export async function weekView(root, [date = ""], signal) {
  if (date !== "") checkedDate(date);
  await keepUpToDate(signal, async (run) => {
    const week = await call("GetWeekReview", { date }, run);
    const [monday, sunday] = [week.monday, dateAfter(week.monday, DAYS_IN_WEEK - 1)];
    const pages = await allPages("ListMemory", { time_from: monday, time_to: sunday, limit: 50 }, run);
    const conversations = pages.flatMap((page) => page.memories).filter((memory) => !memory.media);
    const rows = (/** @type {Commitment[]} */ list) => list.map((each) => commitmentRow(signal, each));
    const blocks = (/** @type {Excerpt[]} */ list) => list.map((each) => excerptBlock(each));
    const overview = `${shortDayOf(monday)} to ${shortDayOf(sunday)} · ${counted(conversations.length, "conversation")}`;
    const allPromises = element("a", { href: "#/promises" }, "Promises");
    updateChildren(root, [
      element("div", "stack tight", element("h1", "", "The week"), element("p", "soft", overview)),
      neighbours({ href: `#/week/${dateAfter(monday, -DAYS_IN_WEEK)}`, label: "The week before" }, null, {
        href: `#/week/${dateAfter(monday, DAYS_IN_WEEK)}`,
        label: "The week after",
      }),
      section("Where the time went", [charts(week, conversations)], "Nothing was recorded."),
      section("Changed", blocks(week.changed)),
      section("Decided", blocks(week.decided)),
      section("Done", rows(week.done)),
      section("Overdue", rows(week.overdue)),
      section("Open", rows(week.open)),
      week.omitted > 0
        ? element(
            "p",
            "soft",
            `${counted(week.omitted, "more item")} did not fit. See Days and `,
            allPromises,
            ".",
          )
        : null,
    ]);
  });
}
