// The dialogs for a person, and for a voice that has no name yet.

import { call } from "../api.js";
import { openDialog } from "../dialog.js";
import { element } from "../dom.js";
import { checkbox, textField } from "../fields.js";
import { followKey } from "../focus.js";
import { refreshNow } from "../live.js";
import { counted, isMark } from "../text.js";
import { offerUndo, offerUndoOfLatestStep } from "./undo.js";

/** @param {string} name */
const folded = (name) => name.normalize("NFKD").replace(/\p{M}/gu, "").trim().toLowerCase();

/** @param {string} name */
export const personKey = (name) => `person ${folded(name)}`;

/**
 * @param {AbortSignal} view
 * @param {UnnamedVoice} voice
 * @param {string} name
 */
export function nameVoice(view, { id, memories }, name) {
  const outcome = `Its lines in ${counted(memories, "conversation")} are marked so, and new ones will be.`;
  return openDialog(view, {
    title: isMark(name) ? "Is this your own voice?" : `Is this ${name}?`,
    risk: "wide",
    content: [element("p", "", outcome)],
    submitLabel: "Yes",
    submit: async () => {
      const reply = await call("NameVoice", { voice: id, name });
      followKey(`voice ${id}`, personKey(reply.name));
      await offerUndoOfLatestStep(`Named ${counted(reply.lines_named, "line")} ${reply.name}.`);
    },
  });
}

/**
 * @param {AbortSignal} view
 * @param {string} name
 */
export async function renamePerson(view, name) {
  const { people } = await call("ListPeople", {}, view);
  const newName = textField("Name", { value: name, required: true, maxLength: 100 });
  const merge = checkbox("Someone has that name already. Make the two one person");
  const askIfTaken = () => {
    const wanted = folded(newName.input.value);
    merge.input.required = wanted !== folded(name) && people.some((other) => folded(other.name) === wanted);
    merge.node.hidden = !merge.input.required;
  };
  newName.input.addEventListener("input", askIfTaken);
  askIfTaken();
  return openDialog(view, {
    title: `Rename ${name}`,
    risk: "none",
    content: [newName.node, merge.node],
    submitLabel: "Save",
    submit: async () => {
      const new_name = newName.input.value.trim();
      if (new_name === name) return;
      await call("RenamePerson", { name, new_name });
      followKey(personKey(name), personKey(new_name));
      await offerUndoOfLatestStep(`Renamed ${name} to ${new_name}.`);
    },
  });
}

/**
 * @param {AbortSignal} view
 * @param {string} name
 */
export function removePerson(view, name) {
  const outcome = "Their voice is deleted, and their name is taken off all lines. Their words stay.";
  return openDialog(view, {
    title: `Remove ${name}?`,
    risk: "destructive",
    content: [element("p", "", `${outcome} It cannot be undone.`)],
    submitLabel: "Remove",
    submit: () => call("RemovePerson", { name }),
  });
}

/**
 * @param {AbortSignal} view
 * @param {string} name
 */
export function addOtherName(view, name) {
  const other = textField("Another name, such as Dad", { required: true, maxLength: 100 });
  return openDialog(view, {
    title: `What else is ${name} called?`,
    risk: "none",
    content: [other.node, element("p", "soft", "A search for either name then finds both.")],
    submitLabel: "Add",
    submit: async () => {
      const request = { name, other_name: other.input.value };
      await call("SetOtherName", request);
      offerUndo("Added the name.", () => call("SetOtherName", { ...request, remove: true }));
    },
  });
}

/**
 * Both directions ask first: one loses speech for good, and the other records someone who may have said no.
 * @param {AbortSignal} view
 * @param {string} name
 * @param {boolean} isIgnored
 */
export function setIgnored(view, name, isIgnored) {
  const outcomes = isIgnored
    ? [
        "From now on, speech that may be in their voice is left out. So are some short replies of other people.",
        "This is not a guarantee: a short word, or speech over another voice, may get through. Their past lines stay.",
      ]
    : ["Their speech is stored again from now on. What was left out does not come back."];
  return openDialog(view, {
    title: isIgnored ? `Never record ${name}?` : `Record ${name} again?`,
    risk: "wide",
    content: outcomes.map((text) => element("p", "", text)),
    submitLabel: isIgnored ? "Never record" : "Record again",
    submit: async () => {
      await call("IgnorePerson", { name, stop: !isIgnored });
      const message = isIgnored ? `${name} is left out from now on.` : `${name} is recorded again.`;
      offerUndo(message, () => call("IgnorePerson", { name, stop: isIgnored }));
    },
  });
}

/**
 * @param {string} name
 * @param {string} other_name
 */
export async function removeOtherName(name, other_name) {
  await call("SetOtherName", { name, other_name, remove: true });
  offerUndo("Removed the name.", () => call("SetOtherName", { name, other_name }));
  await refreshNow();
}
