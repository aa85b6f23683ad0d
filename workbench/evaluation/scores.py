"""Confusions, accuracies and their confidence intervals. Counts are summed before they are divided."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workbench.acoustics.sound import Array

_DRAWS = 500  # The bootstrap redraws its groups so many times.


@dataclass(frozen=True, eq=False)
class Confusion:
    labels: list[str]
    counts: Array  # rows are the reference, columns the answer
    answers: list[str] | None = None  # the columns, where they are not the same labels as the rows

    @property
    def columns(self) -> list[str]:
        return self.labels if self.answers is None else self.answers

    @classmethod
    def across(cls, counted: Counter[tuple[str, str]]) -> "Confusion":
        """Between two different inventories."""
        rows, columns = (sorted({pair[side] for pair in counted}) for side in (0, 1))
        return cls(
            rows, np.array([[counted[a, b] for b in columns] for a in rows]).reshape(len(rows), len(columns)), columns
        )

    @classmethod
    def of(cls, pairs: Mapping[tuple[str, str], float] | Iterable[tuple[str, str]]) -> "Confusion":
        counted = Counter(pairs)
        labels = sorted({label for pair in counted for label in pair})
        return cls(labels, np.array([counted[a, b] for a in labels for b in labels]).reshape(len(labels), len(labels)))

    @property
    def total(self) -> int:
        return round(self.counts.sum())

    @property
    def shares(self) -> Array:
        """Each count as a share of its row's total."""
        return self.counts / np.maximum(self.counts.sum(axis=1, keepdims=True), 1e-9)

    def accuracy(self, without: str | None = None) -> float:
        """Per cent right, leaving out the reference label `without`."""
        rows = np.array([label != without for label in self.labels], bool)
        return percent(self.counts.diagonal()[rows].sum(), self.counts[rows].sum())

    @property
    def kappa(self) -> float:
        """Cohen's: agreement beyond what the two sides' habits would give by chance."""
        if not (total := self.counts.sum()):
            return np.nan
        chance = self.counts.sum(axis=0) @ self.counts.sum(axis=1) / total**2
        return float((self.accuracy() / 100 - chance) / (1 - chance)) if chance < 1 else np.nan


def percent(part: float, whole: float) -> float:
    return float(100 * part / whole) if whole else np.nan


def confidence_interval(outcomes: Iterable[tuple[Hashable, float, float]]) -> tuple[float, float]:
    """The 95% bootstrap interval of a percentage, from (group, right, all) counts. Whole groups are redrawn."""
    groups: dict[Hashable, Array] = {}
    for group, right, total in outcomes:
        groups[group] = groups.get(group, 0) + np.array([right, total])
    counts = np.array([pair for pair in groups.values() if pair[1]])
    if len(counts) < 2:
        return np.nan, np.nan
    chance, shares = np.random.default_rng(0), np.full(len(counts), 1 / len(counts))
    right, total = np.transpose([chance.multinomial(len(counts), shares) @ counts for _ in range(_DRAWS)])
    low, high = np.percentile(100 * right / total, [2.5, 97.5])
    return float(low), float(high)


class Edits(NamedTuple):
    """How a recognised sequence of labels differs from the reference, as HTK counts it."""

    labels: int = 0
    hits: int = 0
    insertions: int = 0

    @classmethod
    def total(cls, each: Iterable["Edits"]) -> "Edits":
        return cls(*map(sum, zip(*each, strict=True)))

    @property
    def figures(self) -> dict[str, float]:
        counts = {"correct": self.hits, "insertions": self.insertions, "accuracy": self.hits - self.insertions}
        return {name: percent(count, self.labels) for name, count in counts.items()}


def edits(reference: Sequence[str], recognised: Sequence[str]) -> Edits:
    """By the cheapest alignment under HTK's costs: 7 for an insertion or a deletion, 10 for a substitution."""
    # Each cell packs its cost above its tally of insertions, so that a row is a few array operations.
    unit, found = 1 << 24, np.array(recognised, str)
    inserted = np.arange(len(found) + 1) * (7 * unit + 1)
    row = inserted
    for label in reference:
        step = row + 7 * unit
        step[1:] = np.minimum(step[1:], row[:-1] + 10 * unit * (found != label))
        row = np.minimum.accumulate(step - inserted) + inserted
    cost, insertions = divmod(int(row[-1]), unit)
    deletions = len(reference) - len(found) + insertions
    substitutions = (cost - 7 * (insertions + deletions)) // 10
    return Edits(len(reference), len(reference) - deletions - substitutions, insertions)
