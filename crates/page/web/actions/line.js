// The dialogs for one line: who said it, and what else can be done there.

import { call } from "../api.js";
import { addressOf } from "../cards.js";
import { openDialog } from "../dialog.js";
import { button, element } from "../dom.js";
import { checkbox, radioGroup, textField } from "../fields.js";
import { forget } from "./forget.js";
import { offerUndoOfLatestStep } from "./undo.js";

const MARK_ORIGINS = { voice: "marked by voice", user: "corrected by you", import: "marked by its import" };

/**
 * @param {AbortSignal} view
 * @param {Memory} memory
 * @param {Line} line
 */
export function correctSpeaker(view, memory, line) {
  const speaker = radioGroup("Speaker", line.speaker ?? (line.person === null ? "unknown" : "others"), [
    { value: "me", label: "Me" },
    { value: "others", label: "Someone else" },
    { value: "unknown", label: "Unknown" },
  ]);
  const name = textField("Their name, if you know it", { value: line.person ?? "", maxLength: 100 });
  const teach = checkbox("Learn this voice");
  const showFields = () => {
    name.node.hidden = speaker.value() !== "others";
    teach.node.hidden = speaker.value() === "unknown";
  };
  speaker.node.addEventListener("change", showFields);
  showFields();
  const origin = line.mark_origin ? MARK_ORIGINS[line.mark_origin] : "not marked";
  return openDialog(view, {
    title: "Who said this?",
    risk: "none",
    content: [
      element("blockquote", "", line.text),
      element("p", "soft", `This line is ${origin}.`),
      speaker.node,
      name.node,
      teach.node,
    ],
    submitLabel: "Save",
    submit: async () => {
      await call("MarkLine", {
        memory_id: memory.id,
        line: line.n,
        speaker: speaker.value(),
        name: name.node.hidden ? "" : name.input.value,
        teach: !teach.node.hidden && teach.input.checked,
      });
      await offerUndoOfLatestStep(`Changed who said line ${line.n}.`);
    },
  });
}

/**
 * @param {AbortSignal} view
 * @param {Memory} memory
 * @param {Line} line
 */
async function split(view, memory, line) {
  let address = "";
  const wasSplit = await openDialog(view, {
    title: "Split here?",
    risk: "wide",
    content: [
      element("blockquote", "", line.text),
      element("p", "", "This line and those after it become a conversation of their own."),
    ],
    submitLabel: "Split",
    submit: async () => {
      address = addressOf((await call("SplitMemory", { memory_id: memory.id, line: line.n })).second.id);
      await offerUndoOfLatestStep(`Split the conversation at line ${line.n}.`, () => {
        if (location.hash === address) location.replace(addressOf(memory.id, line.n));
      });
    },
  });
  if (wasSplit && !view.aborted) location.hash = address;
}

/**
 * @param {AbortSignal} view
 * @param {Statement} statement
 */
export function rejectStatement(view, { id, text }) {
  const outcome = "Its lines stay, and what it has replaced stands again. It cannot be undone.";
  return openDialog(view, {
    title: "Reject this statement?",
    risk: "destructive",
    content: [element("blockquote", "", text), element("p", "", outcome)],
    submitLabel: "Reject",
    submit: () => call("RejectStatement", { statement_id: id }),
  });
}

/**
 * Offers the changes that are too rare to have a button on every row.
 * @param {AbortSignal} view
 * @param {Memory} memory
 * @param {Line} line
 */
export async function moreForLine(view, memory, line) {
  const choices = element("div", "row");
  let chosen = /** @type {(() => Promise<unknown>) | null} */ (null);
  /** @type {(label: string, action: () => Promise<unknown>, className?: string) => void} */
  const offer = (label, action, className) => {
    const choose = () => {
      chosen = action;
      choices.closest("dialog")?.close();
    };
    choices.append(button(label, choose, className));
  };
  if (memory.status === "finished") offer("Split here", () => split(view, memory, line));
  const request = { memory_id: memory.id, line_start: line.n, line_end: line.n };
  offer("Forget this line", () => forget(view, request, line.text), "danger");
  await openDialog(view, {
    title: `Line ${line.n}`,
    risk: "none",
    content: [element("blockquote", "", line.text), choices],
  });
  await chosen?.();
}
