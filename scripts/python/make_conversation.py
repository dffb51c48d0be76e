"""Writes the synthetic speech in tests/speech, with two public-domain Piper voices.

Needs piper-tts, huggingface_hub, numpy and soxr.

    ORT_DISABLE_TELEMETRY=1 python scripts/python/make_conversation.py
"""

import wave
from pathlib import Path

import numpy as np
import numpy.typing as npt
import soxr
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig

FOLDER = Path(__file__).parents[2] / "tests/speech"
RATE = 16_000
PAUSE_SECONDS = 0.8
USER, FRIEND = "ljspeech", "john"

FILES = {
    "enrolment.wav": [
        (USER, "This is how I sound on an ordinary day, when I talk about nothing in particular."),
        (USER, "The kettle was already warm, so I made some tea and watched the rain on the window."),
        (USER, "Later on I walked to the market, and came home with apples, bread and a bunch of flowers."),
    ],
    "conversation.wav": [
        (FRIEND, "Shall we fix the date for the launch?"),
        (USER, "Yes, I will send you the draft of the payment plan on Friday."),
        (FRIEND, "Friday works, and then we can launch in the middle of March."),
        (USER, "Agreed, the budget stays as it is, and I will book the room for the party."),
        (FRIEND, "And I will tell the design team tomorrow morning."),
    ],
    "yes.wav": [(FRIEND, "Yes.")],
    "names.wav": [(FRIEND, "Ask Siobhan to move the service to Kubernetes.")],
}


def load(name: str) -> PiperVoice:
    stem = f"en/en_US/{name}/medium/en_US-{name}-medium.onnx"
    return PiperVoice.load(*(hf_hub_download("rhasspy/piper-voices", stem + end) for end in ("", ".json")))


def speak(voice: PiperVoice, text: str) -> npt.NDArray[np.float32]:
    # Without noise, the same text gives the same audio.
    chunks = list(voice.synthesize(text, SynthesisConfig(noise_scale=0, noise_w_scale=0, volume=0.7)))
    audio = np.concatenate([chunk.audio_float_array for chunk in chunks])
    return np.asarray(soxr.resample(audio, chunks[0].sample_rate, RATE), dtype=np.float32)


def main() -> None:
    voices = {name: load(name) for name in (USER, FRIEND)}
    pause = np.zeros(round(PAUSE_SECONDS * RATE), dtype=np.float32)
    for name, turns in FILES.items():
        audio = np.concatenate([pause, *(np.append(speak(voices[who], text), pause) for who, text in turns)])
        with wave.open(str(FOLDER / name), "wb") as file:
            file.setnchannels(1)
            file.setsampwidth(2)
            file.setframerate(RATE)
            file.writeframes((audio * 32767).astype("<i2").tobytes())


if __name__ == "__main__":
    main()
