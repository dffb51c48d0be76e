// The row that stands for a commitment in a list. The page calls it a promise.

import { changeDate, setState } from "./actions/commitment.js";
import { addressOf, addressOfPerson } from "./cards.js";
import { button, element, notify } from "./dom.js";
import { keyed } from "./redraw.js";
import { shortDayOf } from "./time.js";

const STATE_LABELS = { open: "Open", done: "Done", cancelled: "Cancelled", dismissed: "Not a promise" };

/** @param {string} name */
const personLink = (name) => element("a", { href: addressOfPerson(name) }, name);

/**
 * @param {string} label
 * @param {Citation} citation
 */
function citationLink(label, { memory_id, line }) {
  const text = `${label}, inferred from ${shortDayOf(line.started_at)}`;
  return element("a", { href: addressOf(memory_id, line.n), title: line.text }, text);
}

/** @param {Commitment} commitment */
function factsOf(commitment) {
  const { memory_id, line, spoken_at, by, person, to, due, overdue, state, origin } = commitment;
  const maker = by === "me" ? "Me" : person ? personLink(person) : by ? "Someone else" : "Unknown speaker";
  /** @type {import("./dom.js").Child[][]} */
  const facts = [to ? [maker, " to ", to === "Me" ? "me" : personLink(to)] : [maker]];
  if (due && overdue) facts.push([element("strong", "problem", `overdue since ${shortDayOf(due)}`)]);
  else if (due) facts.push([`due ${shortDayOf(due)}`]);
  if (origin === "user") facts.push([`added ${shortDayOf(spoken_at)}`]);
  else facts.push([element("a", { href: addressOf(memory_id, line) }, `said ${shortDayOf(spoken_at)}`)]);
  if (commitment.moved_in) facts.push([citationLink("Moved", commitment.moved_in)]);
  if (commitment.settled_in) facts.push([citationLink(STATE_LABELS[state], commitment.settled_in)]);
  else if (state !== "open") facts.push([STATE_LABELS[state]]);
  return element("p", "soft", ...facts.flatMap((fact, index) => (index > 0 ? [" · ", ...fact] : fact)));
}

/**
 * @param {AbortSignal} view
 * @param {Commitment} commitment
 * @param {() => void} [onChange] It is called before the user changes this commitment.
 */
export function commitmentRow(view, commitment, onChange) {
  const { id, text, task, request, state } = commitment;
  /** @param {Commitment["state"]} newState */
  const change = (newState) => {
    onChange?.();
    return setState(commitment, newState);
  };
  const box = element("input", {
    type: "checkbox",
    defaultChecked: state === "done",
    ariaLabel: task ?? text,
  });
  // A control that looks the same is not drawn again, so what its action knows must be a part of how it looks.
  box.dataset.state = state;
  box.addEventListener("change", async () => {
    await change(box.checked ? "done" : "open").catch(notify);
    box.checked = box.defaultChecked;
  });
  const isInferred = task !== undefined && commitment.origin !== "user";
  const words = element(
    "div",
    "stack none",
    request && !isInferred ? element("p", "soft", request.text) : null,
    element("p", "task", task ?? text, isInferred ? element("small", "", "inferred") : null),
    isInferred ? element("p", "soft", `“${text}”`) : null,
    factsOf(commitment),
  );
  const actions = element(
    "div",
    "row quiet",
    state === "open" ? button("Date", () => changeDate(view, commitment)) : null,
    state === "open" ? button("Cancel", () => change("cancelled")) : button("Reopen", () => change("open")),
    state === "open" ? button("Not a promise", () => change("dismissed")) : null,
  );
  actions.dataset.known = `${state} ${commitment.due} ${task ?? text}`;
  return keyed(`promise ${id}`, element("div", `promise ${state}`, box, words, actions));
}
