// A button that records the user, with a level meter.

import { element, levelMeter, sentence, setChildren, setText } from "./dom.js";
import { closeMicrophone, openMicrophone, record } from "./microphone.js";
import { whileMuted } from "./muting.js";

/**
 * While it records, pressing it again stops early.
 * @param {object} options
 * @param {string} options.label
 * @param {number} options.seconds
 * @param {AbortSignal} options.signal
 * @param {() => Promise<void>} options.checkFirst It fails if a take would be of no use.
 * @param {(audio: ArrayBuffer) => Promise<import("./dom.js").Child[]>} options.useAudio It gives what the user is told.
 */
export function recorder({ label, seconds, signal, checkFirst, useAudio }) {
  const meter = levelMeter();
  const progress = element("span", "soft");
  const outcome = element("div", { role: "status" });
  const recordButton = element("button", { type: "button", className: "primary" }, label);
  let currentTake = /** @type {AbortController | null} */ (null);
  /** @type {(levelDb: number, secondsLeft: number) => void} */
  const showProgress = (levelDb, secondsLeft) => {
    meter.setLevel(levelDb);
    setText(progress, `Recording, ${secondsLeft} s left`);
    // Until the first second has passed, a press is the second half of a double click.
    if (secondsLeft < seconds) {
      setText(recordButton, "Done");
      recordButton.ariaDisabled = null;
    }
  };

  /** @param {AbortSignal} stop */
  async function recordTake(stop) {
    await checkFirst();
    setText(progress, "Waiting for the browser to allow the microphone…");
    const stream = await openMicrophone();
    try {
      setText(progress, "Muting Earmark…");
      return await whileMuted(stop, (stopOrLoss) => record(stream, seconds, stopOrLoss, showProgress));
    } finally {
      closeMicrophone(stream);
      meter.setLevel(null);
    }
  }

  recordButton.addEventListener("click", async () => {
    if (recordButton.ariaDisabled) return;
    recordButton.ariaDisabled = "true";
    if (currentTake) {
      currentTake.abort();
      return;
    }
    currentTake = new AbortController();
    setChildren(outcome);
    try {
      const audio = await recordTake(AbortSignal.any([currentTake.signal, signal]));
      recordButton.ariaDisabled = "true";
      setText(progress, "Listening to it…");
      if (!signal.aborted) setChildren(outcome, element("div", "stack", ...(await useAudio(audio))));
    } catch (error) {
      setChildren(outcome, element("p", "problem", ...sentence(error)));
    }
    currentTake = null;
    recordButton.ariaDisabled = null;
    setText(recordButton, label);
    setText(progress, "");
  });
  return element("div", "stack", element("div", "row", recordButton, progress), meter.node, outcome);
}
