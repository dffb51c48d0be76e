"""The tools' latency on years of lines, while a conversation is being recorded.

The lines are copies of the search sets, imported for real. Their vectors and cards are copied, not computed.
"""

import json
import os
import random
import re
import sqlite3
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from bench import client, corpus, daemon
from bench.corpus import RATE, Recording
from bench.questions import Collection
from bench.report import table

MEMORY_LINES = 150
LINE_SECONDS = 5
# Eighteen conversations a day.
MEMORY_INTERVAL_MS = 80 * 60_000
RECORDED_SECONDS = 60
QUIET_CALLS = 100
SENTENCES = re.compile(r".{1,80}?[。？！]|.{1,250}(?: |$)|.{1,80}")


def _conversations(collections: list[Collection]) -> list[list[dict[str, Any]]]:
    """The sets' text in lines as long as spoken ones."""
    records = (record for collection in collections for record in collection.records())
    texts = [
        text for record in records for line in record["lines"] for text in SENTENCES.findall(line["text"])
    ]
    return [
        [
            {"start": n * LINE_SECONDS, "end": n * LINE_SECONDS + 4, "text": text}
            for n, text in enumerate(texts[first : first + MEMORY_LINES])
        ]
        for first in range(0, len(texts) - MEMORY_LINES, MEMORY_LINES)
    ]


class Library:
    """A home that grows backwards from now."""

    def __init__(self, earmark: daemon.Earmark, collections: list[Collection]) -> None:
        self._earmark = earmark
        self._conversations = [{"lines": lines} for lines in _conversations(collections)]
        self._now = round(time.time() * 1000)
        self.count = 0
        self._add_copy()
        for record in map(json.loads, earmark.call("export").splitlines()):
            card = {key: record[key] for key in ("title", "summary", "title_origin", "summary_origin")}
            self._conversations[int(record["id"][1:])].update(card)
        self._wordless = earmark.home / "models-without-text"
        self._wordless.mkdir()
        for model in Path(os.environ["EARMARK_MODELS"]).iterdir():
            if "minilm" not in model.name:
                (self._wordless / model.name).symlink_to(model)

    def started(self, number: int) -> str:
        return str(self._now - (number + 1) * MEMORY_INTERVAL_MS)

    def _add_copy(self, **settings: str) -> None:
        file = self._earmark.home / "copy.jsonl"
        with file.open("w") as records:
            for conversation in self._conversations:
                record = {"id": f"c{self.count}", "started_at": self.started(self.count), **conversation}
                print(json.dumps(record), file=records)
                self.count += 1
        self._earmark.call("import", file, **settings)

    def grow_to(self, lines: int) -> None:
        while self.count * MEMORY_LINES < lines:
            self._add_copy(EARMARK_MODELS=str(self._wordless))
        copies = f"""memories AS copy JOIN memories AS original
            ON original.id = 'c' || (substr(copy.id, 2) % {len(self._conversations)})"""
        missing = "copy.embedded < copy.revision AND copy.id GLOB 'c*'"
        with closing(sqlite3.connect(self._earmark.home / "earmark.db")) as database:
            database.executescript(f"""
                INSERT INTO passages SELECT copy.key, first_line, last_line, part, meaning
                    FROM {copies} JOIN passages ON memory = original.key WHERE {missing} ORDER BY 1, 2, 3, 4;
                INSERT INTO sketches SELECT copy.key, signs
                    FROM {copies} JOIN sketches ON memory = original.key WHERE {missing};
                UPDATE memories AS copy SET embedded = revision WHERE {missing};
            """)


Calls = dict[str, Callable[[], object]]


def _calls(call: client.Client, library: Library, queries: list[str]) -> Calls:
    chance = random.Random(0)
    return {
        "search_memory": lambda: call("SearchMemory", query=chance.choice(queries)),
        "list_memory": lambda: call(
            "ListMemory", time_center=library.started(chance.randrange(library.count))
        ),
        "fetch_transcript": lambda: call("FetchTranscript", memory_id=f"c{chance.randrange(library.count)}"),
    }


def _timed(calls: Calls) -> Iterator[tuple[str, float]]:
    for name, each in calls.items():
        began = time.perf_counter()
        each()
        yield name, (time.perf_counter() - began) * 1000
        time.sleep(0.05)


def _session(earmark: daemon.Earmark, library: Library, wav: Path, queries: list[str]) -> dict[str, str]:
    began = earmark.start("--replay", wav)
    times: dict[str, list[float]] = defaultdict(list)
    peak = 0.0
    with client.connect(earmark.home) as call:
        calls = _calls(call, library, queries)
        while time.time() < began + RECORDED_SECONDS + 2 or call("GetStatus").backlog_seconds:
            for name, took in _timed(calls):
                times[name].append(took)
            peak = max(peak, earmark.resident_megabytes())
        # In the pause after the speech, so that no call waits for pending words.
        for _ in range(QUIET_CALLS):
            for name, took in _timed({"get_context": lambda: call("GetContext")}):
                times[name].append(took)
    earmark.call("end")
    earmark.stop()
    figures = {name: "{:.1f} / {:.1f}".format(*np.percentile(took, [50, 95])) for name, took in times.items()}
    size = (earmark.home / "earmark.db").stat().st_size / daemon.MEGABYTE
    return {**figures, "Peak MB": f"{peak:.0f}", "Database MB": f"{size:.0f}"}


def measure(collections: list[Collection], recording: Recording, sizes: list[int]) -> None:
    queries = [question.query for collection in collections for question in collection.questions]
    with daemon.scratch() as earmark:
        earmark.enrol(recording.enrolment)
        speech = corpus.read(recording.audio)[: RECORDED_SECONDS * RATE]
        wav = corpus.write_wav(speech, earmark.home / "replay.wav")
        library = Library(earmark, collections)
        for size in sizes:
            print(f"growing to {size:,} lines", file=sys.stderr)
            library.grow_to(size)
            figures = _session(earmark, library, wav, queries)
            title = f"{library.count * MEMORY_LINES:,} lines (ms: median / 95th percentile)"
            table(title, list(figures), [list(figures.values())])
