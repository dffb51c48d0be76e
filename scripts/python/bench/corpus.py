"""Recordings with known answers."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import numpy.typing as npt
import soundfile

RATE = 16_000
Audio = npt.NDArray[np.float32]


@dataclass(frozen=True)
class Turn:
    start: float
    end: float
    me: bool
    text: str | None


@dataclass(frozen=True)
class Recording:
    name: str
    audio: Path
    enrolment: Path | None
    language: str | None
    turns: list[Turn]

    @property
    def group(self) -> str:
        return re.sub(r"-\d+$", "", self.name)

    @property
    def text(self) -> str | None:
        """All that was said, where that is known."""
        texts = [turn.text for turn in self.turns if turn.text is not None]
        return " ".join(texts) if len(texts) == len(self.turns) else None


def load(folder: Path) -> list[Recording]:
    return [_recording(path) for path in sorted((folder / "recordings").glob("*.json"))]


def _recording(path: Path) -> Recording:
    facts = json.loads(path.read_text(encoding="utf-8"))
    return Recording(
        name=path.stem,
        audio=path.with_name(facts["audio"]),
        enrolment=path.with_name(facts["enroll"]) if facts["enroll"] else None,
        language=facts["language"],
        turns=[Turn(turn["start"], turn["end"], turn["me"], turn["text"]) for turn in facts["turns"]],
    )


def read(path: Path) -> Audio:
    audio: Audio = soundfile.read(path, dtype="float32")[0]
    return audio


def write_wav(audio: Audio, path: Path) -> Path:
    soundfile.write(path, audio, RATE, subtype="PCM_16")
    return path
