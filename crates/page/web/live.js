// Whether Earmark is listening, in the header of every view.

import { call } from "./api.js";
import { setText } from "./dom.js";

const POLL_MS = 2000;

/** @type {Record<string, [words: string, tone: string]>} */
const STATES = {
  recording: ["Listening", "on"],
  starting: ["Starting", "off"],
  paused: ["Paused", "off"],
  off: ["Not listening", "off"],
  silent: ["Microphone is silent", "lost"],
  unavailable: ["Not listening", "lost"],
  gone: ["Not connected", "lost"],
};

/** Shows a capture state, and returns its words. @param {string} capture */
export function showState(capture) {
  const [words, tone] = STATES[capture] ?? [capture, "off"];
  const badge = document.getElementById("state");
  if (badge) setText(badge, words);
  badge?.setAttribute("data-tone", tone);
  return words;
}

/** @param {number} length @returns {Promise<void>} */
export const sleep = (length) => new Promise((resolve) => setTimeout(resolve, length));

/** Tells its listeners each status, as a CustomEvent. */
export const statuses = new EventTarget();

/** It polls, since watching would have the daemon draft words that nobody sees. */
export async function followState() {
  for (; ; await sleep(POLL_MS)) {
    if (document.hidden) continue;
    const status = await call("GetStatus").catch(() => null);
    showState(status?.capture ?? "gone");
    if (status) statuses.dispatchEvent(new CustomEvent("status", { detail: status }));
  }
}
