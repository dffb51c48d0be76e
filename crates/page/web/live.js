// Follows the daemon's status: whether it listens, whether it answers, and whether anything stored has changed.

import { call, NO_DAEMON, UnauthorizedError } from "./api.js";
import { element, notify, sentence, setText } from "./dom.js";
import { updateChildren } from "./redraw.js";

const POLL_INTERVAL_MS = 2000;
const POLL_TIMEOUT_MS = 5000;
/** Talk changes the store every few seconds. So a view rests this many times as long as its last refresh took. */
const REST_FACTOR = 4;
/** The page's own state for a daemon that does not answer. The other states come from the daemon. */
export const DISCONNECTED = "disconnected";

/** @type {Record<string, {label: string, tone: string}>} */
const CAPTURE_STATES = {
  recording: { label: "Listening", tone: "on" },
  starting: { label: "Starting", tone: "off" },
  paused: { label: "Paused", tone: "off" },
  muted: { label: "Muted", tone: "off" },
  off: { label: "Not listening", tone: "off" },
  silent: { label: "Microphone is silent", tone: "lost" },
  unavailable: { label: "Not listening", tone: "lost" },
  [DISCONNECTED]: { label: "Not connected", tone: "lost" },
};

/**
 * Shows a capture state in the header, and returns its label.
 * @param {string} capture
 */
export function showCaptureState(capture) {
  const { label, tone } = CAPTURE_STATES[capture] ?? { label: capture, tone: "off" };
  const badge = document.getElementById("state");
  if (badge) {
    setText(badge, label);
    badge.dataset.tone = tone;
  }
  return label;
}

/**
 * @param {number} milliseconds
 * @returns {Promise<void>}
 */
export function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

const events = new EventTarget();
/** @type {Status | null} It is null while the daemon does not answer. */
let latestStatus = null;
/** @type {Set<() => Promise<void>>} */
const refreshers = new Set();
let reasonToPoll = AbortSignal.abort();

export const isConnected = () => latestStatus !== null;

export const currentStatus = async () => latestStatus ?? call("GetStatus");

/**
 * Calls `listener` after each poll, until `signal` aborts.
 * @param {AbortSignal} signal
 * @param {(status: Status | null) => void} listener
 */
export function onStatus(signal, listener) {
  events.addEventListener("status", () => listener(latestStatus), { signal });
}

/**
 * Runs `refresh` now, and again whenever any client has changed what is stored, until `signal` aborts.
 *
 * Each run gets a signal for its calls, which aborts when a newer run begins. So an old answer never replaces a newer
 * one. Only an error of the first run is passed on: a later one is tried again at the next poll.
 * @param {AbortSignal} signal
 * @param {(run: AbortSignal) => Promise<void>} refresh
 */
export async function keepUpToDate(signal, refresh) {
  signal.throwIfAborted();
  let isOutdated = false;
  let restUntil = 0;
  let currentRun = new AbortController();
  let latestOutcome = Promise.resolve();
  /** @param {AbortSignal} replaced */
  const attempt = async (replaced) => {
    const began = performance.now();
    isOutdated = false;
    restUntil = Number.POSITIVE_INFINITY;
    const [outcome] = await Promise.allSettled([refresh(AbortSignal.any([signal, replaced]))]);
    if (replaced.aborted) return latestOutcome;
    restUntil = performance.now() + REST_FACTOR * Math.min(performance.now() - began, POLL_INTERVAL_MS);
    if (outcome.status === "fulfilled") return;
    isOutdated = true;
    throw outcome.reason;
  };
  const run = () => {
    currentRun.abort();
    currentRun = new AbortController();
    latestOutcome = attempt(currentRun.signal);
    return latestOutcome;
  };
  const markOutdated = () => {
    isOutdated = true;
  };
  events.addEventListener("change", markOutdated, { signal });
  refreshers.add(run);
  signal.addEventListener("abort", () => refreshers.delete(run));
  await run().catch((error) => {
    refreshers.delete(run);
    throw error;
  });
  onStatus(signal, (status) => {
    if (status && isOutdated && performance.now() >= restUntil) run().catch(markOutdated);
  });
}

/** Brings the view up to date at once, after the user has changed or asked for something on this page. */
export async function refreshNow() {
  await Promise.all([...refreshers].map((refresh) => refresh())).catch(notify);
}

/**
 * A hidden tab does not poll, except from now until `signal` aborts.
 * @param {AbortSignal} signal
 */
export function pollWhileHidden(signal) {
  reasonToPoll = signal;
}

/** @param {unknown} problem It is null while all is well. */
function showConnection(problem) {
  const banner = document.getElementById("connection");
  const cause = problem instanceof UnauthorizedError ? problem : NO_DAEMON;
  const message = element("span", "", ...sentence(cause), " What you see may be out of date.");
  if (banner) updateChildren(banner, [problem === null ? null : message]);
}

async function poll() {
  const previous = latestStatus;
  try {
    latestStatus = await call("GetStatus", {}, AbortSignal.timeout(POLL_TIMEOUT_MS));
    showConnection(null);
    const footer = document.querySelector("footer");
    if (footer) setText(footer, `Times are in the zone ${latestStatus.timezone}.`);
    if (latestStatus.change_count !== previous?.change_count) events.dispatchEvent(new Event("change"));
  } catch (error) {
    latestStatus = null;
    showConnection(error);
  }
  showCaptureState(latestStatus?.capture ?? DISCONNECTED);
  events.dispatchEvent(new Event("status"));
}

/** This polls, because the Watch call would make the daemon draft pending words that nobody sees. */
export async function followStatus() {
  while (true) {
    if (!document.hidden || !reasonToPoll.aborted) await poll();
    // A tab that comes back must not show an old state, so it does not wait for its turn.
    const waiting = new AbortController();
    await new Promise((wake) => {
      setTimeout(wake, POLL_INTERVAL_MS);
      document.addEventListener("visibilitychange", wake, { signal: waiting.signal });
    });
    waiting.abort();
  }
}
