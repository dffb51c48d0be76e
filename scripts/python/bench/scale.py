"""The tools' latency on years of lines, while a conversation is being recorded."""

import random
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from bench import client, corpus, daemon
from bench.corpus import RATE, Recording
from bench.library import CITIES, MEMORY_LINES, PEOPLE, Library
from bench.questions import QuestionSet
from bench.report import table

RECORDED_SECONDS = 120
QUIET_CALLS = 100
NOTES = 100_000

Calls = dict[str, Callable[[], object]]


def _four_tools(call: client.Client, library: Library, queries: list[str]) -> Calls:
    rng = random.Random(0)
    return {
        "search_memory": lambda: call("SearchMemory", query=rng.choice(queries)),
        "list_memory": lambda: call("ListMemory", time_center=library.started(rng.randrange(library.count))),
        "fetch_transcript": lambda: call("FetchTranscript", memory_id=f"c{rng.randrange(library.count)}"),
    }


def _agent_tools(call: client.Client, queries: list[str]) -> Calls:
    pick = random.Random(1).choice

    def one_filter() -> dict[str, object]:
        people = {name: [pick(PEOPLE)] for name in ("with", "about")}
        others = {"within": pick(CITIES), "timeframe": "last_month", "actor": "Me", "min_importance": 8}
        return dict([pick([*people.items(), *others.items()])])

    sweep = {"consumer": "bench", "kind": "goal", "min_importance": 10, "with": ["Kim"], "within": "Seoul"}
    reply = call("QueryMemory", **sweep, sweep={}, limit=50)
    while reply.has_more:
        reply = call("QueryMemory", **sweep, sweep={"ack": reply.next_cursor}, limit=50)
    call("QueryMemory", **sweep, sweep={"ack": reply.next_cursor})
    return {
        "query_memory, a query": lambda: call("QueryMemory", query=pick(queries)),
        "a query and a filter": lambda: call("QueryMemory", query=pick(queries), **one_filter()),
        "a filter": lambda: call("QueryMemory", **one_filter()),
        "five queries": lambda: call("QueryMemory", queries=[pick(queries) for _ in range(5)]),
        "counts": lambda: call("QueryMemory", mode="counts", **one_filter()),
        "context": lambda: call("QueryMemory", mode="context"),
        "an empty sweep": lambda: call("QueryMemory", **sweep, sweep={}),
        "recall_context": lambda: call("RecallContext", query=pick(queries)),
        "save_note": lambda: call("SaveNote", text=pick(queries), kind="plan"),
    }


def _timed(calls: Calls) -> Iterator[tuple[str, float]]:
    for name, each in calls.items():
        began = time.perf_counter()
        each()
        yield name, (time.perf_counter() - began) * 1000
        time.sleep(0.05)


def session(earmark: daemon.Earmark, library: Library, wav: Path, queries: list[str]) -> None:
    began = earmark.start("--replay", wav)
    times: dict[str, list[float]] = defaultdict(list)
    peak = 0.0
    with client.connect(earmark.home) as call:
        calls = _four_tools(call, library, queries) | _agent_tools(call, queries)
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
    size = (earmark.home / "earmark.db").stat().st_size / daemon.MEGABYTE
    title = f"{library.count * MEMORY_LINES:,} lines and {library.notes:,} notes"
    rows = [[name, len(took), *np.percentile(took, [50, 95]).round(1)] for name, took in times.items()]
    table(
        f"{title} (peak {peak:.0f} MB, database {size:.0f} MB)", ["Call", "Count", "Median ms", "95th"], rows
    )


def measure(question_sets: list[QuestionSet], recording: Recording, sizes: list[int]) -> None:
    queries = [question.query for question_set in question_sets for question in question_set.questions]
    with daemon.in_temporary_home() as earmark:
        earmark.enrol(recording.enrolment)
        speech = corpus.read(recording.audio)[: RECORDED_SECONDS * RATE]
        wav = corpus.write_wav(speech, earmark.home / "replay.wav")
        library = Library(earmark, question_sets)
        library.add_notes(NOTES)
        for size in sizes:
            print(f"growing to {size:,} lines", file=sys.stderr)
            library.grow_to(size)
            session(earmark, library, wav, queries)
