"""Scoring a recognised tier against its reference."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.annotation.model import Tier
from workbench.datasets.utterances import Utterance
from workbench.encoders.frames import frame_classes, frame_count
from workbench.evaluation.scores import Confusion, Edits, confidence_interval, edits

_LONGEST_ALIGNMENT = 2000  # labels; a longer recording is aligned in parts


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


def score_tier(pairs: Mapping[Utterance, tuple[Tier, Tier]], silent_element: str) -> TierScore:
    """From each utterance's reference and recognised tier. Frames with no reference are not counted."""
    counts = {utterance: frame_pairs(*tiers, frame_count(utterance.audio)) for utterance, tiers in pairs.items()}
    interval = confidence_interval(
        (group, sum(count for (a, b), count in own.items() if a == b), own.total())
        for group, own in zip(resampling_groups(list(counts)), counts.values(), strict=True)
    )
    total: Counter[tuple[str, str]] = Counter()
    for own in counts.values():
        total.update(own)
    return TierScore(Confusion.of(total), silent_element, interval, Edits.total(_edits(*t) for t in pairs.values()))


def resampling_groups(utterances: Sequence[Utterance]) -> Sequence[object]:
    """Speakers vary more than their recordings do, so where there are enough, they are what is redrawn."""
    speakers = [utterance.speaker for utterance in utterances]
    return speakers if len(set(speakers)) >= 5 else utterances


def frame_pairs(reference: Tier, recognised: Tier, count: int) -> Counter[tuple[str, str]]:
    names = sorted({label.text for label in (*reference.labelled, *recognised.labelled)})
    numbers = {name: number for number, name in enumerate(names)}
    wanted, found = (frame_classes(tier.labels, numbers, count) for tier in (reference, recognised))
    texts = np.array([*names, "(none)"])
    return Counter(zip(texts[wanted[wanted >= 0]].tolist(), texts[found[wanted >= 0]].tolist(), strict=True))


def _edits(reference: Tier, recognised: Tier) -> Edits:
    labelled, parts = reference.labelled, []
    for first in range(0, len(labelled), _LONGEST_ALIGNMENT):
        wanted = labelled[first : first + _LONGEST_ALIGNMENT]
        found = [a for a in recognised.between(wanted[0].start, wanted[-1].end) if reference.text_at(a.middle)]
        parts.append(edits([label.text for label in wanted], [label.text for label in found]))
    return Edits.total(parts)
