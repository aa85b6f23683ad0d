"""Immutable tiers and annotations. Times are in seconds."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from operator import attrgetter

import numpy as np

from workbench.annotation.label import Label, Source, Span
from workbench.annotation.label_array import Array, Labels

start_of, end_of = attrgetter("start"), attrgetter("end")


class Role(StrEnum):
    UTTERANCES = "utterances"
    WORDS = "words"
    PHONES = "phones"
    GUESSES = "guesses"  # A recogniser chose these words, so they are never taken for what was said.
    ALTERNATIVE = "alternative"  # This is a second version of another tier, kept only for comparison.
    OTHER = "other"


@dataclass(frozen=True, init=False)
class Tier:
    """Labels in time order: intervals, or points if `is_points`.

    `model` names the model that is on record as having made the tier. `finished` holds the regions that a person has
    checked, in order. `role`, `speaker` and `bare_name`, the name without the speaker's, are worked out on reading.
    `participant` is the person whom an ELAN file names for the tier, and `parent` the tier that it depends on there.
    """

    name: str
    labels: Labels
    start: float
    end: float
    is_points: bool
    model: str
    finished: tuple[Span, ...]
    role: Role = field(compare=False)
    speaker: str = field(compare=False)
    bare_name: str = field(compare=False)
    participant: str = field(compare=False)
    parent: str = field(compare=False)

    def __init__(
        self,
        name: str,
        labels: Iterable[Label],
        start: float,
        end: float,
        is_points: bool = False,
        model: str = "",
        finished: tuple[Span, ...] = (),
        role: Role = Role.OTHER,
        speaker: str = "",
        bare_name: str = "",
        participant: str = "",
        parent: str = "",
    ) -> None:
        array = Labels.of(labels)
        vars(self).update(
            name=name,
            labels=array if array.finished == finished else replace(array, finished=finished),
            start=start,
            end=end,
            is_points=is_points,
            model=model,
            finished=finished,
            role=role,
            speaker=speaker,
            bare_name=bare_name if speaker and bare_name else name,
            participant=participant,
            parent=parent,
        )

    @classmethod
    def spanning(
        cls, name: str, labels: Iterable[Label], start: float, end: float, blanks: Source = Source.UNKNOWN
    ) -> "Tier":
        """An interval tier in which blanks from the source `blanks` fill the gaps between ordered, disjoint labels."""
        tiled: list[Label] = []
        reached = start
        for label in labels:
            if label.start > reached:
                tiled.append(Label(reached, label.start, "", blanks))
            tiled.append(label)
            reached = label.end
        if reached < end or not tiled:
            tiled.append(Label(reached, end, "", blanks))
        return cls(name, tiled, tiled[0].start, tiled[-1].end)

    def with_labels(self, labels: Iterable[Label]) -> "Tier":
        return replace(self, labels=Labels.of(labels))

    def spliced(self, first: int, count: int, labels: Iterable[Label]) -> "Tier":
        return self.with_labels(Labels.joined([self.labels[:first], Labels.of(labels), self.labels[first + count :]]))

    def for_speaker(self, speaker: str) -> "Tier":
        """The tier as one speaker's among several, named as "Mary - phones"."""
        return replace(self, name=f"{speaker} - {self.bare_name}", speaker=speaker) if speaker else self

    @property
    def labelled(self) -> list[Label]:
        """The labels that are more than blank."""
        return list(self.labels.where(self.labels.has_text()))

    @property
    def is_blank(self) -> bool:
        return not self.labels.has_text().any()

    @property
    def is_untouched(self) -> Array:
        """Whether each label is on record as a model's, with no person having changed, emptied or checked it."""
        return self.labels.is_from(Source.MODEL, Source.DERIVED) & ~self.labels.is_checked & bool(self.model)

    def index_at(self, time: float) -> int:
        """The last label that starts at or before `time`, else the first."""
        return max(0, int(self.labels.starts.searchsorted(time, "right")) - 1)

    def text_at(self, time: float) -> str:
        label = self.labels[self.index_at(time)] if self.labels else None
        return label.text if label and label.start <= time <= label.end else ""

    def has_text_at(self, times: Array) -> Array:
        """Whether a label that is more than blank covers each of `times`."""
        if not self.labels:
            return np.zeros(len(times), bool)
        indices = self.labels.starts.searchsorted(times, "right") - 1
        return (indices >= 0) & (times <= self.labels.ends[indices]) & self.labels.has_text()[indices]

    def indices_between(self, start: float, end: float) -> range:
        """The intervals that overlap a span, or the points within it."""
        starts, ends = self.labels.starts, self.labels.ends
        if self.is_points:
            return range(ends.searchsorted(start, "left"), starts.searchsorted(end, "right"))
        return range(ends.searchsorted(start, "right"), starts.searchsorted(end, "left"))

    def between(self, start: float, end: float) -> Labels:
        indices = self.indices_between(start, end)
        return self.labels[indices.start : indices.stop]

    @property
    def boundaries(self) -> range:
        """Indices of the labels whose start can move: every point, and every interval but the first."""
        return range(0 if self.is_points else 1, len(self.labels))

    def nearest_boundary(self, time: float) -> int | None:
        after = int(self.labels.starts.searchsorted(time))
        near = [index for index in (after - 1, after) if index in self.boundaries]
        return min(near, key=lambda index: abs(self.labels.starts[index] - time), default=None)

    def boundary_at(self, time: float, tolerance: float = 1e-7) -> int | None:
        index = self.nearest_boundary(time)
        return index if index is not None and abs(self.labels.starts[index] - time) <= tolerance else None


@dataclass(frozen=True)
class Annotation:
    """All of a recording's tiers. `checked` says that a person has been through those that were then shown.

    `notices` say what had to be mended when the labels were read.
    """

    tiers: tuple[Tier, ...]
    start: float
    end: float
    checked: bool = False
    notices: tuple[str, ...] = field(default=(), compare=False)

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

    def by_speaker(self, role: Role) -> dict[str, Tier]:
        """The tiers that have a role, by their speaker. Where no name is given, the speaker is ""."""
        return {tier.speaker: tier for tier in self.tiers if tier.role is role}

    def index_of(self, tier: Tier) -> int:
        return next(index for index, each in enumerate(self.tiers) if each is tier)

    def with_tiers(self, tiers: Iterable[Tier]) -> "Annotation":
        return replace(self, tiers=tuple(tiers))

    def spliced(self, first: int, count: int, tiers: Iterable[Tier]) -> "Annotation":
        return self.with_tiers((*self.tiers[:first], *tiers, *self.tiers[first + count :]))

    def with_tier(self, index: int, tier: Tier) -> "Annotation":
        return self.spliced(index, 1, [tier])

    def replacing(self, old: Tier, new: Tier) -> "Annotation":
        return self.with_tier(self.index_of(old), new)
