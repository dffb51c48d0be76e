"""Retrieval: the right memory, the right rows, and no answer where there is none."""

from collections import defaultdict
from dataclasses import dataclass

from bench import client, daemon, digests, packets
from bench.questions import Collection, Question
from bench.report import table
from bench.scoring import Ratio

MEASURES = ("hit@1", "hit@5", "A row in the marked span", "Empty where nothing answers")


@dataclass(frozen=True)
class Hit:
    memory: str
    lines: list[int]


def ask(call: client.Client, question: Question) -> list[Hit]:
    hits = call("SearchMemory", query=question.query).hits
    return [Hit(hit.memory.id, [line.n for line in hit.lines]) for hit in hits]


def score(call: client.Client, questions: list[Question]) -> list[Ratio]:
    """One ratio for each of MEASURES. Rows are judged where the right memory was found."""
    scores: dict[int, Ratio] = defaultdict(Ratio)
    for question in questions:
        hits = ask(call, question)
        if not question.memories:
            scores[3] += Ratio(not hits, 1)
            continue
        right = [hit for hit in hits if hit.memory in question.memories]
        scores[0] += Ratio(bool(right) and hits[0] in right, 1)
        scores[1] += Ratio(bool(right), 1)
        if right and question.spans:
            scores[2] += Ratio(any(question.is_marked(right[0].memory, n) for n in right[0].lines), 1)
    return [scores[index] for index in range(len(MEASURES))]


def measure(collections: list[Collection]) -> None:
    rows: list[list[object]] = []
    for collection in collections:
        with daemon.scratch(EARMARK_ASR_MODEL="tiny") as earmark:
            earmark.start("--no-mic")
            earmark.call("import", collection.file)
            with client.connect(earmark.home) as call:
                scores = score(call, collection.questions)
                digests.measure(call, collection)
            scores += packets.measure(earmark, collection.questions)
            rows.append([collection.name, len(collection.questions), *scores])
    table("Search", ["Set", "Questions", *MEASURES, *packets.MEASURES], rows)
