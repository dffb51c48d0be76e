"""Sets of memories, with questions whose answers are known."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

EVERYDAY = Path(__file__).parents[3] / "tests/everyday"


@dataclass(frozen=True)
class Question:
    query: str
    # Empty when nothing answers it.
    memories: list[str]
    # The first and last number of each run of lines that answers it.
    spans: list[list[int]]
    summary: str | None
    # The arguments that limit the search to a period.
    period: dict[str, str]

    def is_answered_by(self, memory: str, line: int) -> bool:
        return memory in self.memories and any(first <= line <= last for first, last in self.spans)


@dataclass(frozen=True)
class QuestionSet:
    name: str
    file: Path
    questions: list[Question]

    def records(self) -> list[Any]:
        return json_lines(self.file)


def load(folder: Path) -> list[QuestionSet]:
    return [_question_set(path) for path in sorted(folder.glob("*.memories.jsonl"))]


def _question_set(path: Path) -> QuestionSet:
    name = path.name.split(".")[0]
    questions = [_question(each) for each in json_lines(path.with_name(f"{name}.questions.jsonl"))]
    return QuestionSet(name, path, questions)


def _question(fields: Any) -> Question:
    period = {name: fields[name] for name in ("time_from", "time_to") if name in fields}
    spans, summary = fields.get("lines", []), fields.get("summary")
    return Question(fields["query"], fields["memories"], spans, summary, period)


def absent_from(question_set: QuestionSet, kind: str) -> list[str]:
    """The queries for a name or a topic whose main word is nowhere in the set."""
    text = question_set.file.read_text(encoding="utf-8").lower()
    queries = json_lines(EVERYDAY / "absent.jsonl")
    return [each["query"] for each in queries if each["kind"] == kind and each["word"] not in text]


def json_lines(path: Path) -> list[Any]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file if line.strip()]
