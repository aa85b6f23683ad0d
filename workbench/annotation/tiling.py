"""Making tiers as other tools write them fit the rule that intervals follow each other without gap or overlap."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from workbench.annotation.label import Label, Source
from workbench.annotation.label_array import Array, Labels
from workbench.annotation.model import Annotation, Tier, start_of
from workbench.errors import ContentError

ROUNDING = 0.001  # Labels that end within so many seconds of the audio's end were meant to end with it.
# Tools that count frames of 10 ms may round each of two neighbours outwards. Such neighbours were meant to meet.
SLIGHT_OVERLAP = 0.0201
SLIVER = 1e-6
MAX_OVERLAPPING = 100


def tiled(tier: Tier, start: float, end: float, overlap: float = SLIGHT_OVERLAP) -> list[Tier]:
    """`tier` with blanks in its gaps, then further tiers for any labels that do not fit on it.

    A label that overlaps the one before by at most `overlap` starts where that one ends.
    """
    if tier.is_points:
        return [replace(tier, start=start, end=end)]
    if _is_tiled(tier, start, end):
        return [tier]
    layers: list[list[Label]] = [[]]
    points = [label for label in tier.labels if label.end <= label.start and label.text]
    for label in sorted((label for label in tier.labels if label.end > label.start), key=start_of):
        for layer in layers:
            reached = layer[-1].end if layer else start
            if reached - overlap <= label.start and reached < label.end:
                layer.append(label._replace(start=reached) if label.start < reached + SLIVER else label)
                break
        else:
            layers.append([label])
            if len(layers) > MAX_OVERLAPPING:
                limit = f"the limit of {MAX_OVERLAPPING} labels"
                raise ContentError(f"more than {limit} overlap on “{tier.name}” at {label.start:.3f} s")
    names = [tier.name, *(f"{tier.name} {number}" for number in range(2, len(layers) + 1))]
    blanks = Source.MODEL if tier.model else tier.labels[0].source if tier.labels else Source.UNKNOWN
    tiers = [
        replace(tier, name=name, labels=Tier.spanning(name, layer, start, end, blanks).labels, start=start, end=end)
        for name, layer in zip(names, layers, strict=True)
    ]
    if not points:
        return tiers
    marks = Tier(f"{tier.name} points", sorted(points, key=start_of), start, end, is_points=True, model=tier.model)
    return [*tiers, marks] if layers[0] else [replace(marks, name=tier.name)]


def tiled_annotation(tiers: list[Tier], overlap: float = SLIGHT_OVERLAP, end: float = 0.0) -> Annotation:
    """Loose tiers as an annotation that runs from zero, or earlier, to `end` or their last label."""
    start = min([0.0, *(float(tier.labels.starts.min()) for tier in tiers if tier.labels)])
    end = max([end, *(float(tier.labels.ends.max()) for tier in tiers if tier.labels)])
    end = end if end > start else start + 1
    parts = tuple(part for tier in tiers for part in tiled(tier, start, end, overlap))
    return Annotation(parts, start, end, notices=_overlap_notices(tiers) if overlap == SLIGHT_OVERLAP else ())


def _slight_overlaps(labels: Labels) -> Array:
    """How far each of the ordered labels but the first starts before the last one's end, or 0 if that is no slip."""
    overlaps = labels.ends[:-1] - labels.starts[1:]
    return np.where((overlaps > 0) & (overlaps <= SLIGHT_OVERLAP) & (labels.ends[:-1] < labels.ends[1:]), overlaps, 0)


def _may_overlap(tier: Tier) -> bool:
    return not tier.is_points and bool((tier.labels.ends[:-1] > tier.labels.starts[1:]).any())


def _overlap_notices(tiers: Iterable[Tier]) -> tuple[str, ...]:
    return tuple(
        f"Neighbours on “{tier.name}” overlapped by rounding, and now meet."
        for tier in filter(_may_overlap, tiers)
        if (_slight_overlaps(tier.labels.where(tier.labels.starts.argsort(kind="stable"))) > SLIVER).any()
    )


def with_neighbours_meeting(annotation: Annotation) -> Annotation:
    """Let each label that overlaps the one before by a rounding start where that ends, and add a notice of it."""

    def mended(tier: Tier) -> Tier:
        labels = tier.labels
        starts = np.where(_slight_overlaps(labels) > 0, labels.ends[:-1], labels.starts[1:])
        return tier.with_labels(labels.with_columns(start=np.append(labels.starts[0], starts)))

    tiers = tuple(mended(tier) if _may_overlap(tier) else tier for tier in annotation.tiers)
    return replace(annotation, tiers=tiers, notices=annotation.notices + _overlap_notices(annotation.tiers))


def fitted(annotation: Annotation, duration: float) -> tuple[Annotation, list[str]]:
    """An annotation that can be edited over the whole of its audio, and notices of what was odd about it."""
    annotation, notices = with_neighbours_meeting(annotation), []
    start = min([0.0, annotation.start, *(tier.labels[0].start for tier in annotation.tiers if tier.labels)])
    last = max([0.0, *(tier.labels[-1].end for tier in annotation.tiers if tier.labels)])
    end = max(last, annotation.end)
    if last > duration + ROUNDING:
        notices.append(f"The labels end {(last - duration) * 1000:,.0f} ms after the audio.")
    if end < duration - ROUNDING:
        end = duration
    tiers = []
    for tier in annotation.tiers:
        parts = tiled(_stretched(tier, end), start, end)
        if len(parts) > 1:
            notices.append(f"Labels that do not fit on “{tier.name}” are shown on “{parts[1].name}”.")
        tiers += parts
    return replace(annotation, tiers=tuple(tiers), start=start, end=end, notices=()), [*notices, *annotation.notices]


def _stretched(tier: Tier, end: float) -> Tier:
    """Let a final blank grow to `end`, so that no boundary appears that nobody placed."""
    if tier.is_points or not tier.labels or tier.labels[-1].text or tier.labels[-1].end >= end:
        return tier
    return replace(tier.spliced(len(tier.labels) - 1, 1, [tier.labels[-1]._replace(end=end)]), end=end)


def _is_tiled(tier: Tier, start: float, end: float) -> bool:
    starts, ends = tier.labels.starts, tier.labels.ends
    return (
        bool(tier.labels)
        and (tier.start, tier.end, starts[0], ends[-1]) == (start, end, start, end)
        and np.array_equal(starts[1:], ends[:-1])
        and bool((ends > starts).all())
    )
