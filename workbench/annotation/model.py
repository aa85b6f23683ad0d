"""Immutable labels, tiers and annotations. Times are in seconds."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from operator import attrgetter
from typing import NamedTuple

start_of, end_of = attrgetter("start"), attrgetter("end")


class Source(StrEnum):
    PERSON = "person"
    MODEL = "model"
    DERIVED = "derived"  # by rule, from another tier


class Label(NamedTuple):
    """An interval, or a point if `start == end`."""

    start: float
    end: float
    text: str = ""
    source: Source = Source.PERSON
    checked: bool = False
    confidence: float | None = None
    boundary_confidence: float | None = None  # of the start

    @property
    def duration(self) -> float:
        return self.end - self.start

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2

    @property
    def trusted(self) -> bool:
        """Whether a person made or checked it."""
        return self.source is Source.PERSON or self.checked


@dataclass(frozen=True)
class Tier:
    """Labels in time order: intervals, or points if `is_points`."""

    name: str
    labels: tuple[Label, ...]
    start: float
    end: float
    is_points: bool = False

    @classmethod
    def spanning(cls, name: str, labels: Iterable[Label], start: float, end: float) -> "Tier":
        """An interval tier in which blanks fill the gaps between ordered, disjoint `labels`."""
        tiled: list[Label] = []
        reached = start
        for label in labels:
            if label.start > reached:
                tiled.append(Label(reached, label.start))
            tiled.append(label)
            reached = label.end
        if reached < end or not tiled:
            tiled.append(Label(reached, end))
        return cls(name, tuple(tiled), tiled[0].start, tiled[-1].end)

    @property
    def speaker(self) -> str:
        """In an interview, tiers are named as "Mary - phones"."""
        return self.name.rpartition(" - ")[0]

    @property
    def role(self) -> str:
        """Its name without any speaker's."""
        return self.name.rpartition(" - ")[2]

    @property
    def labelled(self) -> list[Label]:
        return [label for label in self.labels if label.text.strip()]

    def index_at(self, time: float) -> int:
        """The last label that starts at or before `time`, else the first."""
        return max(0, bisect_right(self.labels, time, key=start_of) - 1)

    def text_at(self, time: float) -> str:
        label = self.labels[self.index_at(time)] if self.labels else None
        return label.text if label and label.start <= time <= label.end else ""

    def indices_between(self, start: float, end: float) -> range:
        """The intervals that overlap a span, or the points within it."""
        if self.is_points:
            return range(bisect_left(self.labels, start, key=end_of), bisect_right(self.labels, end, key=start_of))
        return range(bisect_right(self.labels, start, key=end_of), bisect_left(self.labels, end, key=start_of))

    def between(self, start: float, end: float) -> tuple[Label, ...]:
        indices = self.indices_between(start, end)
        return self.labels[indices.start : indices.stop]

    @property
    def boundaries(self) -> range:
        """Indices of the labels whose start can move: every point, and every interval but the first."""
        return range(0 if self.is_points else 1, len(self.labels))

    def nearest_boundary(self, time: float) -> int | None:
        after = bisect_left(self.labels, time, key=start_of)
        near = [index for index in (after - 1, after) if index in self.boundaries]
        return min(near, key=lambda index: abs(self.labels[index].start - time), default=None)

    def boundary_at(self, time: float, tolerance: float = 1e-9) -> int | None:
        index = self.nearest_boundary(time)
        return index if index is not None and abs(self.labels[index].start - time) <= tolerance else None

    def spliced(self, first: int, count: int, labels: Iterable[Label]) -> "Tier":
        return replace(self, labels=(*self.labels[:first], *labels, *self.labels[first + count :]))


@dataclass(frozen=True)
class Annotation:
    """All of a recording's tiers. `checked` says that a person has been through them."""

    tiers: tuple[Tier, ...]
    start: float
    end: float
    checked: bool = False

    @classmethod
    def of(cls, tiers: Iterable[Tier]) -> "Annotation":
        tiers = tuple(tiers)
        return cls(tiers, min(map(start_of, tiers), default=0.0), max(map(end_of, tiers), default=0.0))

    def find(self, name: str) -> Tier | None:
        """The first tier of this name; an exact match wins over one that differs in case or edge spaces."""
        exact = (tier for tier in self.tiers if tier.name == name)
        loose = (tier for tier in self.tiers if tier.name.strip().casefold() == name.strip().casefold())
        return next(exact, None) or next(loose, None)

    def __getitem__(self, name: str) -> Tier:
        if tier := self.find(name):
            return tier
        raise KeyError(name)

    def spliced(self, first: int, count: int, tiers: Iterable[Tier]) -> "Annotation":
        return replace(self, tiers=(*self.tiers[:first], *tiers, *self.tiers[first + count :]))

    def with_tier(self, index: int, tier: Tier) -> "Annotation":
        return self.spliced(index, 1, [tier])
