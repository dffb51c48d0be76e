// Keeps the daemon from storing, as new speech, what the page plays or records.

import { NO_DAEMON, stream } from "./api.js";

/**
 * Runs `work` while the daemon is muted. The mute lasts as long as its call, so it also ends when this tab is closed.
 * @template T
 * @param {AbortSignal} signal
 * @param {(stop: AbortSignal) => Promise<T>} work It must stop when `stop` aborts: the daemon may be listening again.
 */
export async function whileMuted(signal, work) {
  const thisCall = new AbortController();
  const stop = AbortSignal.any([signal, thisCall.signal]);
  const replies = stream("Mute", thisCall.signal);
  const readToEnd = async () => {
    while (!(await replies.next()).done);
  };
  try {
    await replies.next();
    readToEnd()
      .catch(() => null)
      .then(() => thisCall.abort());
    const [outcome] = await Promise.allSettled([work(stop)]);
    if (thisCall.signal.aborted) throw new Error(NO_DAEMON);
    if (outcome.status === "rejected") throw outcome.reason;
    return outcome.value;
  } finally {
    thisCall.abort();
  }
}
