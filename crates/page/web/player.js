// Plays kept audio, one line after another.

import { post } from "./api.js";
import { keepUpToDate, pollWhileHidden } from "./live.js";
import { whileMuted } from "./muting.js";

const SAMPLE_RATE = 16_000;
const LARGEST_SAMPLE = 32768;

/** @typedef {{memory_id: string, n: number}} LineAddress */

let playing = new AbortController();

export const stopPlaying = () => playing.abort();

/**
 * The line's audio, or the error that came in its place.
 * @param {LineAddress} line
 * @param {AbortSignal} signal
 * @returns {Promise<Blob | Error>}
 */
function load({ memory_id, n }, signal) {
  return post("PlayAudio", { memory_id, line_ranges: [{ first: n, last: n }] }, signal).catch(
    (error) => error,
  );
}

/**
 * @param {AudioContext} context
 * @param {Blob} audio
 * @param {AbortSignal} signal
 */
async function playToEnd(context, audio, signal) {
  const samples = Float32Array.from(
    new Int16Array(await audio.arrayBuffer()),
    (sample) => sample / LARGEST_SAMPLE,
  );
  if (samples.length === 0 || signal.aborted) return;
  const buffer = new AudioBuffer({ length: samples.length, sampleRate: SAMPLE_RATE });
  buffer.copyToChannel(samples, 0);
  const source = new AudioBufferSourceNode(context, { buffer });
  source.connect(context.destination);
  source.start();
  await new Promise((finish) => {
    source.onended = finish;
    signal.onabort = finish;
  });
}

/**
 * Stops whatever is playing, and plays `lines`. It stops as soon as the line that is heard has been forgotten.
 * @param {LineAddress[]} lines
 * @param {AbortSignal} view
 * @param {(lineNumber: number) => void} [onLine] It is called as each line begins.
 */
export async function play(lines, view, onLine) {
  stopPlaying();
  const thisPlay = new AbortController();
  playing = thisPlay;
  const signal = AbortSignal.any([thisPlay.signal, view]);
  const context = new AudioContext({ sampleRate: SAMPLE_RATE });
  let heard = /** @type {LineAddress | null} */ (null);
  let next = /** @type {Promise<Blob | Error> | null} */ (null);

  /** @param {AbortSignal} run */
  const stopIfForgotten = async (run) => {
    // The line that was loaded in advance may be the one that has gone.
    next = null;
    if (heard && (await load(heard, run)) instanceof Error && !run.aborted) thisPlay.abort();
  };
  /** @param {AbortSignal} stop */
  const playAll = async (stop) => {
    for (const [index, line] of lines.entries()) {
      /** @type {Blob | Error} */
      const audio = await (next ?? load(line, stop));
      if (stop.aborted) return;
      // The next line loads while this one plays.
      const nextLine = lines[index + 1];
      next = nextLine ? load(nextLine, stop) : null;
      if (audio instanceof Error) {
        if (index === 0) throw audio;
        continue;
      }
      heard = line;
      onLine?.(line.n);
      await playToEnd(context, audio, stop);
    }
  };
  try {
    pollWhileHidden(signal);
    await keepUpToDate(signal, stopIfForgotten);
    await whileMuted(signal, playAll);
  } finally {
    thisPlay.abort();
    await context.close();
  }
}
