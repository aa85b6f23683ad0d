"""Scores for ranked vowel labels, summed token by token."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from workbench.acoustics.sound import Array
from workbench.datasets.utterances import Utterance
from workbench.evaluation.resampling import Resampling
from workbench.evaluation.scores import Confusion, percent

_BINS = 10  # Calibration is measured over so many equal ranges of probability.


@dataclass(frozen=True, eq=False)
class VowelScore:
    confusion: Confusion
    top: list[float]  # These are the per cents of tokens whose label is among the first one, two and three.
    interval: tuple[float, float]
    calibration_error: float  # This is the expected gap between the first choice's probability and its accuracy.
    unlearnt: Counter[str]  # These are the tested labels that the classifier had not learnt.


class VowelTally:
    """The counts from which a `VowelScore` is worked out."""

    def __init__(self) -> None:
        self._pairs: Counter[tuple[str, str]] = Counter()
        self._ranks: Counter[float] = Counter()
        self._unlearnt: Counter[str] = Counter()
        self._gaps: Array = np.zeros(_BINS)
        self._resampling = Resampling()

    def add(self, utterance: Utterance, label: str, best: str, rank: float, confidence: float) -> None:
        """Count one token, whose `label` was given `rank`, and whose `best` answer had probability `confidence`."""
        self._pairs[label, best] += 1
        self._ranks[rank] += 1
        if rank == np.inf:
            self._unlearnt[label] += 1
        self._gaps[min(int(confidence * _BINS), _BINS - 1)] += confidence - (rank == 1)
        self._resampling.add(utterance, int(rank == 1), 1)

    def score(self) -> VowelScore:
        total = self._ranks.total()
        top = [percent(sum(count for rank, count in self._ranks.items() if rank <= k), total) for k in (1, 2, 3)]
        gap = float(np.abs(self._gaps).sum() / total) if total else np.nan
        return VowelScore(Confusion.of(self._pairs), top, self._resampling.interval(), gap, self._unlearnt)
