// The card that stands for a memory in a list.

import { authorization } from "./access.js";
import { element } from "./dom.js";
import { keyed } from "./redraw.js";
import { counted } from "./text.js";
import { dateOf, dayInWords, hourAndMinuteOf, shortDayOf } from "./time.js";

/**
 * @param {string} memoryId
 * @param {number} [line] The line to scroll to.
 */
export function addressOf(memoryId, line) {
  const address = `#/memory/${encodeURIComponent(memoryId)}`;
  return line ? `${address}/${line}` : address;
}

/** @type {Map<string, string>} */
const namesByAddress = new Map();

/**
 * A name must stay out of the browser's history. So the address has a hash of it, which changes with the token.
 * @param {string} name
 */
export function addressOfPerson(name) {
  const [FNV_OFFSET, FNV_PRIME, BITS] = [0xcbf29ce484222325n, 0x100000001b3n, 64];
  let hash = FNV_OFFSET;
  for (const byte of new TextEncoder().encode(name + authorization().authorization)) {
    hash = BigInt.asUintN(BITS, (hash ^ BigInt(byte)) * FNV_PRIME);
  }
  const address = `#/person/${hash.toString(36)}`;
  namesByAddress.set(address, name);
  return address;
}

/** @param {string} address */
export const personAt = (address) => namesByAddress.get(address);

/** @param {{title: string | null}} memory */
export function titleOf(memory) {
  return memory.title ?? "Still recording";
}

/**
 * One row with the memory's time, length, people and place.
 * @param {Memory} memory
 * @param {string} [date] The day under which it stands. A time on any other day is given with its date.
 */
export function facts(memory, date) {
  const parts = date ? [] : [dayInWords(memory.started_at)];
  const [start, end] = [memory.started_at, memory.ended_at].map((time) => {
    const isOnThatDay = dateOf(time) === (date ?? dateOf(memory.started_at));
    return isOnThatDay ? hourAndMinuteOf(time) : `${shortDayOf(time)} ${hourAndMinuteOf(time)}`;
  });
  parts.push(start === end ? `${start}` : `${start}–${end}`, counted(memory.line_count, "line"));
  if (memory.participants.length > 0) parts.push(memory.participants.join(", "));
  if (memory.invited.length > 0) parts.push(`Invited: ${memory.invited.join(", ")}`);
  if (memory.place) parts.push(memory.place);
  return element("p", "soft", parts.join(" · "));
}

/**
 * A title can claim anything, so only a badge shows that a memory was shared.
 * @param {Memory} memory
 */
export function badges(memory) {
  return element(
    "div",
    "row",
    memory.shared_by === null ? null : element("span", "badge", `Shared by ${memory.shared_by}`),
    memory.media ? element("span", "badge", "Podcast or television") : null,
  );
}

/** @param {LaterMemory[]} later */
export function laterTalks(later) {
  if (later.length === 0) return null;
  const items = later.map((each) => {
    const link = element("a", { href: addressOf(each.memory_id, each.line) }, titleOf(each));
    return element("li", "", link, " ", element("span", "soft date", shortDayOf(each.started_at)));
  });
  return element(
    "div",
    "later",
    element("p", "soft", "Later talks on the same matters, as a reader has inferred"),
    element("ul", "", ...items),
  );
}

/**
 * @param {Memory} memory
 * @param {{date?: string, rows?: (Node | null)[]}} [options] Any `rows` are shown in place of the summary.
 */
export function card(memory, { date, rows = [] } = {}) {
  const body = rows.some((row) => row !== null) ? rows : [element("p", "summary", memory.summary)];
  const node = element(
    "article",
    "card memory stack tight",
    badges(memory),
    element("h3", "", element("a", { href: addressOf(memory.id) }, titleOf(memory))),
    facts(memory, date),
    ...body,
  );
  node.classList.toggle("shared", memory.shared_by !== null);
  return keyed(`memory ${memory.id}`, node);
}
