"""Finding the ELAN annotation that each label is, so that an edited one keeps its identity, attributes and children.

Times are the recording's, in whole milliseconds.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import NamedTuple
from xml.etree.ElementTree import Element

from workbench.annotation.label import Label, Source
from workbench.annotation.model import Tier
from workbench.errors import ContentError

_AUTOMATIC = (Source.MODEL, Source.DERIVED)


class Extent(NamedTuple):
    start: int
    end: int

    @classmethod
    def of(cls, start: float, end: float) -> "Extent":
        """A span in seconds, as one that lasts at least a millisecond."""
        first = round(start * 1000)
        return cls(first, max(round(end * 1000), first + 1))

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2

    def contains(self, other: "Extent") -> bool:
        return self.start <= other.start and other.end <= self.end


class Existing(NamedTuple):
    """An annotation as the file has it."""

    element: Element
    extent: Extent
    text: str
    parent: Element | None
    is_instant: bool  # It has no duration.


@dataclass(eq=False)
class Item:
    """An annotation as the file is to have it. `extent` differs from `shown` if it has to follow its parent."""

    shown: Extent
    text: str
    old: Existing | None = None
    extent: Extent = field(init=False)
    identifier: str = ""
    slots: tuple[str, str] | None = None
    has_new_slots: bool = False

    def __post_init__(self) -> None:
        self.extent = self.shown

    @property
    def has_moved(self) -> bool:
        return not self.old or self.old.extent != self.extent

    def __str__(self) -> str:
        name = f"“{self.text[:40]}”" if self.text else "the empty interval"
        return f"{name} at {self.shown.start / 1000:.3f} s"


def paired(parts: Sequence[Tier], existing: Sequence[Existing], fits: Callable[[Extent], bool]) -> list[Item]:
    """The annotations that a tier needs, in order. `parts` has further tiers if its annotations overlap.

    A blank is a gap, unless it is an annotation already, or must become one to keep a boundary, and `fits`.
    """
    rows = [[Item(Extent.of(label.start, label.end), label.text) for label in part.labels] for part in parts]
    items = [item for row in rows for item in row]
    for row in filter(None, rows):
        _undo_stretching(row[-1], existing)
    left = _pair_unmoved(items, existing)
    unseen = [Item(old.extent, "", old) for old in left if old.is_instant and not old.text]
    _pair_moved([item for item in items if not item.old], [old for old in left if not old.is_instant], fits)
    kept = [item for part, row in zip(parts, rows, strict=True) for item in _annotations(part, row, fits)]
    return sorted(kept + unseen, key=lambda item: item.shown)


def _undo_stretching(last: Item, existing: Sequence[Existing]) -> None:
    """The editor lets a final blank run to the end of the audio, even if it is an empty annotation."""
    if not last.text and (old := next((e for e in existing if e.extent.start == last.shown.start), None)):
        last.shown = last.extent = last.shown if old.text else old.extent


def _pair_unmoved(items: list[Item], existing: Sequence[Existing]) -> list[Existing]:
    """Pair what has the same times, and return the annotations that are left."""
    waiting: dict[Extent, list[Existing]] = defaultdict(list)
    for old in existing:
        waiting[old.extent].append(old)
    for needs_same_text in (True, False):
        for item in items:
            same = waiting.get(item.shown, [])
            if not item.old and (found := [old for old in same if old.text == item.text or not needs_same_text]):
                item.old = found[0]
                same.remove(item.old)
    return sorted((old for same in waiting.values() for old in same), key=lambda old: old.extent)


def _pair_moved(items: list[Item], existing: list[Existing], fits: Callable[[Extent], bool]) -> None:
    """Pair what overlaps, starting with what has the same text, and then with what overlaps most."""
    reached = list(accumulate((old.extent.end for old in existing), max))

    def candidates() -> Iterator[tuple[bool, int, Item, Existing]]:
        for item in items:
            index = bisect_right(reached, item.shown.start)
            while index < len(existing) and (old := existing[index]).extent.start < item.shown.end:
                index += 1
                shared = min(old.extent.end, item.shown.end) - max(old.extent.start, item.shown.start)
                is_same_blank = not old.text and 2 * shared > item.shown.end - item.shown.start and fits(item.shown)
                if shared > 0 and (item.text or is_same_blank):
                    yield bool(item.text) and old.text == item.text, shared, item, old

    taken: set[Element] = set()
    for _, _, item, old in sorted(candidates(), key=lambda candidate: candidate[:2], reverse=True):
        if not item.old and old.element not in taken:
            item.old = old
            taken.add(old.element)


def _annotations(tier: Tier, row: list[Item], fits: Callable[[Extent], bool]) -> list[Item]:
    """Those of a tier's intervals that are not gaps. One that was widened to a millisecond pushes the next along."""
    wanted = {item for item in row if item.text or item.old or tier.is_points}
    for (left, earlier), (right, later) in pairwise(zip(row, tier.labels, strict=True)):
        if left in wanted or right in wanted or (_is_automatic(earlier) and _is_automatic(later)):
            continue
        choices = (left, right) if right is row[-1] else (right, left)
        if not (blank := next((item for item in choices if fits(item.shown)), None)):
            raise ContentError(f"the boundary at {later.start:.3f} s on “{tier.name}” lies where no annotation can")
        wanted.add(blank)
    items = [item for item in row if item in wanted]
    for before, item in pairwise(items):
        if item.has_moved and item.shown.start < before.shown.end:
            item.shown = item.extent = Extent(before.shown.end, max(item.shown.end, before.shown.end + 1))
    return items


def _is_automatic(label: Label) -> bool:
    return label.sources.issubset(_AUTOMATIC)
