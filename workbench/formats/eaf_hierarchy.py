"""ELAN's rules for the annotations of a dependent tier. An edit that breaks them is refused, with its time and tier."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from xml.etree.ElementTree import Element

from workbench.errors import ContentError
from workbench.formats.eaf_pairing import Existing, Extent, Item


class Constraint(StrEnum):
    NONE = ""
    INCLUDED_IN = "Included_In"
    TIME_SUBDIVISION = "Time_Subdivision"
    SYMBOLIC_SUBDIVISION = "Symbolic_Subdivision"
    SYMBOLIC_ASSOCIATION = "Symbolic_Association"

    @property
    def is_symbolic(self) -> bool:
        return self in (Constraint.SYMBOLIC_SUBDIVISION, Constraint.SYMBOLIC_ASSOCIATION)


class Parents:
    """The ordered annotations of the tier `name`, among which a dependent tier's find their parents."""

    def __init__(self, name: str, items: Sequence[Item]) -> None:
        self.name, self._items = name, items
        self._starts = [item.shown.start for item in items]
        self.by_element = {item.old.element: item for item in items if item.old}

    def around(self, extent: Extent) -> Item | None:
        """The annotation in which the middle of `extent` lies."""
        index = bisect_right(self._starts, extent.middle) - 1
        return self._items[index] if index >= 0 and extent.middle < self._items[index].shown.end else None

    def hold(self, extent: Extent) -> bool:
        return bool((parent := self.around(extent)) and parent.shown.contains(extent))


@dataclass
class Family:
    """The annotations under one parent, or under none. Unless edited they stay as they are, even against the rules."""

    parent: Item | None
    items: list[Item]
    is_edited: bool


@dataclass(frozen=True)
class Dependence:
    """How the tier `name` depends on another. With `has_measured_times`, its times are a model's results."""

    name: str
    constraint: Constraint
    parents: Parents
    has_measured_times: bool = False

    def families(self, items: list[Item], existing: Sequence[Existing]) -> list[Family]:
        """Give each annotation its parent, and make it follow that as it would in ELAN."""
        grouped: dict[Item | None, list[Item]] = defaultdict(list)
        for item in items:
            grouped[self._parent_of(item)].append(item)
        sizes, families = Counter[Element | None](old.parent for old in existing), []
        for parent, members in grouped.items():
            was = parent.old.element if parent and parent.old else None
            is_same = len(members) == sizes[was] and all(item.old and item.old.parent is was for item in members)
            has_moved = any(item.has_moved for item in members) or bool(parent and parent.has_moved)
            family = Family(parent, members, has_moved or not is_same)
            if parent and family.is_edited:
                family.items = self._within(parent, members, is_same)
            families.append(family)
        return families

    def _parent_of(self, item: Item) -> Item | None:
        if self.constraint is Constraint.NONE:
            return None
        here = self.parents.around(item.shown)
        former = self.parents.by_element.get(item.old.parent) if item.old and item.old.parent is not None else None
        is_in_new = here and not here.old and here.shown.contains(item.shown)
        if former and self.constraint.is_symbolic and not item.has_moved and not is_in_new:
            return former
        was_orphan = item.old and item.old.parent is None and not item.has_moved
        if not here and not former and not was_orphan:
            raise self._refusal(item, f"has no annotation on its parent tier “{self.parents.name}”")
        return here or former

    def _within(self, parent: Item, items: list[Item], has_same_members: bool) -> list[Item]:
        if self.constraint.is_symbolic:
            self._check_symbolic(parent, items, has_same_members)
            return items
        if self.constraint is Constraint.TIME_SUBDIVISION:
            _follow(parent, items[0], items[-1])
        for item in items:
            is_inside = parent.extent.contains(item.extent) and item.extent.start < item.extent.end
            if not is_inside and (item.has_moved or parent.has_moved):
                raise self._outside(item, parent)
        return _without_gaps(parent, items) if self.constraint is Constraint.TIME_SUBDIVISION else items

    def _check_symbolic(self, parent: Item, items: list[Item], has_same_members: bool) -> None:
        """Such annotations have no times, and share their parent's equally. A boundary may only add or remove one."""
        is_association = self.constraint is Constraint.SYMBOLIC_ASSOCIATION
        if is_association and len(items) > 1:
            raise self._refusal(items[1], f"would be a second label for {parent} on “{self.parents.name}”")
        start, end = parent.shown
        edges = [start + (end - start) * number / len(items) for number in range(len(items) + 1)]
        for number, item in enumerate(items):
            if not item.text or not item.has_moved:
                continue
            if not is_association and not has_same_members and not self.has_measured_times:
                if not item.old and not parent.shown.contains(item.shown):
                    raise self._outside(item, parent)
                continue
            for side, time in enumerate(item.shown):
                if abs(time - edges[number + side]) > 1 and not (item.old and item.old.extent[side] == time):
                    raise self._refusal(item, f"cannot have times of its own, as it takes “{self.parents.name}”’s")

    def _outside(self, item: Item, parent: Item) -> ContentError:
        return self._refusal(item, f"reaches outside its parent, {parent} on “{self.parents.name}”")

    def _refusal(self, item: Item, fault: str) -> ContentError:
        return ContentError(f"ELAN cannot hold this: {item} on “{self.name}” {fault}")


def _follow(parent: Item, first: Item, last: Item) -> None:
    """The outer boundaries of a subdivision are its parent's, and move with them."""

    def is_shared(item: Item, side: int) -> bool:
        time = item.shown[side]
        was_shared = bool(item.old and parent.old and item.old.extent[side] == time == parent.old.extent[side])
        return was_shared or time == parent.shown[side]

    if is_shared(first, 0):
        first.extent = first.extent._replace(start=parent.extent.start)
    if is_shared(last, 1):
        last.extent = last.extent._replace(end=parent.extent.end)


def _without_gaps(parent: Item, items: list[Item]) -> list[Item]:
    filled, reached = [], parent.extent.start
    for item in items:
        if item.extent.start > reached:
            filled.append(Item(Extent(reached, item.extent.start), ""))
        filled.append(item)
        reached = item.extent.end
    if reached < parent.extent.end:
        filled.append(Item(Extent(reached, parent.extent.end), ""))
    return filled
