// Records from the browser's microphone, in the daemon's format.

const RATE = 16_000;
const REPORTS_A_SECOND = 10;
const GRACE_MS = 5000;

/**
 * Records for `seconds`, or until `stop` aborts.
 * @param {number} seconds
 * @param {AbortSignal} stop
 * @param {(level: number, left: number) => void} report Told the level in decibels, and the seconds left.
 */
export async function record(seconds, stop, report) {
  // The daemon hears the microphone unprocessed, so the voiceprint must too.
  const audio = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
  const stream = await navigator.mediaDevices.getUserMedia({ audio }).catch(() => {
    throw new Error("the browser has no microphone, or may not use it; allow it, or run `earmark enroll`");
  });
  const context = new AudioContext();
  const samples = new Float32Array(seconds * context.sampleRate);
  let [filled, reported] = [0, 0];
  try {
    await context.audioWorklet.addModule("/tap.js");
    const tap = new AudioWorkletNode(context, "tap", {
      numberOfOutputs: 0,
      channelCount: 1,
      channelCountMode: "explicit",
    });
    context.createMediaStreamSource(stream).connect(tap);
    await new Promise((resolve) => {
      const over = AbortSignal.any([stop, AbortSignal.timeout(seconds * 1000 + GRACE_MS)]);
      over.onabort = resolve;
      tap.port.onmessage = (/** @type {MessageEvent<Float32Array>} */ { data }) => {
        if (over.aborted || filled + data.length > samples.length) return resolve(null);
        samples.set(data, filled);
        filled += data.length;
        if (filled - reported < context.sampleRate / REPORTS_A_SECOND) return;
        const power =
          samples.subarray(reported, filled).reduce((sum, sample) => sum + sample * sample, 0) /
          (filled - reported);
        report(10 * Math.log10(power), Math.ceil(seconds - filled / context.sampleRate));
        reported = filled;
      };
    });
  } finally {
    for (const track of stream.getTracks()) track.stop();
    await context.close();
  }
  return toPcm16(samples.slice(0, Math.max(filled, RATE)), context.sampleRate);
}

/**
 * Resamples by decoding a WAV file: playing a buffer at another rate would skip the low-pass filter.
 * @param {Float32Array<ArrayBuffer>} samples
 * @param {number} rate
 */
async function toPcm16(samples, rate) {
  const numbers = (/** @type {number[]} */ ...values) => Uint32Array.from(values);
  const [floatMono, blockAndBits] = [0x0001_0003, 0x0020_0004];
  const format = numbers(16, floatMono, rate, rate * 4, blockAndBits);
  const header = [
    "RIFF",
    numbers(36 + samples.byteLength),
    "WAVEfmt ",
    format,
    "data",
    numbers(samples.byteLength),
  ];
  const decoded = await new OfflineAudioContext(1, 1, RATE).decodeAudioData(
    await new Blob([...header, samples]).arrayBuffer(),
  );
  return Int16Array.from(decoded.getChannelData(0), (sample) => Math.max(-1, Math.min(1, sample)) * 32767)
    .buffer;
}
