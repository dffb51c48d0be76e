"""Word errors and the accuracy of marks."""

import re
from dataclasses import dataclass

import jiwer
import numpy as np
import numpy.typing as npt
import opencc
from whisper_normalizer.english import EnglishTextNormalizer

from bench.corpus import Recording, Turn

STEPS_PER_SECOND = 100
DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
_english = EnglishTextNormalizer()
_simplified = opencc.OpenCC("t2s")


@dataclass(frozen=True)
class Line:
    """Times are seconds into the recording."""

    start: float
    end: float
    speaker: str | None
    text: str
    person: str | None = None


@dataclass(frozen=True)
class Ratio:
    """A fraction whose two sides are kept apart, so that several can be summed before they are divided."""

    part: float = 0
    whole: float = 0

    def __add__(self, other: "Ratio") -> "Ratio":
        return Ratio(self.part + other.part, self.whole + other.whole)

    @property
    def value(self) -> float:
        return self.part / self.whole

    def __str__(self) -> str:
        return f"{self.value:.1%}" if self.whole else "-"


def _units(text: str, language: str | None) -> str:
    """What errors are counted in: words for English and digits, else characters and Latin words."""
    if language == "en":
        return re.sub(r"\bok\b", "okay", str(_english(text)))
    if language == "digits":
        words = re.findall(r"\d|[a-z]+", text.lower())
        return " ".join(DIGITS[int(word)] if word.isdigit() else word for word in words)
    folded = _simplified.convert(text).lower().replace("'", "")
    return " ".join(re.findall(r"[a-z0-9]+|[^\W_]", folded))


def errors(recording: Recording, texts: list[str]) -> Ratio:
    if not recording.text:
        return Ratio()
    expected = _units(recording.text, recording.language)
    found = jiwer.process_words(expected, _units(" ".join(texts), recording.language))
    return Ratio(found.substitutions + found.deletions + found.insertions, len(expected.split()))


def turns_with_a_line(recording: Recording, lines: list[Line]) -> Ratio:
    """The turns that lines cover for over half of their time."""

    def covered(turn: Turn) -> float:
        return sum(max(0, min(turn.end, line.end) - max(turn.start, line.start)) for line in lines)

    return Ratio(
        sum(covered(turn) > (turn.end - turn.start) / 2 for turn in recording.turns), len(recording.turns)
    )


Steps = npt.NDArray[np.bool_]


def _steps(start: float, end: float) -> slice:
    return slice(round(start * STEPS_PER_SECOND), round(end * STEPS_PER_SECOND))


def _who_speaks(recording: Recording) -> tuple[Steps, Steps]:
    """For each step of time: whether exactly one person speaks, and whether the enrolled one does."""
    length = _steps(0, max(turn.end for turn in recording.turns)).stop
    speakers, mine = np.zeros(length), np.zeros(length, dtype=bool)
    for turn in recording.turns:
        speakers[_steps(turn.start, turn.end)] += 1
        mine[_steps(turn.start, turn.end)] |= turn.me
    return speakers == 1, mine


def kept_speech(recording: Recording, before: list[Line], after: list[Line]) -> list[Ratio]:
    """How much is left of what had lines: of the enrolled person's speech, and of other people's."""
    alone, mine = _who_speaks(recording)
    had_line, has_line = np.zeros_like(alone), np.zeros_like(alone)
    for covered, lines in ((had_line, before), (has_line, after)):
        for line in lines:
            covered[_steps(line.start, line.end)] = True
    heard = [alone & had_line & who for who in (mine, ~mine)]
    return [Ratio(int((has_line & each).sum()), int(each.sum())) for each in heard]


def marks(recording: Recording, lines: list[Line]) -> list[Ratio]:
    """The precision of Me and of Others, and coverage: by time, where exactly one person speaks."""
    alone, mine = _who_speaks(recording)
    precisions = []
    for speaker, truth in (("me", mine), ("others", ~mine)):
        marked = np.zeros_like(alone)
        for line in lines:
            marked[_steps(line.start, line.end)] |= line.speaker == speaker
        precisions.append(Ratio(int((marked & alone & truth).sum()), int((marked & alone).sum())))
    return [*precisions, Ratio(sum(each.part for each in precisions), int(alone.sum()))]
