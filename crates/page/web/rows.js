// The rows of a transcript. transcript.js gives their buttons their actions.

import { addressOf } from "./cards.js";
import { element } from "./dom.js";
import { keyed } from "./redraw.js";
import { timeOfDayOf } from "./time.js";

const TEXT_ORIGINS = {
  user: { label: "corrected", title: "You corrected these words" },
  refined: { label: "refined", title: "A second pass heard these words again" },
};

/**
 * A line's text, with the words that a search matched highlighted.
 * @param {Line} line
 */
function highlightedText({ text, matches }) {
  if (matches.length === 0) return [text];
  // The matches count code points, but a string's indexes count UTF-16 units.
  const codePoints = [...text];
  const parts = [];
  let position = 0;
  for (const { start, end } of matches) {
    parts.push(codePoints.slice(position, start).join(""));
    parts.push(element("mark", "", codePoints.slice(start, end).join("")));
    position = end;
  }
  parts.push(codePoints.slice(position).join(""));
  return parts;
}

/**
 * @param {{shared_by: string | null}} memory
 * @param {Line} line
 */
function markOf(memory, line) {
  if (line.speaker === "me") return { label: "Me", className: "own" };
  if (line.speaker === "sharer") return { label: memory.shared_by ?? "", className: "own" };
  if (line.speaker === "others") return { label: line.person ?? "Others", className: "others" };
  return { label: line.person ?? "Unknown", className: "unknown" };
}

/**
 * A line outside its transcript, which leads there.
 * @param {{id: string, shared_by: string | null}} memory
 * @param {Line} line
 */
export function lineLink(memory, line) {
  const mark = markOf(memory, line);
  const speaker = element("strong", `speaker ${mark.className}`, `${mark.label} `);
  return element(
    "a",
    { className: "match", href: addressOf(memory.id, line.n) },
    element("time", "", timeOfDayOf(line.started_at)),
    element("span", "", speaker, ...highlightedText(line)),
  );
}

/**
 * The arrow keys reach these buttons, and the Tab key passes over them.
 * @param {string} className
 * @param {string} title
 * @param {import("./dom.js").Child} content
 */
const rowButton = (className, title, content) =>
  element("button", { className, title, type: "button", tabIndex: -1 }, content);

/**
 * @param {Memory} memory
 * @param {Line} line
 * @param {{canPlay: boolean, canChange: boolean, canPick: boolean, editor: Element | null, notes: (Element | null)[]}} options
 */
export function lineRow(memory, line, { canPlay, canChange, canPick, editor, notes }) {
  const { label, className } = markOf(memory, line);
  const time = element("time", { title: `Line ${line.n}` }, timeOfDayOf(line.started_at));
  const origin = line.text_origin ? TEXT_ORIGINS[line.text_origin] : null;
  const words = element(
    "span",
    "words",
    ...highlightedText(line),
    origin ? element("small", { title: origin.title }, origin.label) : null,
  );
  const more = Object.assign(rowButton("more", "Split here, or forget this line", "⋯"), {
    ariaLabel: "More",
  });
  const pick = element("input", { className: "pick", type: "checkbox", tabIndex: -1, ariaLabel: line.text });
  const row = element(
    "li",
    `line ${className}${canPlay ? " playable" : ""}`,
    canPlay ? rowButton("play", "Play from here", time) : time,
    canChange
      ? rowButton("who", `${label}. Press to correct it`, label)
      : element("span", { className: "who", tabIndex: -1, title: label }, label),
    editor ?? words,
    canChange ? element("span", "tools", rowButton("edit", "Edit the words", "Edit"), more) : null,
    canPick ? pick : null,
    ...notes,
  );
  row.dataset.line = String(line.n);
  return keyed(`line ${line.n}`, row);
}

/** @param {UnclearSpeech} speech */
export function unclearRow({ started_at, ended_at, left_out }) {
  const seconds = Math.max(1, Math.round((Date.parse(ended_at) - Date.parse(started_at)) / 1000));
  const reason = left_out ? "left out" : "not understood";
  return element("li", "unclear soft", `${timeOfDayOf(started_at)} · ${seconds} s of speech ${reason}`);
}

/** @param {Pending} pending */
export function pendingRow(pending) {
  return element(
    "li",
    "line pending",
    element("time", "", timeOfDayOf(pending.started_at)),
    element("span", "who", "pending"),
    element("span", "words", pending.text),
  );
}
