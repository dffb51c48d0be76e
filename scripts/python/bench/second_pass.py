"""What a second pass with turbo gains, and what it costs beside faster-whisper with the same model."""

import sys
from collections import defaultdict
from pathlib import Path

from bench import corpus, daemon, scoring
from bench.corpus import Recording
from bench.peers import FasterWhisper
from bench.report import table
from bench.scoring import Ratio

SIZE = "large-v3-turbo"
# It skips the languages that Parakeet hears.
GROUPS = ("zh", "no-speech")
COLUMNS = (
    "Errors: first pass",
    "second pass",
    "faster-whisper",
    "CPU seconds: second pass",
    "faster-whisper",
)


def _both_passes(recording: Recording) -> tuple[list[str], list[str], float, Ratio]:
    """The lines of each pass, the CPU seconds of the second, and the kept bytes for each hour of speech."""
    with daemon.in_temporary_home(EARMARK_KEEP_AUDIO_DAYS="1") as earmark:
        earmark.call("import", recording.audio, "--at", "0")
        first = [line.text for line in earmark.lines(since=0)]
        # With no daemon running, the command does all of the work itself, and loads the model too.
        before = daemon.cpu_seconds_of_commands()
        earmark.call("refine", EARMARK_REFINE_MODEL=SIZE)
        cpu = daemon.cpu_seconds_of_commands() - before
        lines = earmark.lines(since=0)
        kept_bytes = sum(file.stat().st_blocks * 512 for file in earmark.home.glob("audio/*"))
    hours = sum(line.end - line.start for line in lines) / 3600
    return first, [line.text for line in lines], cpu, Ratio(kept_bytes, hours)


def measure(recordings: list[Recording], work: Path, with_peer: bool) -> None:
    with daemon.in_temporary_home(EARMARK_OFFLINE="0") as earmark:
        earmark.call("models", "fetch", SIZE)
    peer = FasterWhisper(work, SIZE) if with_peer else None
    errors: dict[str, list[Ratio]] = defaultdict(lambda: [Ratio()] * 3)
    cpu: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
    kept, invented = Ratio(), 0
    for recording in recordings:
        if not recording.name.startswith(GROUPS):
            continue
        print(recording.name, file=sys.stderr)
        first, second, own_cpu, size = _both_passes(recording)
        kept += size
        if not recording.turns:
            invented += len(second)
            continue
        group = recording.group
        errors[group][0] += scoring.errors(recording, first)
        errors[group][1] += scoring.errors(recording, second)
        cpu[group][0] += own_cpu
        if peer:
            run = peer.transcribe(corpus.read(recording.audio), None)
            errors[group][2] += scoring.errors(recording, run.texts)
            cpu[group][1] += run.cpu_seconds

    rows = [[group, *ratios, *map(round, cpu[group])] for group, ratios in errors.items()]
    table("Second pass", ["Recordings", *COLUMNS], rows)
    megabytes = f"{kept.value / daemon.MEGABYTE:.1f}" if kept.whole else "-"
    table(
        "Kept audio",
        ["MB on disk for an hour of lines", "Lines where nobody speaks"],
        [[megabytes, invented]],
    )
