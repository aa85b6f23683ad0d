"""Comparing what a taught model found with a person's labels, in the stretches that they finished."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.stats import binomtest

from workbench.acoustics.front_ends import STEP
from workbench.annotation.label import Label
from workbench.evaluation.scores import Confusion, confidence_interval, percent
from workbench.teaching.lessons import UNNAMED, Lesson
from workbench.teaching.tasks import Kind, Task

NONE = "(none)"
_NEAR = 0.03  # A point, or a very short interval, is found if the other comes within so many seconds.
_MANY = 0.3
CLOSE = 0.01  # An edge is right if it is within so many seconds.


class Pair(NamedTuple):
    """A person's label and the model's for it. Either may be missing."""

    lesson: Lesson
    wanted: Label | None
    found: Label | None

    @property
    def texts(self) -> tuple[str, str]:
        wanted, found = ((label.text or UNNAMED) if label else NONE for label in (self.wanted, self.found))
        return wanted, found

    @property
    def label(self) -> Label:
        label = self.wanted or self.found
        assert label
        return label

    @property
    def errors(self) -> list[float]:
        """By how many seconds each edge is out."""
        if not (self.wanted and self.found):
            return []
        start, end = (round(abs(a - b), 6) for a, b in zip(self.wanted.span, self.found.span, strict=True))
        return [start, end] if self.wanted.duration else [start]


def _paired(lesson: Lesson, wanted: Sequence[Label], found: Sequence[Label]) -> list[Pair]:
    """Each label goes with the free one that it shares most with, if that is half of the shorter or they are near."""
    starts, ends = np.array([label.span for label in found]).reshape(-1, 2).T
    is_free, pairs = np.ones(len(found), bool), []
    for label in wanted:
        first, last = ends.searchsorted(label.start - _NEAR), starts.searchsorted(label.end + _NEAR)
        shared = np.minimum(ends[first:last], label.end) - np.maximum(starts[first:last], label.start)
        shorter = np.minimum(ends[first:last] - starts[first:last], label.duration)
        fits = is_free[first:last] & (shared >= np.where(shorter < _NEAR, -_NEAR, shorter / 2))
        best = first + int(np.where(fits, shared, -np.inf).argmax()) if fits.any() else None
        pairs.append(Pair(lesson, label, None if best is None else found[best]))
        is_free[[] if best is None else best] = False
    return pairs + [Pair(lesson, None, label) for label, free in zip(found, is_free, strict=True) if free]


def _texts_at(labels: Sequence[Label], times: np.ndarray) -> np.ndarray:
    """The text at each time, which is blank between labels."""
    places = np.searchsorted(np.ravel([label.span for label in labels]), times, "right")
    return np.array(["", *(text for label in labels for text in (label.text, ""))], object)[places]


@dataclass
class TaughtScore:
    task: Task
    pairs: list[Pair] = field(default_factory=list)
    frames: list[tuple[int, int]] = field(default_factory=list)  # For each second: twice the shared, and all marked.

    def add(self, lesson: Lesson, found: Sequence[Label]) -> None:
        wanted = [label._replace(text=self.task.one_text or label.text) for label in lesson.examples]
        is_judged = lesson.covers(np.array([label.middle for label in found]))
        self.pairs += _paired(lesson, wanted, [label for label, judged in zip(found, is_judged, strict=True) if judged])
        for start, end in lesson.finished:
            times = np.arange(start + STEP / 2, end, STEP)
            one, other = _texts_at(wanted, times), _texts_at(found, times)
            shared, marked = 2 * ((one == other) & (one != "")), 1 * (one != "") + (other != "")
            seconds = np.arange(len(times)) // round(1 / STEP)
            self.frames += zip(*(np.bincount(seconds, each).astype(int) for each in (shared, marked)), strict=True)

    def _share(self, side: str) -> float:
        own = [pair for pair in self.pairs if getattr(pair, side)]
        return percent(sum(pair.texts[0] == pair.texts[1] for pair in own), len(own))

    @property
    def precision(self) -> float:
        """The per cent of the model's labels that a person has too, with the same text."""
        return self._share("found")

    @property
    def recall(self) -> float:
        return self._share("wanted")

    @property
    def errors_ms(self) -> np.ndarray:
        return 1000 * np.array([error for pair in self.pairs for error in pair.errors])

    @property
    def confusion(self) -> Confusion:
        return Confusion.of(Counter(pair.texts for pair in self.pairs))

    @property
    def chance(self) -> float:
        """The per cent that would be named rightly by always giving the commonest text."""
        return percent(max(Counter(p.texts[0] for p in self.pairs if p.wanted).values(), default=0), len(self.pairs))

    @property
    def _is_by_frame(self) -> bool:
        """Where most labels touch the next, as syllables do, frames would be right however they were divided."""
        wanted = [pair.wanted for pair in self.pairs if pair.wanted]
        touching = sum(abs(after.start - before.end) < STEP for before, after in pairwise(wanted))
        return self.task.kind is Kind.EVENTS and not self.task.is_points and touching < _MANY * len(wanted)

    @property
    def measure(self) -> str:
        """What the one figure that sums this task up is called."""
        if self.task.kind is Kind.EVENTS:
            return "frame F1" if self._is_by_frame else "F1"
        return "named rightly" if self.task.kind is Kind.NAMES else f"placed within {CLOSE * 1000:.0f} ms"

    def _counts(self) -> Sequence[tuple[int, int]]:
        if self._is_by_frame:
            return self.frames
        if self.task.kind is Kind.EVENTS:
            return [(2 * (p.texts[0] == p.texts[1]), bool(p.wanted) + bool(p.found)) for p in self.pairs]
        if self.task.kind is Kind.NAMES:
            return [(pair.texts[0] == pair.texts[1], 1) for pair in self.pairs]
        return [(max(pair.errors, default=1) <= CLOSE + 1e-9, 1) for pair in self.pairs if pair.wanted]

    @property
    def value(self) -> float:
        return percent(sum(right for right, _ in self._counts()), sum(total for _, total in self._counts()))

    @property
    def interval(self) -> tuple[float, float]:
        if self.task.kind is Kind.EVENTS or not self._counts():
            return confidence_interval((number, *counts) for number, counts in enumerate(self._counts()))
        rights = [right for right, _ in self._counts()]
        low, high = binomtest(int(sum(rights)), len(rights)).proportion_ci(method="wilson")
        return 100 * float(low), 100 * float(high)
