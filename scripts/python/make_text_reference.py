"""Writes the text model's output for a few sentences, as transformers computes it, for the tests."""

import json
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TARGET = Path(__file__).parents[2] / "crates/models/tests/meanings.json"
TEXTS = [
    "I will send the draft on Friday.",
    "这个 API 的 deadline 是周五，小王负责。",
    "회의는 서울에서 열립니다",
    "  Ｃａｆé\tnaïve 😀  €1,250.50 ",
    "a long walk by the river " * 40,
]


def main() -> None:
    tokenizer, model = AutoTokenizer.from_pretrained(MODEL), AutoModel.from_pretrained(MODEL)
    meanings = {}
    for text in TEXTS:
        with torch.no_grad():
            tokens = tokenizer(text, truncation=True, max_length=128, return_tensors="pt")
            mean = model(**tokens).last_hidden_state[0].mean(0)
        meanings[text] = [round(value, 3) for value in mean.tolist()]
    TARGET.write_text(
        json.dumps(meanings, ensure_ascii=False, separators=(",", ":")) + "\n", encoding="utf-8"
    )


if __name__ == "__main__":
    main()
