// Forgetting, after a preview of all that goes.

import { call } from "../api.js";
import { titleOf } from "../cards.js";
import { openDialog } from "../dialog.js";
import { element, notify, sentence } from "../dom.js";
import { counted } from "../text.js";
import { dayInWords, hourAndMinuteOf } from "../time.js";

const LIST_FORMAT = new Intl.ListFormat("en-GB");

/** @param {Replies["Forget"]} reply */
function amountForgotten({ lines, notes, audio_seconds, queued_seconds }) {
  const parts = [counted(lines, "line")];
  if (notes > 0) parts.push(counted(notes, "note"));
  if (audio_seconds > 0) parts.push(`${Math.ceil(audio_seconds)} s of kept audio`);
  if (queued_seconds > 0) parts.push(`${Math.ceil(queued_seconds)} s of speech not yet recognised`);
  return LIST_FORMAT.format(parts);
}

/** @param {Replies["Forget"]} preview */
function describe(preview) {
  const memories = preview.memories.map((memory) => {
    const time = `${dayInWords(memory.started_at)}, ${hourAndMinuteOf(memory.started_at)}`;
    return element("li", "", element("strong", "", titleOf(memory)), element("span", "soft", ` ${time}`));
  });
  const consequences = [];
  if (preview.whole_memories > 0) {
    const subject = preview.whole_memories === 1 ? "a whole conversation goes" : "whole conversations go";
    consequences.push(`${subject}, with title, summary and commitments`);
  }
  consequences.push(...preview.warnings);
  return [
    element("p", "", `This removes ${amountForgotten(preview)} from this computer. It cannot be undone.`),
    element("ul", "", ...memories),
    element("div", "stack tight soft", ...consequences.map((text) => element("p", "", ...sentence(text)))),
  ];
}

/**
 * @param {Replies["Forget"]} preview
 * @param {HTMLInputElement} checkbox
 */
function offerNotes({ quoting_notes, quoting_note_count }, checkbox) {
  if (quoting_note_count === 0) return [];
  return [
    element("label", "", checkbox, ` Also forget the ${counted(quoting_note_count, "note")} quoting this`),
    element("ul", "", ...quoting_notes.map((note) => element("li", "soft", note.text))),
  ];
}

/**
 * Resolves to whether it was done.
 * @param {AbortSignal} view
 * @param {{memory_id?: string, line_start?: number, line_end?: number, last_seconds?: number, person?: string}} request
 * @param {string} [quote] The words of the one line that goes.
 */
export async function forget(view, request, quote) {
  const preview = await call("Forget", { ...request, dry_run: true }, view);
  const withNotes = element("input", "");
  withNotes.type = "checkbox";
  const confirm = async () => {
    const confirmed = { ...request, preview: preview.preview, with_notes: withNotes.checked };
    notify(`Forgot ${amountForgotten(await call("Forget", confirmed))}.`);
  };
  return openDialog(view, {
    title: request.person ? `Forget all that ${request.person} said?` : "Forget for good?",
    content: [
      quote ? element("blockquote", "", quote) : null,
      request.person
        ? element("p", "", "That is every line that has their name, or may be in their voice.")
        : null,
      ...describe(preview),
      ...offerNotes(preview, withNotes),
    ],
    submitLabel: "Forget",
    submit: confirm,
    risk: "destructive",
  });
}
