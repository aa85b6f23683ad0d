"""Ordered, disjoint spans of time, such as the regions of a tier that a person has finished."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from workbench.annotation.label import Span
from workbench.annotation.label_array import Array


def with_region(regions: Sequence[Span], span: Span) -> tuple[Span, ...]:
    joined: list[Span] = []
    for start, end in sorted([*regions, span]):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return tuple(joined)


def without_region(regions: Sequence[Span], span: Span) -> tuple[Span, ...]:
    low, high = span
    before = [(start, min(end, low)) for start, end in regions if start < low]
    after = [(max(start, high), end) for start, end in regions if end > high]
    return (*before, *after)


def runs(mask: Array) -> Iterator[tuple[bool, int, int]]:
    """Each run of equal values in a mask: the value, its first index, and the index after its last."""
    edges = [0, *(np.flatnonzero(np.diff(mask)) + 1).tolist(), len(mask)] if len(mask) else []
    return ((bool(mask[first]), first, stop) for first, stop in pairwise(edges))
