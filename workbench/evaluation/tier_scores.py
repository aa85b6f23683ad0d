"""Scoring a recognised tier against its reference, recording by recording."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from workbench.annotation.label_array import Labels
from workbench.annotation.model import Tier
from workbench.datasets.utterances import Utterance
from workbench.encoders.frames import frame_classes, frame_count
from workbench.evaluation.resampling import Resampling
from workbench.evaluation.scores import Confusion, Edits, edits

_LONGEST_ALIGNMENT = 2000  # A recording with more labels is aligned in parts.
_NO_ANSWER = "(none)"


@dataclass(frozen=True, eq=False)
class TierScore:
    frames: Confusion
    silent_element: str
    interval: tuple[float, float]
    edits: Edits

    @property
    def accuracy(self) -> float:
        return self.frames.accuracy()

    @property
    def accuracy_without_silence(self) -> float:
        return self.frames.accuracy(without=self.silent_element)


class TierTally:
    """The counts from which a `TierScore` is worked out. Frames with no reference are not counted."""

    def __init__(self) -> None:
        self._frames: Counter[tuple[str, str]] = Counter()
        self._edits = Edits()
        self._resampling = Resampling()

    def add(self, utterance: Utterance, reference: Tier, recognised: Tier) -> None:
        pairs = frame_pairs(reference, recognised, frame_count(utterance.audio))
        self._frames.update(pairs)
        self._edits = Edits.total([self._edits, *_edits(reference, recognised)])
        right = sum(count for (wanted, found), count in pairs.items() if wanted == found)
        self._resampling.add(utterance, right, pairs.total())

    def score(self, silent_element: str) -> TierScore:
        return TierScore(Confusion.of(self._frames), silent_element, self._resampling.interval(), self._edits)


def frame_pairs(reference: Tier, recognised: Tier, count: int) -> Counter[tuple[str, str]]:
    """How many of the first `count` frames have each pair of reference and recognised texts."""
    names = sorted({text for text in (*reference.labels.texts, *recognised.labels.texts) if text.strip()})
    numbers = {name: number for number, name in enumerate(names)}
    wanted, found = (frame_classes(tier.labels, numbers, count) for tier in (reference, recognised))
    answers = [_NO_ANSWER, *names]
    cells, counts = np.unique((wanted * len(answers) + found + 1)[wanted >= 0], return_counts=True)
    places = (divmod(cell, len(answers)) for cell in cells.tolist())
    return Counter({(names[a], answers[b]): n for (a, b), n in zip(places, counts.tolist(), strict=True)})


def _edits(reference: Tier, recognised: Tier) -> list[Edits]:
    labelled, parts = reference.labels.where(reference.labels.has_text()), []
    for first in range(0, len(labelled), _LONGEST_ALIGNMENT):
        wanted = labelled[first : first + _LONGEST_ALIGNMENT]
        found = recognised.between(wanted.starts[0], wanted.ends[-1])
        parts.append(edits(_texts(wanted), _texts(found.where(reference.has_text_at(found.middles)))))
    return parts


def _texts(labels: Labels) -> list[str]:
    return [labels.texts[code] for code in labels.codes.tolist()]
