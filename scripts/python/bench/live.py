"""Live listening: errors and CPU time beside the peers, the delay of lines, and the cost of a quiet room."""

import sqlite3
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from bench import corpus, daemon, scoring
from bench.corpus import RATE, Audio, Recording
from bench.peers import Peer
from bench.report import table
from bench.scoring import Line, Ratio

# Models load during this much quiet before the speech, and the last line comes in this much after.
LEAD_SECONDS = 6
TAIL_SECONDS = 5
QUIET_SECONDS = 60
# Where only the words count, this many daemons listen at once. Two cores are far from full with them.
REPLAYS_AT_ONCE = 5
# A line's audio runs on this long after its speech.
PADDING_SECONDS = 0.192
# The standard deviation of a quiet room's samples: about -54 dBFS.
ROOM_NOISE = 0.002


@dataclass(frozen=True)
class Session:
    lines: list[Line]
    delays: list[float]
    cpu_seconds: float
    peak_megabytes: float


def _quiet(seconds: float) -> Audio:
    return np.random.default_rng(0).normal(0, ROOM_NOISE, round(seconds * RATE)).astype(np.float32)


def listen(recording: Recording, language: str) -> Session:
    audio = np.concatenate([_quiet(LEAD_SECONDS), corpus.read(recording.audio)])
    with daemon.in_temporary_home(EARMARK_LANGUAGE=language) as earmark:
        earmark.enrol(recording.enrolment)
        began = earmark.start("--replay", corpus.write_wav(audio, earmark.home / "replay.wav"))
        cpu, peak = earmark.cpu_seconds(), 0.0
        delays: list[float] = []
        # The database is read directly. Asking the daemon would make it decode pending words, and cost CPU.
        with closing(sqlite3.connect(f"file:{earmark.home}/earmark.db?mode=ro", uri=True)) as database:
            last_line_due = began + len(audio) / RATE + TAIL_SECONDS
            while time.time() < last_line_due or earmark.status()["backlog_seconds"]:
                new = database.execute("SELECT end FROM lines ORDER BY memory, n").fetchall()[len(delays) :]
                delays += [time.time() - (end / 1000 - PADDING_SECONDS) for (end,) in new]
                peak = max(peak, earmark.resident_megabytes())
                time.sleep(0.05)
        cpu = earmark.cpu_seconds() - cpu
        return Session(earmark.lines(since=began + LEAD_SECONDS), delays, cpu, peak)


def measure(recording: Recording, peers: list[Peer]) -> None:
    assert recording.language
    rows: list[list[object]] = []
    session = listen(recording, "auto")
    errors = scoring.errors(recording, [line.text for line in session.lines])
    delays = " / ".join(f"{delay:.1f}" for delay in np.percentile(session.delays, [50, 95]))
    marks = " / ".join(map(str, scoring.marks(recording, session.lines)))
    memory = f"{session.peak_megabytes:.0f}"
    rows.append(["Earmark, language detected", f"{session.cpu_seconds:.1f}", errors, delays, marks, memory])

    audio = corpus.read(recording.audio)
    utterances = [audio[round(turn.start * RATE) : round(turn.end * RATE)] for turn in recording.turns]
    for peer in peers:
        runs = [peer.transcribe(utterance, recording.language) for utterance in utterances]
        errors = scoring.errors(recording, [text for run in runs for text in run.texts])
        rows.append(
            [f"{peer.name}, language given", f"{sum(r.cpu_seconds for r in runs):.1f}", errors, *"---"]
        )
    header = ["", "CPU seconds", "Errors", "Delay, s: median / 95th", "Me / Others / coverage", "Peak MB"]
    table(f"Live, on {recording.name} ({len(audio) / RATE:.0f} s)", header, rows)


def measure_errors(recordings: list[Recording]) -> None:
    """Replays each recording in real time, under default settings."""
    errors: dict[str, Ratio] = defaultdict(Ratio)
    marks: dict[str, list[Ratio]] = defaultdict(lambda: [Ratio()] * 3)
    with ThreadPoolExecutor(REPLAYS_AT_ONCE) as pool:
        sessions = pool.map(lambda recording: listen(recording, "auto"), recordings)
        for recording, session in zip(recordings, sessions, strict=True):
            group = recording.group
            errors[group] += scoring.errors(recording, [line.text for line in session.lines])
            if recording.enrolment:
                own = scoring.marks(recording, session.lines)
                marks[group] = [total + each for total, each in zip(marks[group], own, strict=True)]
    rows: list[list[object]] = [[group, ratio, *marks[group]] for group, ratio in errors.items()]
    table("Live", ["Recordings", "Errors", "Precision of Me", "Precision of Others", "Coverage"], rows)


def measure_quiet() -> None:
    with daemon.in_temporary_home() as earmark:
        room = corpus.write_wav(_quiet(LEAD_SECONDS + QUIET_SECONDS), earmark.home / "room.wav")
        earmark.start("--replay", room)
        before = earmark.cpu_seconds()
        time.sleep(QUIET_SECONDS)
        load = (earmark.cpu_seconds() - before) / QUIET_SECONDS
        table(
            "A quiet room",
            ["Use of one core", "MB"],
            [[f"{load:.1%}", f"{earmark.resident_megabytes():.0f}"]],
        )
