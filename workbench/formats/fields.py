"""Pieces that the label formats share."""

import math
from collections.abc import Iterator, Sequence

from workbench.annotation.label import Label
from workbench.annotation.model import Annotation, Tier
from workbench.errors import ContentError

MAX_LABELS = 2_000_000
MAX_LABEL_LENGTH = 200_000  # So many characters are the transcript of about four hours.


def check_count(count: int) -> None:
    if count > MAX_LABELS:
        raise ContentError(f"holds more than the limit of {MAX_LABELS:,} labels")


def check_lengths(annotation: Annotation) -> None:
    for tier in annotation.tiers:
        if max(map(len, [tier.name, *tier.labels.texts])) > MAX_LABEL_LENGTH:
            limit = f"{MAX_LABEL_LENGTH:,} characters"
            raise ContentError(f"a label on “{tier.name[:40]}” is longer than the limit of {limit}")


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Lines that are not blank."""
    check_count(text.count("\n"))
    return ((number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip())


def to_number(field: str) -> float | None:
    """A finite number, with a decimal point or comma."""
    try:
        value = float(field.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def span(fields: list[str], line: int, per_second: float = 1) -> tuple[float, float]:
    """The start and end that a line opens with."""
    start, end = map(to_number, [*fields, "", ""][:2])
    if start is None or end is None:
        raise ContentError(f"expected a start and an end time, found “{' '.join(fields)[:60]}”", line)
    if end < start:
        raise ContentError(f"the label ends ({fields[1]}) before it starts ({fields[0]})", line)
    return start / per_second, end / per_second


def loose_tier(name: str, labels: list[Label]) -> Tier:
    """A tier that has yet to be tiled."""
    return Tier(name, labels, 0.0, 0.0)


def one_line_labels(annotation: Annotation) -> Sequence[Label]:
    """The only tier's labels, for formats that give each one line."""
    (tier,) = annotation.tiers
    for label in tier.labels:
        if "\n" in label.text:
            raise ContentError(f"cannot hold the line break in the label at {label.start:.3f} s on “{tier.name}”")
    return tier.labels
