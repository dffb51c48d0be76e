// Follows the live transcript, with one Watch call for all of this browser's tabs.
//
// A browser has only six connections to the daemon, and a call that stays open takes one. So the tab that holds a lock
// makes the call, and passes the replies on. Drafting pending words costs battery, so a hidden tab takes no part.

import { isAddressTakenOver } from "./access.js";
import { BusyError, stream } from "./api.js";
import { sleep } from "./live.js";

const LOCK_AND_CHANNEL_NAME = "watch";
const RETRY_DELAY_MS = 1000;

/**
 * The first reply of a call has every line, and the later ones have only the changes.
 * @typedef {{reply: WatchReply, isFirst: boolean} | {reply: null, isBusy: boolean}} WatchEvent
 */

/**
 * @param {(event: WatchEvent) => void} publish
 * @param {AbortSignal} signal
 */
async function keepCalling(publish, signal) {
  while (!signal.aborted) {
    let isFirst = true;
    let isBusy = false;
    try {
      for await (const reply of stream("Watch", signal)) {
        publish({ reply, isFirst });
        isFirst = false;
      }
    } catch (error) {
      isBusy = error instanceof BusyError;
    }
    if (signal.aborted) return;
    publish({ reply: null, isBusy });
    await sleep(RETRY_DELAY_MS);
  }
}

/**
 * @param {(event: WatchEvent) => void} publish
 * @param {AbortSignal} signal
 */
async function takeTurns(publish, signal) {
  // A tab that joins needs every line, so it takes the lock from its holder and begins a new call.
  /** @type {LockOptions} */
  let options = { steal: true };
  while (!signal.aborted) {
    const turn = new AbortController();
    const lead = () => keepCalling(publish, AbortSignal.any([signal, turn.signal]));
    await navigator.locks.request(LOCK_AND_CHANNEL_NAME, options, lead).catch(() => null);
    turn.abort();
    options = { signal };
  }
}

/**
 * @param {(event: WatchEvent) => void} listener
 * @param {AbortSignal} signal
 */
export function watch(listener, signal) {
  if (signal.aborted) return;
  const channel = new BroadcastChannel(LOCK_AND_CHANNEL_NAME);
  channel.onmessage = ({ data }) => document.hidden || isAddressTakenOver() || listener(data);
  signal.addEventListener("abort", () => channel.close());
  /** @param {WatchEvent} event */
  const publish = (event) => {
    channel.postMessage(event);
    listener(event);
  };
  let whileVisible = new AbortController();
  const followVisibility = () => {
    whileVisible.abort();
    whileVisible = new AbortController();
    if (!document.hidden) takeTurns(publish, AbortSignal.any([signal, whileVisible.signal]));
  };
  document.addEventListener("visibilitychange", followVisibility, { signal });
  followVisibility();
}
