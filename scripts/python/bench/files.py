"""Whole recordings: errors, invented lines, marks and wall time."""

import sys
import time
from collections import Counter, defaultdict
from collections.abc import Mapping

from bench import corpus, daemon, scoring
from bench.corpus import Recording
from bench.peers import Peer, Run
from bench.report import table
from bench.scoring import Line, Ratio

EARMARK = "Earmark"


def import_recording(recording: Recording, **settings: str) -> tuple[list[Line], Run]:
    with daemon.in_temporary_home(**settings) as earmark:
        earmark.start("--no-mic")
        earmark.enrol(recording.enrolment)
        wav = corpus.write_wav(corpus.read(recording.audio), earmark.home / "recording.wav")
        wall, cpu = time.perf_counter(), earmark.cpu_seconds()
        earmark.call("import", wav, "--at", "0")
        wall, cpu = time.perf_counter() - wall, earmark.cpu_seconds() - cpu
        lines = earmark.lines(since=0)
    return lines, Run([line.text for line in lines], wall, cpu)


def measure(recordings: list[Recording], peers: list[Peer]) -> None:
    errors: dict[tuple[str, str], Ratio] = defaultdict(Ratio)
    pace: dict[tuple[str, str], Ratio] = defaultdict(Ratio)
    line_counts: Counter[tuple[str, str]] = Counter()
    marks: dict[str, list[Ratio]] = defaultdict(lambda: [Ratio()] * 3)
    my_lines: Counter[str] = Counter()
    heard_turns: dict[str, Ratio] = defaultdict(Ratio)

    for recording in recordings:
        print(recording.name, file=sys.stderr)
        audio, group = corpus.read(recording.audio), recording.group
        lines, own = import_recording(recording)
        runs = {EARMARK: own} | {peer.name: peer.transcribe(audio, None) for peer in peers}
        for engine, run in runs.items():
            errors[group, engine] += scoring.errors(recording, run.texts)
            pace[group, engine] += Ratio(run.wall_seconds, len(audio) / corpus.RATE)
            line_counts[group, engine] += len(run.texts)
        heard_turns[group] += scoring.turns_with_a_line(recording, lines)
        if recording.enrolment:
            marks[group] = [a + b for a, b in zip(marks[group], scoring.marks(recording, lines), strict=True)]
            my_lines[group] += sum(line.speaker == "me" for line in lines)

    engines = [EARMARK, *(peer.name for peer in peers)]
    groups = list(dict.fromkeys(recording.group for recording in recordings))
    header = ["Recordings", *engines]
    with_transcripts = [group for group in groups if errors[group, EARMARK].whole]
    silent = [recording.group for recording in recordings if not recording.turns]

    def rows(wanted: list[str], cells: Mapping[tuple[str, str], object]) -> list[list[object]]:
        return [[group, *(cells[group, engine] for engine in engines)] for group in wanted]

    table("Word or character errors", header, rows(with_transcripts, errors))
    table(
        "Turns with a line",
        header[:2],
        [[group, heard] for group, heard in heard_turns.items() if heard.whole],
    )
    table("Lines where nobody speaks", header, rows(silent, line_counts))
    table(
        "Marks",
        ["Recordings", "Precision of Me", "Precision of Others", "Coverage", "Me lines"],
        [[group, *ratios, my_lines[group]] for group, ratios in marks.items()],
    )
    seconds = {key: f"{ratio.value:.3f}" for key, ratio in pace.items()}
    table("Wall seconds for a second of audio", header, rows(groups, seconds))
