// A memory among others.

import { counted, element } from "./dom.js";
import { dayInWords, minute } from "./time.js";

/** @param {Memory} memory @param {number} [line] */
export function addressOf(memory, line) {
  return `#/memory/${encodeURIComponent(memory.id)}${line ? `/${line}` : ""}`;
}

/** @param {Memory} memory */
export function titleOf(memory) {
  return memory.title ?? "Still recording";
}

/** @param {Memory} memory @param {boolean} withDay */
export function facts(memory, withDay) {
  const time = [...new Set([memory.started_at, memory.ended_at].map(minute))].join("–");
  const all = [
    withDay && dayInWords(memory.started_at),
    time,
    counted(memory.total, "line"),
    memory.participants.join(", "),
    memory.place,
  ];
  return element("p", "soft", all.filter(Boolean).join(" · "));
}

/** Only a shared memory has this, whatever a title may claim. @param {Memory} memory */
export function sharedBadge(memory) {
  return memory.shared_by !== null && element("span", "badge", `Shared by ${memory.shared_by}`);
}

/** With `rows`, it shows those in place of the summary. @param {Memory} memory @param {boolean} withDay @param {Node[]} rows */
export function card(memory, withDay, rows = []) {
  return element(
    "article",
    `card memory stack tight${memory.shared_by === null ? "" : " shared"}`,
    sharedBadge(memory),
    element("h3", "", element("a", { href: addressOf(memory) }, titleOf(memory))),
    facts(memory, withDay),
    ...(rows.length > 0 ? rows : [element("p", "summary", memory.summary)]),
  );
}
