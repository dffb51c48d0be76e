"""Retrieval: the right memory, the right rows, and no sure match where there is none."""

from dataclasses import dataclass

from bench import client, daemon, digests, packets
from bench.questions import Question, QuestionSet, absent_from
from bench.report import table
from bench.scoring import Ratio

MEASURES = ("hit@1", "hit@5", "A right memory is sure", "A row in the marked span")


@dataclass(frozen=True)
class Hit:
    memory: str
    lines: list[int]
    is_sure: bool


def ask(call: client.Client, query: str, **period: str) -> list[Hit]:
    """The cards in the order in which a reader sees them."""
    reply = call("SearchMemory", query=query, **period)
    return [
        Hit(hit.memory.id, [line.n for line in hit.lines], is_sure)
        for hits, is_sure in ((reply.hits, True), (reply.weak_hits, False))
        for hit in hits
    ]


def score(call: client.Client, questions: list[Question]) -> list[Ratio]:
    """One ratio for each of MEASURES. Rows are judged where the right memory was found."""
    first = among_five = sure = rows = Ratio()
    for question in questions:
        if not question.memories:
            continue
        hits = ask(call, question.query, **question.period)
        right = [hit for hit in hits if hit.memory in question.memories]
        first += Ratio(bool(right) and hits[0] in right, 1)
        among_five += Ratio(bool(right), 1)
        sure += Ratio(any(hit.is_sure for hit in right), 1)
        if right and question.spans:
            rows += Ratio(any(question.is_answered_by(right[0].memory, line) for line in right[0].lines), 1)
    return [first, among_five, sure, rows]


def score_absent(call: client.Client, question_set: QuestionSet) -> list[Ratio]:
    """How often an absent name, and an absent topic, has no sure match."""
    unanswered = [question.query for question in question_set.questions if not question.memories]
    ratios = []
    for queries in (absent_from(question_set, "name"), absent_from(question_set, "topic") + unanswered):
        honest = sum(not any(hit.is_sure for hit in ask(call, query)) for query in queries)
        ratios.append(Ratio(honest, len(queries)))
    return ratios


def measure(question_sets: list[QuestionSet]) -> None:
    rows: list[list[object]] = []
    honesty: list[list[object]] = []
    for question_set in question_sets:
        with daemon.in_temporary_home(EARMARK_ASR_MODEL="tiny") as earmark:
            earmark.start("--no-mic")
            earmark.call("import", question_set.file)
            with client.connect(earmark.home) as call:
                scores = score(call, question_set.questions)
                others = score_absent(call, question_set)
                digests.measure(call, question_set)
            scores += packets.measure(earmark, question_set.questions)
            rows.append([question_set.name, len(question_set.questions), *scores])
            honesty.append([question_set.name, *others])
    table("Search", ["Set", "Questions", *MEASURES, *packets.MEASURES], rows)
    header = ["Set", "No sure match: names", "topics"]
    table("Absent things", header, honesty)
