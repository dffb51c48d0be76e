"""Three weeks of one life: does the first call hold the latest word, and is the list of commitments right?"""

import json
import os
import subprocess
import time
from dataclasses import dataclass
from datetime import datetime
from itertools import product
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from bench import client, daemon
from bench.questions import json_lines
from bench.report import table
from bench.scoring import Ratio

# Each set's zone, and the time at which its questions are asked.
SETS = {"clinic": ("America/Toronto", "2026-02-20 09:00"), "export": ("Asia/Shanghai", "2026-05-29 09:00")}
BUDGET_CHARS = 4000
# An assistant reads only when it is asked to, so the latest talks are often unread.
READ_FRACTIONS = [1.0, 0.75, 0.5]
ANSWER_MEASURES = ("recall_context", "Outdated alone", "search_memory", "Outdated alone", "Right replaces")
COMMITMENT_MEASURES = ("Precision", "Recall", "Due dates", "States", "Closed while open")

Place = tuple[str, int]


@dataclass(frozen=True)
class LifeQuestion:
    text: str
    needed: set[Place]
    outdated: set[Place]


def _clock_at(zone: str, local_time: str) -> dict[str, str]:
    """The environment in which a program's wall clock starts at that time."""
    files = subprocess.run(["dpkg", "-L", "libfaketime"], check=True, capture_output=True, text=True).stdout
    [library] = [path for path in files.split() if path.endswith("libfaketimeMT.so.1")]
    offset = datetime.fromisoformat(local_time).replace(tzinfo=ZoneInfo(zone)).timestamp() - time.time()
    return {"LD_PRELOAD": library, "FAKETIME": f"{offset:+.0f}", "FAKETIME_DONT_FAKE_MONOTONIC": "1"}


def _questions(path: Path) -> list[LifeQuestion]:
    return [
        LifeQuestion(
            each["question"], {tuple(at) for at in each["lines"]}, {tuple(at) for at in each["outdated"]}
        )
        for each in json_lines(path)
        if each["lines"]
    ]


def recalled(call: client.Client, question: str) -> set[Place]:
    reply = call("RecallContext", query=question, max_chars=BUDGET_CHARS)
    return {
        (each.memory_id, line.n) for each in (*reply.excerpts, *reply.weak_excerpts) for line in each.lines
    }


def searched(call: client.Client, question: str) -> set[Place]:
    reply = call("SearchMemory", query=question)
    return {(hit.memory.id, line.n) for hit in (*reply.hits, *reply.weak_hits) for line in hit.lines}


def _score_answers(call: client.Client, questions: list[LifeQuestion]) -> list[object]:
    scores: list[object] = []
    for ask in (recalled, searched):
        replies = [(question, ask(call, question.text)) for question in questions]
        whole = sum(question.needed <= shown for question, shown in replies)
        # An answer that needs an earlier line too is misleading only without its latest memory.
        misleading = sum(bool(each.outdated & shown) and not (each.needed & shown) for each, shown in replies)
        scores += [f"{whole} of {len(questions)}", misleading]
    return scores


def _score_replaces(call: client.Client, records: list[Any], questions: list[LifeQuestion]) -> str:
    """Of the statements that are taken to be replaced, those whose lines a question labels.

    It is wrong to replace a line that an answer needs, unless that answer also needs its replacement.
    """
    right = wrong = unlabelled = 0
    for record in records:
        for excerpt in call("ListStatements", memory_id=record["id"]).excerpts:
            [statement] = excerpt.statements
            if not statement.HasField("replaced_by"):
                continue
            cited = {(record["id"], number) for number in statement.lines}
            later = statement.replaced_by.memory_id
            about = [each for each in questions if cited & (each.needed | each.outdated)]
            is_right = any(later in {memory for memory, _ in each.needed | each.outdated} for each in about)
            right += is_right
            wrong += bool(about) and not is_right
            unlabelled += not about
    return f"{right} of {right + wrong}, and {unlabelled} without a label"


def _score_commitments(call: client.Client, promises: list[Any]) -> list[object]:
    listed = [each for each in call("ListCommitments", state="all").commitments if each.by == "me"]
    own = [promise for promise in promises if promise["by"] == "me"]
    unmatched = list(listed)
    found = dates = states = closed = Ratio()
    for promise in own:
        near = [
            each
            for each in unmatched
            if each.memory_id == promise["memory"] and abs(each.line - promise["line"]) <= 1
        ]
        found += Ratio(bool(near), 1)
        if not near:
            continue
        match = min(near, key=lambda each: abs(each.line - promise["line"]))
        unmatched.remove(match)
        states += Ratio(match.state == promise["state"], 1)
        if promise["due"]:
            dates += Ratio(match.due == promise["due"], 1)
        if promise["state"] == "open":
            closed += Ratio(match.state != "open", 1)
    ratios = (Ratio(found.part, len(listed)), found, dates, states, closed)
    return [f"{ratio.part:.0f} of {ratio.whole:.0f}" for ratio in ratios]


def _read_in_part(file: Path, unread: Path, fraction: float) -> str:
    """The records of a set in which only that fraction of the conversations has been read, oldest first."""
    read = json_lines(file)
    count = round(fraction * len(read))
    return "".join(json.dumps(record) + "\n" for record in read[:count] + json_lines(unread)[count:])


def measure(folder: Path, readings: Path | None) -> None:
    """With EARMARK_SUMMARY_URL set, that endpoint reads first. `readings` has exports of read sets."""
    answers: list[list[object]] = []
    commitments: list[list[object]] = []
    for (name, (zone, asked_at)), fraction in product(SETS.items(), READ_FRACTIONS if readings else [1.0]):
        file = (readings or folder) / f"{name}.memories.jsonl"
        if not file.exists():
            continue
        questions = _questions(folder / f"{name}.questions.jsonl")
        settings = {"EARMARK_ASR_MODEL": "tiny", "EARMARK_TIMEZONE": zone} | _clock_at(zone, asked_at)
        with daemon.in_temporary_home(**settings) as earmark:
            records = earmark.home / "records.jsonl"
            records.write_text(_read_in_part(file, folder / file.name, fraction))
            earmark.call("import", records)
            if "EARMARK_SUMMARY_URL" in os.environ:
                print(json.loads(earmark.call("read", "--json")))
            earmark.start("--no-mic")
            with client.connect(earmark.home) as call:
                label = f"{name}, {fraction:.0%} read" if readings else name
                replaces = _score_replaces(call, json_lines(file), questions)
                answers.append([label, *_score_answers(call, questions), replaces])
                commitments.append(
                    [label, *_score_commitments(call, json_lines(folder / f"{name}.promises.jsonl"))]
                )
    table("The first call", ["Set", *ANSWER_MEASURES], answers)
    table("The user's commitments", ["Set", *COMMITMENT_MEASURES], commitments)
