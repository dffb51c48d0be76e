"""A person who is not to be recorded: how much of their speech is kept, and how much of other people's."""

from collections import defaultdict

from bench import corpus, daemon, scoring
from bench.corpus import Recording
from bench.report import table
from bench.scoring import Ratio

NAME = "Kim"


def _kept(recording: Recording) -> list[Ratio]:
    """The recording's enrolled speaker is that person, and the user is not enrolled."""
    with daemon.in_temporary_home(EARMARK_ASR_MODEL="tiny") as earmark:
        earmark.start("--no-mic")
        earmark.call("enroll", str(recording.enrolment), "--name", NAME)
        wav = corpus.write_wav(corpus.read(recording.audio), earmark.home / "recording.wav")
        earmark.call("import", wav, "--at", "0")
        everything = earmark.lines(since=0)
        earmark.call("forget", "--person", NAME, "--yes")
        after_forgetting = earmark.lines(since=0)
        earmark.call("people", "ignore", NAME)
        earmark.call("import", wav, "--at", "0", "--replace")
        while_ignoring = earmark.lines(since=0)
    return [
        *scoring.kept_speech(recording, everything, while_ignoring),
        *scoring.kept_speech(recording, everything, after_forgetting),
    ]


def measure(recordings: list[Recording]) -> None:
    kept: dict[str, list[Ratio]] = defaultdict(lambda: [Ratio()] * 4)
    for recording in recordings:
        if recording.enrolment and recording.turns:
            ratios = _kept(recording)
            for group in (recording.group, "All"):
                kept[group] = [a + b for a, b in zip(kept[group], ratios, strict=True)]
    header = ["Recordings", "Ignoring: theirs", "others", "Forgetting: theirs", "others"]
    table("Speech that is kept", header, [[group, *ratios] for group, ratios in sorted(kept.items())])
