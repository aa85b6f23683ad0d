"""How far people agree: on vowels' labels (Phillips's Tables 2 and 3), and on whole segmentations."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations
from typing import Any

import numpy as np

from workbench.annotation.label import Label
from workbench.annotation.model import Tier
from workbench.evaluation.scores import Confusion, percent
from workbench.vowels.listeners import NOT_SURE
from workbench.vowels.tokens import TRANSCRIPTION

TOLERANCES = (10, 20, 50)  # ms
NOTHING = "(none)"


@dataclass(frozen=True)
class PairAgreement:
    first: str
    second: str
    tokens: int
    sure: float  # per cent, of the tokens on which no listener was unsure
    overall: float  # per cent of all, with "not sure" as an error
    kappa: float  # over the sure tokens


@dataclass(frozen=True)
class ListenerAgreement:
    pairs: list[PairAgreement]
    between_listeners: Confusion  # averaged over ordered pairs
    with_transcription: Confusion  # averaged over listeners; rows are the transcription

    def average(self, with_transcription: bool) -> tuple[float, float]:
        """Of `sure` and `overall`, over pairs of listeners or over each listener with the transcription."""
        rows = [(p.sure, p.overall) for p in self.pairs if (p.second == TRANSCRIPTION) == with_transcription]
        sure, overall = np.ma.masked_invalid(rows or [(np.nan, np.nan)]).mean(axis=0).filled(np.nan)
        return float(sure), float(overall)


def listener_agreement(judged: Mapping[str, Mapping[Any, str]], transcription: Mapping[Any, str]) -> ListenerAgreement:
    """Each pair is compared on the tokens that both labelled."""
    sources = {**judged, TRANSCRIPTION: transcription}
    doubted = {token for own in judged.values() for token, label in own.items() if label == NOT_SURE}

    def shared(a: str, b: str) -> dict[Hashable, tuple[str, str]]:
        return {token: (label, sources[b][token]) for token, label in sources[a].items() if token in sources[b]}

    def averaged(names: Iterable[tuple[str, str]]) -> Confusion:
        each = [labels for a, b in names if (labels := list(shared(a, b).values()))]
        counts = Counter(pair for labels in each for pair in labels)
        return Confusion.of({pair: count / len(each) for pair, count in counts.items()})

    pairs = []
    for a, b in combinations(sources, 2):
        if labels := shared(a, b):
            sure = Confusion.of(pair for token, pair in labels.items() if token not in doubted)
            overall = percent(sum(x == y != NOT_SURE for x, y in labels.values()), len(labels))
            pairs.append(PairAgreement(a, b, len(labels), sure.accuracy(), overall, sure.kappa))
    return ListenerAgreement(pairs, averaged(permutations(judged, 2)), averaged((TRANSCRIPTION, a) for a in judged))


@dataclass(frozen=True)
class SegmentAgreement:
    first: str
    second: str
    tier: str
    recordings: int
    labels: Confusion  # of matched segments; an unmatched one is paired with NOTHING
    within: dict[int, float]  # per cent of both sides' boundaries that have a partner within so many ms
    mean_ms: float  # between partners


def segment_agreement(first: str, second: str, tiers: Sequence[tuple[Tier, Tier]]) -> SegmentAgreement:
    labels: list[tuple[str, str]] = []
    gaps: list[float] = []
    boundaries = 0
    for a, b in tiers:
        matched = matched_labels(a.labelled, b.labelled)
        labels += [(x.text.strip() if x else NOTHING, y.text.strip() if y else NOTHING) for x, y in matched]
        inner = _boundaries(a), _boundaries(b)
        boundaries += len(inner[0]) + len(inner[1])
        edges = {pair for x, y in matched if x and y for pair in ((x.start, y.start), (x.end, y.end))}
        free = set(inner[0]), set(inner[1])
        for x_time, y_time in sorted(edges, key=lambda pair: abs(pair[0] - pair[1])):
            if x_time in free[0] and y_time in free[1]:
                free[0].remove(x_time)
                free[1].remove(y_time)
                gaps.append(abs(x_time - y_time) * 1000)
    within = {ms: percent(2 * sum(gap <= ms + 1e-6 for gap in gaps), boundaries) for ms in TOLERANCES}
    mean = float(np.mean(gaps)) if gaps else np.nan
    return SegmentAgreement(first, second, tiers[0][0].name, len(tiers), Confusion.of(labels), within, mean)


def _boundaries(tier: Tier) -> set[float]:
    edges = {time for label in tier.labelled for time in (label.start, label.end)}
    return edges if tier.is_points else edges - {tier.start, tier.end}


def matched_labels(first: Sequence[Label], second: Sequence[Label]) -> list[tuple[Label | None, Label | None]]:
    """Pairs labels in order, preferring those that overlap and have the same text. Only near ones are tried."""
    other = Tier("", tuple(second), 0, 0)
    # best[j] is the best chain, as (score, i, j, earlier chain), that uses nothing of `second` from j on.
    chain: tuple[Any, ...] = (0.0,)
    best, filled = [chain] * (len(second) + 1), 0
    for i, a in enumerate(first):
        near = other.indices_between(a.start - 0.15, a.end + 0.15)
        best[filled : near.stop + 1] = [best[filled]] * max(0, near.stop + 1 - filled)
        filled = max(filled, near.stop)
        before = best[near.start : near.stop]
        for j, earlier in zip(near, before, strict=True):
            b = second[j]
            overlap = (min(a.end, b.end) - max(a.start, b.start) + 0.02) / (
                max(a.end, b.end) - min(a.start, b.start) + 0.02
            )
            gain = overlap + (a.text.strip() == b.text.strip())
            options = best[j + 1], best[j], (earlier[0] + gain, i, j, earlier)
            best[j + 1] = max(options, key=lambda option: option[0])
    partners, chain = {}, best[filled]
    while len(chain) > 1:
        partners[chain[1]], chain = chain[2], chain[3]
    taken = set(partners.values())
    unmatched = [(None, b) for j, b in enumerate(second) if j not in taken]
    return [*((a, second[partners[i]] if i in partners else None) for i, a in enumerate(first)), *unmatched]
