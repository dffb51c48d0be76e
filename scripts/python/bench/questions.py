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
    spans: list[list[int]]
    summary: str | None

    def is_marked(self, memory: str, line: int) -> bool:
        return memory in self.memories and any(first <= line <= last for first, last in self.spans)


@dataclass(frozen=True)
class Collection:
    name: str
    file: Path
    questions: list[Question]

    def records(self) -> list[Any]:
        return _json_lines(self.file)


def load(folder: Path) -> list[Collection]:
    return [_collection(path) for path in sorted(folder.glob("*.memories.jsonl"))]


def _collection(path: Path) -> Collection:
    name = path.name.split(".")[0]
    questions = [
        Question(each["query"], each["memories"], each.get("lines", []), each.get("summary"))
        for each in _json_lines(path.with_name(f"{name}.questions.jsonl"))
    ]
    return Collection(name, path, questions)


def _json_lines(path: Path) -> list[Any]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file if line.strip()]
