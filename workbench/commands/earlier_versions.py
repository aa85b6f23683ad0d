"""List a recording's earlier versions, and say how each differs from its present labels."""

from typing import NamedTuple

import numpy as np

from workbench.annotation.model import Annotation, Tier
from workbench.corpus.label_store import LabelStore
from workbench.corpus.recordings import Recording
from workbench.corpus.versions import Version
from workbench.errors import FileError
from workbench.progress import Progress


class ComparedVersion(NamedTuple):
    version: Version
    differences: str
    is_readable: bool


def compared_versions(
    labels: LabelStore, recording: Recording, present: Annotation, duration: float, progress: Progress
) -> list[ComparedVersion]:
    """Return the versions, newest first. `duration` is the recording's, in seconds."""
    versions, compared = labels.versions(recording), []
    for number, version in enumerate(versions):
        progress.report(number / len(versions), "Reading earlier versions")
        try:
            earlier = labels.fitted(labels.read_file(version.path), duration)
            compared.append(ComparedVersion(version, describe_differences(earlier, present), True))
        except FileError as error:
            compared.append(ComparedVersion(version, f"It cannot be read: {error.cause}", False))
    return compared


def describe_differences(earlier: Annotation, present: Annotation) -> str:
    """Say in a line how `earlier` differs, such as "phones: 2 labels, 1 boundary; lacks tones"."""
    now = {tier.name: tier for tier in present.tiers}
    parts = []
    for tier in earlier.tiers:
        if tier.name not in now:
            parts.append(f"also has {tier.name}")
        elif counts := _tier_differences(tier, now[tier.name]):
            parts.append(f"{tier.name}: {counts}")
    then = {tier.name for tier in earlier.tiers}
    parts += [f"lacks {name}" for name in now if name not in then]
    if earlier.checked != present.checked:
        parts.append("checked" if earlier.checked else "not checked")
    if parts:
        return "; ".join(parts)
    return "the same as now" if earlier == present else "the same texts and times"


def _tier_differences(earlier: Tier, present: Tier) -> str:
    """A boundary that has moved counts once, and so does a label whose text has changed."""
    sides = (earlier, present), (present, earlier)
    boundaries = max(len(np.setdiff1d(own.labels.starts, other.labels.starts)) for own, other in sides)
    texts = max(_texts_missing(own, other) for own, other in sides)
    names = ("point", "points") if earlier.is_points else ("boundary", "boundaries")
    counts = (texts, "label", "labels"), (boundaries, *names)
    return ", ".join(f"{count:,} {one if count == 1 else many}" for count, one, many in counts if count)


def _texts_missing(own: Tier, other: Tier) -> int:
    """Count the labels whose text the other tier has neither at their start, nor at their middle, nor at their end."""
    labels = own.labels.where(own.labels.has_text())
    if not labels or not other.labels:
        return len(labels)
    codes, starts = labels.codes_in(other.labels), other.labels.starts
    places = [starts.searchsorted(times, "right") for times in (labels.starts, labels.middles)]
    places.append(starts.searchsorted(labels.ends, "right" if own.is_points else "left"))
    is_found = np.logical_or.reduce([other.labels.codes[(after - 1).clip(0)] == codes for after in places])
    return int((~is_found).sum())
