"""Writes what Parakeet computes for one recording in transformers, in 32 bits, for the tests.

python scripts/python/make_parakeet_reference.py [FOLDER WITH THE MODEL]
"""

import json
import sys
import wave
from pathlib import Path

import numpy as np
import torch
from transformers import AutoFeatureExtractor, AutoTokenizer, ParakeetForTDT

MODEL = "nvidia/parakeet-tdt-0.6b-v3"
ROOT = Path(__file__).parents[2]
TARGET = ROOT / "crates/models/tests/parakeet.json"
SAMPLES = 118_400
# Only these frames are kept. They include both ends, where the padding matters.
FEATURE_FRAMES = [0, 1, 333, 739]
ENCODER_FRAMES = [0, 31, 32, 77, 92]


def rounded(rows: torch.Tensor, frames: list[int]) -> dict[int, list[float]]:
    return {frame: [round(value, 3) for value in rows[frame].tolist()] for frame in frames}


def main() -> None:
    source = sys.argv[1] if len(sys.argv) > 1 else MODEL
    with wave.open(str(ROOT / "tests/speech/conversation.wav")) as file:
        audio = np.frombuffer(file.readframes(SAMPLES), dtype="<i2").astype(np.float32) / 32768
    inputs = AutoFeatureExtractor.from_pretrained(source)(audio, sampling_rate=16_000, return_tensors="pt")
    model, tokenizer = ParakeetForTDT.from_pretrained(source).eval(), AutoTokenizer.from_pretrained(source)
    with torch.no_grad():
        encoded = model.get_audio_features(**inputs).pooler_output[0]
        output = model.generate(**inputs)

    tokens, frame = [], 0
    for token, duration in zip(output.sequences[0].tolist(), output.durations[0].tolist(), strict=True):
        if token != model.config.blank_token_id:
            tokens.append([tokenizer.convert_ids_to_tokens(token).replace("▁", " "), frame])
        frame += duration
    reference = {
        "samples": SAMPLES,
        "features": rounded(inputs["input_features"][0], FEATURE_FRAMES),
        "encoded": rounded(encoded, ENCODER_FRAMES),
        "tokens": tokens,
    }
    TARGET.write_text(json.dumps(reference, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
