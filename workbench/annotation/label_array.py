"""A tier's labels as one array, of 32 bytes a label. `Label`s are made only as they are asked for."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from math import inf
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from workbench.annotation.label import Label, Source, Span
from workbench.storage import returnable_memory

Array = NDArray[Any]

# Stored files hold these rows and codes as they are, so a change here needs a new version of those formats.
ROW = np.dtype(
    [
        ("start", "<f8"),
        ("end", "<f8"),
        ("text", "<u4"),  # This is a place in the table of texts.
        ("confidence", "<i4"),  # Confidences are in millionths, and negative where there is none.
        ("boundary_confidence", "<i4"),
        ("source", "u1"),
        ("start_source", "u1"),
        ("end_source", "u1"),
        ("accepted", "?"),
    ]
)
SOURCES = (Source.UNKNOWN, Source.PERSON, Source.MODEL, Source.DERIVED)
CODES = {source: code for code, source in enumerate(SOURCES)}
SOURCE_COLUMNS = ("source", "start_source", "end_source")
NO_CONFIDENCE = -1
_OPAQUE_ROW = np.dtype((np.void, ROW.itemsize))  # Rows are copied several times faster when they have no fields.
_AT_ONCE, _IN_A_PART = 4096, 16_000


def _new_rows(count: int) -> Array:
    return np.frombuffer(returnable_memory(count * ROW.itemsize), ROW)


@dataclass(frozen=True, eq=False, repr=False)
class Labels(Sequence[Label]):
    """An immutable sequence of labels. `texts` holds each text once, and may hold some that no row uses."""

    rows: Array
    texts: tuple[str, ...]
    finished: tuple[Span, ...] = ()

    @classmethod
    def of(cls, labels: Iterable[Label]) -> "Labels":
        if isinstance(labels, Labels):
            return labels
        places: dict[str, int] = {}
        rows = (
            (
                label.start,
                label.end,
                places.setdefault(label.text, len(places)),
                NO_CONFIDENCE if label.confidence is None else round(label.confidence * 1e6),
                NO_CONFIDENCE if label.boundary_confidence is None else round(label.boundary_confidence * 1e6),
                CODES[label.source],
                CODES[label.start_source or label.source],
                CODES[label.end_source or label.source],
                label.accepted,
            )
            for label in labels
        )
        return cls(np.fromiter(rows, ROW), tuple(places))

    @classmethod
    def blank(cls, count: int) -> "Labels":
        """So many empty labels of unknown source at time zero, whose rows a reader may fill in."""
        rows = _new_rows(count)
        rows["confidence"] = rows["boundary_confidence"] = NO_CONFIDENCE
        return cls(rows, ("",))

    @classmethod
    def joined(cls, parts: Sequence["Labels"]) -> "Labels":
        texts = parts[0].texts
        places: dict[str, int] = {}
        new_codes: dict[int, Array] = {}
        rows = np.concatenate([part.rows.view(_OPAQUE_ROW) for part in parts]).view(ROW)
        first = 0
        for part in parts:
            if part.texts is not texts:
                if id(part.texts) not in new_codes:
                    places = places or {text: place for place, text in enumerate(texts)}
                    new_codes[id(part.texts)] = np.array([places.setdefault(t, len(places)) for t in part.texts], int)
                rows["text"][first : first + len(part)] = new_codes[id(part.texts)][part.codes]
            first += len(part)
        return cls(rows, tuple(places) if len(places) > len(texts) else texts)

    # Columns

    @cached_property
    def starts(self) -> Array:
        return self.rows["start"]

    @cached_property
    def ends(self) -> Array:
        return self.rows["end"]

    @property
    def middles(self) -> Array:
        return (self.starts + self.ends) / 2

    @property
    def codes(self) -> Array:
        return self.rows["text"]

    @property
    def parts(self) -> list[slice]:
        """Slices that cover the labels, so that arithmetic on a long tier's columns takes little memory."""
        return [slice(first, first + _IN_A_PART) for first in range(0, len(self), _IN_A_PART)]

    @property
    def distinct_texts(self) -> list[str]:
        is_used = np.zeros(len(self.texts), bool)
        is_used[self.codes] = True
        return list(compress(self.texts, is_used.tolist()))

    def has_text(self, test: Callable[[str], object] = str.strip) -> Array:
        """Whether each label's text passes `test`, which by default is whether it is more than blank."""
        return np.fromiter(map(bool, map(test, self.texts)), bool, len(self.texts))[self.codes]

    def codes_in(self, other: "Labels") -> Array:
        """Each label's text as a place in another table of texts, or -1 if it is not there."""
        if self.texts == other.texts[: len(self.texts)]:
            return self.codes
        places = {text: place for place, text in enumerate(other.texts)}
        return np.array([places.get(text, -1) for text in self.texts], int)[self.codes]

    def is_from(self, *sources: Source) -> Array:
        """Whether each label's text and both of its boundaries all come from among `sources`."""
        is_listed = np.array([source in sources for source in SOURCES])
        return np.logical_and.reduce([is_listed[self.rows[column]] for column in SOURCE_COLUMNS])

    @property
    def is_checked(self) -> Array:
        if not self.finished:
            return self.rows["accepted"]
        starts, ends = np.transpose(self.finished)
        region = np.searchsorted(starts, self.middles, "right") - 1
        return self.rows["accepted"] | ((region >= 0) & (self.middles <= ends[region]))

    # New arrays

    def with_columns(self, **columns: Array | float) -> "Labels":
        rows = _new_rows(len(self))
        rows.view(_OPAQUE_ROW)[:] = self.rows.view(_OPAQUE_ROW)
        for name, values in columns.items():
            rows[name] = values
        return replace(self, rows=rows)

    def made_by(self, source: Source) -> "Labels":
        return self.with_columns(accepted=False, **dict.fromkeys(SOURCE_COLUMNS, CODES[source]))

    def where(self, chosen: Array) -> "Labels":
        """The labels that a mask or an array of indices picks."""
        return Labels(self.rows.view(_OPAQUE_ROW)[chosen].view(ROW), self.texts, self.finished)

    def compacted(self) -> "Labels":
        """A copy that holds on to no other labels' rows or texts."""
        used = Labels(self.rows, tuple(self.distinct_texts), self.finished)
        return used.with_columns(text=self.codes_in(used))

    # As a sequence

    def __len__(self) -> int:
        return len(self.rows)

    @overload
    def __getitem__(self, index: int) -> Label: ...
    @overload
    def __getitem__(self, index: slice) -> "Labels": ...
    def __getitem__(self, index: int | slice) -> "Label | Labels":
        if isinstance(index, slice):
            return Labels(self.rows[index], self.texts, self.finished)
        return self._label(self.rows.item(index))

    def __iter__(self) -> Iterator[Label]:
        for first in range(0, len(self.rows), _AT_ONCE):
            yield from map(self._label, self.rows[first : first + _AT_ONCE].tolist())

    def _label(self, row: tuple[Any, ...]) -> Label:
        start, end, text, confidence, boundary_confidence, source, start_source, end_source, accepted = row
        fields = (
            start,
            end,
            self.texts[text],
            SOURCES[source],
            accepted,
            None if confidence < 0 else confidence / 1e6,
            None if boundary_confidence < 0 else boundary_confidence / 1e6,
            SOURCES[start_source],
            SOURCES[end_source],
            bool(self.finished) and self._is_finished_at((start + end) / 2),
        )
        return tuple.__new__(Label, fields)  # This takes half as long as calling the class.

    def _is_finished_at(self, time: float) -> bool:
        region = bisect_right(self.finished, (time, inf)) - 1
        return region >= 0 and time <= self.finished[region][1]

    def differs_from(self, other: "Labels") -> Array:
        """Whether each label differs from the one at its place among equally many others."""
        differs = self.codes_in(other) != other.codes
        for name in ROW.names or ():
            if name != "text":
                differs |= self.rows[name] != other.rows[name]
        return differs

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Labels | tuple | list):
            return NotImplemented
        return self is other or (len(self) == len(other) and not self.differs_from(Labels.of(other)).any())

    def __reduce__(self) -> tuple[Any, ...]:
        return Labels, (self.rows, self.texts, self.finished)

    def __repr__(self) -> str:
        return f"Labels({list(self)})"
