// Rows of lines. A transcript is one stop for Tab, and the arrow keys move inside it.

import { element, notify, sentence } from "./dom.js";
import { second } from "./time.js";

/** @type {WeakMap<Element, Line>} */
const LINES = new WeakMap();

/** A line's words, with those that a search matched marked. @param {string} text @param {Line["matches"]} matches */
export function highlighted(text, matches) {
  if (matches.length === 0) return [text];
  const points = [...text];
  const slice = (/** @type {number} */ from, /** @type {number} */ to) => points.slice(from, to).join("");
  const parts = matches.flatMap(({ start, end }, index) => [
    slice(matches[index - 1]?.end ?? 0, start),
    element("mark", "", slice(start, end)),
  ]);
  return [...parts, slice(matches.at(-1)?.end ?? 0, points.length)];
}

/** @param {Memory} memory @param {Line} line */
export function row(memory, line) {
  const label = { me: "Me", others: "Others", sharer: memory.shared_by, none: "Unknown" }[
    line.speaker ?? "none"
  ];
  const kind = { me: "own", others: "others", sharer: "own", none: "unknown" }[line.speaker ?? "none"];
  const who =
    memory.shared_by === null
      ? element(
          "button",
          { className: "who", type: "button", tabIndex: -1, title: `Correct line ${line.n}` },
          label,
        )
      : element("span", { className: "who", tabIndex: -1, title: label ?? "" }, label);
  const words = element("span", "words", ...highlighted(line.text, line.matches));
  const node = element("li", `line ${kind}`, element("time", "", second(line.started_at)), who, words);
  node.dataset.line = String(line.n);
  LINES.set(node, line);
  return node;
}

/** @param {Pending} words */
export function pendingRow(words) {
  const time = element("time", "", second(words.started_at));
  return element(
    "li",
    "line pending",
    time,
    element("span", "who", "pending"),
    element("span", "words", words.text),
  );
}

/** @param {Element} transcript @param {number} number */
export function rowAt(transcript, number) {
  return transcript.querySelector(`[data-line="${number}"]`);
}

/** @param {Element | null | undefined} node */
export function focusRow(node) {
  const who = node?.querySelector(".who");
  if (who instanceof HTMLElement) who.focus();
}

/** Holds lists of rows. @param {(line: Line) => Promise<unknown>} correct Called when a mark is pressed. */
export function transcript(correct) {
  const label = "Transcript. The arrow keys move between lines.";
  const node = element("div", { role: "group", ariaLabel: label, tabIndex: 0 });
  node.addEventListener("click", ({ target }) => {
    const pressed =
      target instanceof HTMLButtonElement && target.parentElement && LINES.get(target.parentElement);
    if (pressed) correct(pressed).catch((error) => notify(sentence(error)));
  });
  node.addEventListener("keydown", (event) => {
    if (!["ArrowDown", "ArrowUp", "Home", "End"].includes(event.key)) return;
    const rows = [...node.querySelectorAll("[data-line]")];
    const at = rows.findIndex((each) => each.contains(document.activeElement));
    const next = {
      ArrowDown: at + 1,
      ArrowUp: at < 0 ? rows.length - 1 : at - 1,
      Home: 0,
      End: rows.length - 1,
    }[event.key];
    focusRow(rows[next ?? at]);
    event.preventDefault();
  });
  return node;
}
