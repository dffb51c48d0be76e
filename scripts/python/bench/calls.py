"""Marks in calls between two like voices, where the user was enrolled over the same line."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from bench import corpus, files, scoring
from bench.corpus import RATE, Audio, Recording, Turn
from bench.report import table
from bench.scoring import Ratio
from bench.voices import Files, files_by

ENROLLED_UTTERANCES = 4
TELEPHONE_BAND_HZ = (300, 3400)
PAUSE_SECONDS = 0.4

Channel = Callable[[Audio], Audio]


def _over_telephone(audio: Audio) -> Audio:
    """One narrow band makes any two voices more alike."""
    frequencies = np.fft.rfftfreq(len(audio), 1 / RATE)
    is_in_band = (frequencies >= TELEPHONE_BAND_HZ[0]) & (frequencies <= TELEPHONE_BAND_HZ[1])
    return np.fft.irfft(np.fft.rfft(audio) * is_in_band, len(audio)).astype(np.float32)


def _call(user: Files, other: Files, channel: Channel, folder: Path) -> Recording:
    pause = np.zeros(round(PAUSE_SECONDS * RATE), dtype=np.float32)
    parts: list[Audio] = []
    turns = []
    for mine, theirs in zip(user[ENROLLED_UTTERANCES:], other, strict=False):
        for file in (mine, theirs):
            start, audio = sum(map(len, parts)) / RATE, corpus.read(file)
            turns.append(Turn(start, start + len(audio) / RATE, me=file == mine, text=None))
            parts += [audio, pause]
    enrolment = np.concatenate([corpus.read(file) for file in user[:ENROLLED_UTTERANCES]])
    return Recording(
        name="call",
        audio=corpus.write_wav(channel(np.concatenate(parts)), folder / "call.wav"),
        enrolment=corpus.write_wav(channel(enrolment), folder / "enrolment.wav"),
        language="en",
        turns=turns,
    )


def measure(folder: Path) -> None:
    """Each of the like voices is the user once, and talks with the next."""
    speakers = list(files_by(folder / "voices-alike", "speaker").values())
    channels: dict[str, Channel] = {"As recorded": np.asarray, "In the band of a telephone": _over_telephone}
    rows: list[list[object]] = []
    for name, channel in channels.items():
        totals = [Ratio()] * 3
        for user, other in zip(speakers, speakers[1:] + speakers[:1], strict=True):
            with tempfile.TemporaryDirectory() as scratch:
                call = _call(user, other, channel, Path(scratch))
                # The words do not matter here, so the quickest model is used.
                lines, _ = files.import_recording(call, EARMARK_ASR_MODEL="tiny")
            totals = [total + each for total, each in zip(totals, scoring.marks(call, lines), strict=True)]
        rows.append([name, *totals])
    table("Calls between like voices", ["Sound", "Precision of Me", "Precision of Others", "Coverage"], rows)
