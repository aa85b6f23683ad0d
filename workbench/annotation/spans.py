"""Cutting spans of time out of tiers, and laying labels over them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from workbench.annotation.label import Label
from workbench.annotation.label_array import Labels
from workbench.annotation.model import Annotation, Tier


def clipped(tier: Tier, start: float, end: float) -> Labels:
    """The parts of a tier's labels that lie within a span."""
    inside = tier.between(start, end) if end > start else tier.labels[:0]
    return inside.with_columns(start=inside.starts.clip(start, None), end=inside.ends.clip(None, end))


def shifted(labels: Iterable[Label], seconds: float) -> Labels:
    array = Labels.of(labels)
    return array.with_columns(start=array.starts + seconds, end=array.ends + seconds)


def part_of(tier: Tier, start: float, end: float) -> Tier:
    """The labels of a span, timed from its start."""
    finished = tuple((max(a, start) - start, min(b, end) - start) for a, b in tier.finished if a <= end and b >= start)
    labels = shifted(clipped(tier, start, end), -start)
    return replace(tier, labels=labels, start=0.0, end=end - start, finished=finished)


def excerpt(annotation: Annotation, start: float, end: float) -> Annotation:
    tiers = tuple(part_of(tier, start, end) for tier in annotation.tiers)
    return replace(annotation, tiers=tiers, start=0.0, end=end - start)


def overlaid(tier: Tier, labels: Sequence[Label]) -> Tier:
    """An interval tier with ordered, disjoint `labels` laid over it; what they cover is cut away."""
    if not labels:
        return tier
    first, last = tier.index_at(labels[0].start), tier.index_at(labels[-1].end)
    start, end = tier.labels[first].start, tier.labels[last].end
    result: list[Label] = []
    reached = start
    for label in labels:
        if label.start > reached:
            result += clipped(tier, reached, label.start)
        result.append(label)
        reached = label.end
    part = Tier.spanning(tier.name, [*result, *clipped(tier, reached, end)], start, end)
    spliced = tier.spliced(first, last + 1 - first, part.labels)
    return replace(spliced, start=spliced.labels[0].start, end=spliced.labels[-1].end)
