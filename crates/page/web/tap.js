// Runs on the audio thread, and hands each block of samples to microphone.js.

registerProcessor(
  "tap",
  class extends AudioWorkletProcessor {
    /** @param {Float32Array[][]} inputs */
    process(inputs) {
      if (inputs[0]?.[0]) this.port.postMessage(inputs[0][0]);
      return true;
    }
  },
);
