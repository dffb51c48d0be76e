"""Writes the reference values for Earmark's filter bank, from an independent implementation.

Needs kaldi-native-fbank and numpy.

    python scripts/python/make_fbank_reference.py
"""

import json
import wave
from pathlib import Path

import kaldi_native_fbank as kaldi
import numpy as np

ROOT = Path(__file__).parents[2]
# From the silence before the first word, through it.
FRAMES = range(70, 170, 20)


def frames(window: str, scale: float) -> dict[int, list[float]]:
    with wave.open(str(ROOT / "tests/speech/enrolment.wav")) as file:
        audio = np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32768
    options = kaldi.FbankOptions()
    options.frame_opts.dither = 0
    options.frame_opts.window_type = window
    options.mel_opts.num_bins = 80
    fbank = kaldi.OnlineFbank(options)
    fbank.accept_waveform(16_000, audio * scale)
    fbank.input_finished()
    wanted = [*FRAMES, fbank.num_frames_ready - 1]
    return {frame: [round(float(value), 3) for value in fbank.get_frame(frame)] for frame in wanted}


if __name__ == "__main__":
    reference = {"3d-speaker": frames("povey", 1), "wespeaker": frames("hamming", 32768)}
    (ROOT / "crates/models/tests/fbank.json").write_text(json.dumps(reference) + "\n")
