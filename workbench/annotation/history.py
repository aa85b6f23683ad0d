"""Unlimited undo. Edits, undos and redos all yield one kind of record, a `Change`."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from workbench.annotation.label_array import Array, Labels
from workbench.annotation.model import Annotation, Tier

Items = Sequence[Any]


@dataclass(frozen=True)
class LabelSplice:
    tier: int
    first: int
    count: int
    labels: Labels


@dataclass(frozen=True)
class Change:
    """What turns one annotation into another: whole tiers are spliced first, then labels within tiers."""

    checked: bool
    first_tier: int = 0
    tier_count: int = 0
    tiers: tuple[Tier, ...] = ()
    splices: tuple[LabelSplice, ...] = ()

    @classmethod
    def between(cls, old: Annotation, new: Annotation) -> "Change":
        if list(map(_heading, old.tiers)) != list(map(_heading, new.tiers)):
            first, removed, added = _tier_difference(old.tiers, new.tiers)
            return cls(new.checked, first, removed, new.tiers[first : first + added])
        splices = []
        for number, (before, after) in enumerate(zip(old.tiers, new.tiers, strict=True)):
            if before is not after:
                first, removed, added = _difference(before.labels, after.labels, Labels.differs_from)
                splices.append(LabelSplice(number, first, removed, after.labels[first : first + added].compacted()))
        return cls(new.checked, splices=tuple(splices))

    def applied_to(self, annotation: Annotation) -> Annotation:
        annotation = replace(annotation.spliced(self.first_tier, self.tier_count, self.tiers), checked=self.checked)
        for splice in self.splices:
            tier = annotation.tiers[splice.tier].spliced(splice.first, splice.count, splice.labels)
            annotation = annotation.with_tier(splice.tier, tier)
        return annotation


@dataclass(frozen=True)
class Step:
    description: str
    forward: Change
    backward: Change


class History:
    def __init__(self, annotation: Annotation) -> None:
        self.current = annotation
        self.done: list[Step] = []
        self.undone: list[Step] = []
        self._run: Hashable = None

    def commit(self, annotation: Annotation, description: str, run: Hashable = None) -> Change | None:
        """Make `annotation` current. Successive edits of one `run`, such as a label's keystrokes, undo as one."""
        if annotation == self.current:
            return None
        change, before = Change.between(self.current, annotation), self.current
        if run is not None and run == self._run:
            before = self.done.pop().backward.applied_to(before)
        self.done.append(Step(description, Change.between(before, annotation), Change.between(annotation, before)))
        self.undone.clear()
        self.current, self._run = annotation, run
        return change

    def undo(self) -> Change | None:
        if not self.done:
            return None
        self.undone.append(self.done.pop())
        return self._apply(self.undone[-1].backward)

    def redo(self) -> Change | None:
        if not self.undone:
            return None
        self.done.append(self.undone.pop())
        return self._apply(self.done[-1].forward)

    def _apply(self, change: Change) -> Change:
        self.current, self._run = change.applied_to(self.current), None
        return change


def _heading(tier: Tier) -> Tier:
    return tier.with_labels(())


def _tier_difference(old: Sequence[Tier], new: Sequence[Tier]) -> tuple[int, int, int]:
    return _difference(old, new, lambda a, b: np.array([x != y for x, y in zip(a, b, strict=True)], bool))


def _difference(old: Items, new: Items, differs: Callable[[Any, Any], Array]) -> tuple[int, int, int]:
    """Where two sequences first differ, and how long each one's differing part is."""
    shared = min(len(old), len(new))
    head = int(np.append(differs(old[:shared], new[:shared]), True).argmax())
    left = shared - head
    tail = int(np.append(differs(old[len(old) - left :], new[len(new) - left :])[::-1], True).argmax())
    return head, len(old) - head - tail, len(new) - head - tail
