// The user's word on a commitment.

import { call } from "../api.js";
import { openDialog } from "../dialog.js";
import { element } from "../dom.js";
import { dateField, textField } from "../fields.js";
import { refreshNow } from "../live.js";
import { offerUndo } from "./undo.js";

const STATES = {
  open: { action: "reopen", outcome: "Reopened the promise." },
  done: { action: "done", outcome: "Ticked the promise off." },
  cancelled: { action: "cancel", outcome: "Cancelled the promise." },
  dismissed: { action: "dismiss", outcome: "Took that off the list." },
};

/**
 * @param {Commitment} commitment
 * @param {Commitment["state"]} newState
 */
export async function setState({ id, state }, newState) {
  await call("EditCommitment", { id, action: STATES[newState].action });
  offerUndo(STATES[newState].outcome, () => call("EditCommitment", { id, action: STATES[state].action }));
  await refreshNow();
}

/**
 * @param {AbortSignal} view
 * @param {Commitment} commitment
 */
export function changeDate(view, { id, due = "", task, text }) {
  const date = dateField("Due", due);
  date.input.autofocus = true;
  const setDate = (/** @type {string} */ day) =>
    call("EditCommitment", { id, action: "due", due: day || "none" });
  return openDialog(view, {
    title: "Change the date",
    risk: "none",
    content: [
      element("blockquote", "", task ?? text),
      date.node,
      element("p", "soft", "Clear it if there is no date."),
    ],
    submitLabel: "Save",
    submit: async () => {
      if (date.input.value === due) return;
      await setDate(date.input.value);
      offerUndo("Changed the date.", () => setDate(due));
    },
  });
}

/** @param {AbortSignal} view */
export function addCommitment(view) {
  const text = textField("What you will do", { required: true });
  const to = textField("For whom, if anyone", { maxLength: 100 });
  const date = dateField("Due", "");
  return openDialog(view, {
    title: "Add a promise",
    risk: "none",
    content: [text.node, to.node, date.node],
    submitLabel: "Add",
    submit: async () => {
      const request = { action: "add", text: text.input.value, to: to.input.value, due: date.input.value };
      const { commitment } = await call("EditCommitment", request);
      offerUndo("Added the promise.", () => call("EditCommitment", { id: commitment.id, action: "dismiss" }));
    },
  });
}
