// The user's conversations day by day, and those that others shared.

import { call } from "../api.js";
import { addressOf, card, titleOf } from "../cards.js";
import { button, counted, element, fill } from "../dom.js";
import { date, dayInWords, shareOfDay } from "../time.js";

const PAGE = 50;

/** The cards below say the same, so this is for the eye and the mouse alone. @param {Memory[]} memories */
function timeline(memories) {
  const bar = (/** @type {Memory} */ memory) => {
    const node = element("a", { href: addressOf(memory), title: titleOf(memory), tabIndex: -1 });
    const from = shareOfDay(memory.started_at);
    const to = date(memory.ended_at) === date(memory.started_at) ? shareOfDay(memory.ended_at) : 1;
    node.style.setProperty("--from", String(from));
    node.style.setProperty("--length", String(to - from));
    return node;
  };
  const hours = ["00:00", "06:00", "12:00", "18:00"].map((hour) => element("span", "", hour));
  return element(
    "div",
    { ariaHidden: "true" },
    element("div", "day", ...memories.map(bar)),
    element("div", "hours", ...hours),
  );
}

/** @param {[string, Memory[]]} day Its memories are newest first. */
function section([day, memories]) {
  const head = element(
    "div",
    "row spread",
    element("h2", "", dayInWords(day)),
    element("span", "soft", counted(memories.length, "conversation")),
  );
  return element(
    "section",
    "stack",
    head,
    timeline(memories),
    ...memories.map((memory) => card(memory, false)),
  );
}

/** @type {View} */
export async function days(root, [until = ""], left) {
  const picker = element("input", { type: "date", value: until, required: true });
  const jump = element(
    "form",
    "row",
    element("label", "row soft", "Up to", picker),
    element("button", "", "Go"),
  );
  jump.addEventListener("submit", (event) => {
    event.preventDefault();
    location.hash = `#/days/${picker.value}`;
  });
  const [list, foot] = [element("div", "stack wide"), element("div", "row")];
  /** @type {Memory[]} */
  const memories = [];

  /** @param {object} request */
  const load = async (request) => {
    const page = await call("ListMemory", request, left);
    const known = memories.length;
    memories.push(...page.memories);
    const none = element(
      "p",
      "empty",
      until ? "Nothing was recorded up to that day." : "No conversations yet. They appear here as you talk.",
    );
    fill(
      list,
      ...[...Map.groupBy(memories, (memory) => date(memory.started_at))].map(section),
      memories.length === 0 && none,
    );
    fill(foot, page.next_cursor !== null && button("Show older", () => load({ cursor: page.next_cursor })));
    if (known > 0) list.querySelectorAll("article")[known]?.querySelector("a")?.focus();
  };
  const [{ sharers }] = await Promise.all([
    call("GetStatus", {}, left),
    load({ time_to: until, limit: PAGE }),
  ]);
  const title = element(
    "div",
    "",
    element("h1", "", "Days"),
    sharers.length > 0 && element("a", { href: "#/shared" }, "Shared with you"),
  );
  fill(root, element("div", "row spread", title, jump), list, foot);
}

/** @type {View} */
export async function shared(root, _, left) {
  /** @type {Memory[]} */
  const memories = [];
  for (const name of (await call("GetStatus", {}, left)).sharers) {
    for (let cursor = /** @type {string | null} */ (""); cursor !== null; ) {
      /** @type {Replies["QueryMemory"]} */
      const page = await call("QueryMemory", { whose: `sharer:${name}`, cursor, limit: PAGE }, left);
      memories.push(...page.entries.map((entry) => entry.memory));
      cursor = page.next_cursor;
    }
  }
  memories.sort((a, b) => Date.parse(b.started_at) - Date.parse(a.started_at));
  const none = memories.length === 0 && element("p", "empty", "Nobody has shared a memory with you.");
  fill(
    root,
    element("h1", "", "Shared with you"),
    element("div", "stack", ...memories.map((memory) => card(memory, true)), none),
  );
}
