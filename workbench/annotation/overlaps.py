"""Comparing two interval tiers over time."""

from collections.abc import Iterable, Iterator

from workbench.annotation.label import Label
from workbench.annotation.model import Tier


def merged(labels: Iterable[Label]) -> list[Label]:
    """Join neighbours that have the same text."""
    joined: list[Label] = []
    for label in labels:
        if joined and joined[-1].text == label.text and label.start - joined[-1].end < 1e-9:
            joined[-1] = joined[-1]._replace(end=label.end, end_source=label.end_source)
        else:
            joined.append(label)
    return joined


def overlaps(reference: Tier, other: Tier, start: float, end: float) -> Iterator[tuple[Label, str]]:
    """Each stretch of a labelled reference within a span, with the other tier's text there."""
    for wanted in reference.between(start, end):
        for found in other.between(wanted.start, wanted.end) if wanted.text else ():
            yield wanted._replace(start=max(wanted.start, found.start), end=min(wanted.end, found.end)), found.text


def disagreements(reference: Tier, other: Tier, start: float, end: float) -> list[Label]:
    return merged(a._replace(text="") for a, found in overlaps(reference, other, start, end) if a.text != found)
