// Enrolling a take: it asks first, says whom it enrolled, and can be undone.

import { call, enroll } from "../api.js";
import { openDialog } from "../dialog.js";
import { button, element, sentence, setChildren } from "../dom.js";
import { refreshNow } from "../live.js";
import { counted } from "../text.js";

/** @param {string} name It is empty, or "Me", for the user. */
export const voiceOf = (name) => (name === "" || name === "Me" ? "your voice" : `${name}’s voice`);

/**
 * @param {string} name
 * @param {ArrayBuffer} audio
 */
async function warningsFor(name, audio) {
  const [{ resembles }, { profiles }] = await Promise.all([call("CheckVoice", audio), call("ListProfiles")]);
  const isOwn = (/** @type {string | null} */ other) =>
    (other ?? "Me").toLowerCase() === (name || "Me").toLowerCase();
  const warnings = resembles
    .filter((other) => !isOwn(other))
    .map(
      (other) => `This sounds like ${voiceOf(other)}. If you save it, lines that fit both lose their marks.`,
    );
  if (profiles.some((profile) => isOwn(profile.name)) && !resembles.some(isOwn)) {
    warnings.push(
      `This does not sound like ${voiceOf(name)} as it was enrolled before. If you save it, both count.`,
    );
  }
  return warnings;
}

/**
 * A person's enrolments, oldest first.
 * @param {string} name
 */
async function enrolmentsOf(name) {
  const { profiles } = await call("ListProfiles");
  return profiles.find((each) => (each.name ?? "").toLowerCase() === name.toLowerCase())?.history ?? [];
}

/**
 * @param {AbortSignal} view
 * @param {string} name
 * @param {Replies["Enroll"]} reply
 */
async function outcome(view, name, { speech_seconds, lines_remarked, enrolments, advice }) {
  const take = (await enrolmentsOf(name).catch(() => []))[enrolments - 1];
  const messages = [`Enrolled ${voiceOf(name)} from ${Math.round(speech_seconds)} s of speech`, ...advice];
  if (lines_remarked > 0) messages.push(`${counted(lines_remarked, "past line")} marked anew`);
  const node = element(
    "div",
    "stack tight",
    ...messages.map((message) => element("p", "", ...sentence(message))),
  );
  /** Removing an enrolment renumbers the later ones, so this take is found by its time and its length. */
  const currentNumber = async () => {
    const same = (await enrolmentsOf(name)).find(
      (each) => each.enrolled_at === take?.enrolled_at && each.speech_seconds === take?.speech_seconds,
    );
    if (!same) throw new Error("that take is no longer there");
    return same.number;
  };
  /** @param {string} message */
  const finish = (message) => {
    node.closest("section")?.querySelector("button")?.focus();
    setChildren(node, message);
  };
  const undo = async () => {
    await call("RemoveProfile", { name, enrolment: await currentNumber() });
    await refreshNow();
    finish("That take has been removed.");
  };
  const removeEarlier = async () => {
    const wasDone = await openDialog(view, {
      title: `Keep only this take of ${voiceOf(name)}?`,
      content: [
        element(
          "p",
          "",
          `This removes ${counted(enrolments - 1, "earlier enrolment")}. It cannot be undone.`,
        ),
      ],
      submitLabel: "Remove",
      risk: "destructive",
      submit: async () => {
        for (let enrolment = (await currentNumber()) - 1; enrolment > 0; enrolment -= 1) {
          await call("RemoveProfile", { name, enrolment });
        }
      },
    });
    if (wasDone) finish(`Only this take of ${voiceOf(name)} is kept.`);
  };
  node.append(
    element(
      "div",
      "row",
      button("Undo", undo),
      enrolments > 1 ? button("Keep only this take", removeEarlier) : null,
    ),
  );
  return node;
}

/**
 * Resolves to what the user is told, or to null if they have cancelled.
 * @param {AbortSignal} view
 * @param {string} name It is empty for the user's own voice.
 * @param {ArrayBuffer} audio
 */
export async function confirmAndEnrol(view, name, audio) {
  const warnings = await warningsFor(name, audio);
  let saving = /** @type {Promise<HTMLElement> | null} */ (null);
  await openDialog(view, {
    title: `Save this as ${voiceOf(name)}?`,
    content: [
      ...warnings.map((warning) => element("p", "problem", warning)),
      element("p", "", `Past and new lines in this voice will read ${name || "Me"}.`),
    ],
    submitLabel: warnings.length > 0 ? "Save anyway" : "Save",
    risk: "wide",
    submit: () => {
      saving = enroll(audio, name).then((reply) => outcome(view, name, reply));
      return saving;
    },
  });
  // The user may have closed the dialog while the take was being saved.
  return saving;
}
