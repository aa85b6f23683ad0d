"""Comparing two interval tiers over time."""

from collections.abc import Iterable, Iterator

from workbench.annotation.model import Label, Tier


def merged(labels: Iterable[Label]) -> list[Label]:
    """With neighbours that have the same text joined."""
    joined: list[Label] = []
    for label in labels:
        if joined and joined[-1].text == label.text and label.start - joined[-1].end < 1e-9:
            joined[-1] = joined[-1]._replace(end=label.end)
        else:
            joined.append(label)
    return joined


def overlaps(reference: Tier, other: Tier, start: float, end: float) -> Iterator[tuple[Label, str]]:
    """Each stretch of a labelled reference within a span, with the other tier's text there."""
    for wanted in reference.between(start, end):
        for found in other.between(wanted.start, wanted.end) if wanted.text else ():
            yield Label(max(wanted.start, found.start), min(wanted.end, found.end), wanted.text), found.text


def disagreements(reference: Tier, other: Tier, start: float, end: float) -> list[Label]:
    return merged(Label(a.start, a.end) for a, found in overlaps(reference, other, start, end) if a.text != found)
