"""A labeller's habits: by how much they put each kind of boundary later or earlier than a model does."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from workbench.alignment.piece import Piece
from workbench.annotation.signature import signed
from workbench.phonetics import ipa

_EVERY = ""  # The habit under this name holds for every boundary, and a kind's own is added to it.
_CHANCE, _DOUBT = 2, 3  # So many boundaries show no habit, and each further one is weighed against so many.
_FARTHEST = 0.06  # A miss of more seconds is a blunder, and says nothing of habits.
_SHORTEST = 0.005  # No habit leaves a piece fewer seconds than this.


class Miss(NamedTuple):
    kind: str
    seconds: float  # A person's boundary is so much later than the model's.


def boundary_kind(before: str, after: str) -> str:
    """The manners on either side, given the phones in IPA."""
    return " | ".join("closure" if ipa.UNRELEASED in phone else ipa.manner(phone) for phone in (before, after))


def usual_miss(seconds: Sequence[float]) -> float:
    """The median, as far as the misses are many and agree. Those that go both ways are errors, not a habit."""
    if len(seconds) <= _CHANCE:
        return 0.0
    weight = (len(seconds) - _CHANCE) / (len(seconds) + _DOUBT)
    return float(np.median(seconds) * np.sign(seconds).mean() ** 2 * weight)


def habits_after(misses: Sequence[Miss], habits: Mapping[str, float]) -> dict[str, float]:
    """A model's habits, changed so as to make up for what it missed with them."""
    misses = [miss for miss in misses if abs(miss.seconds) < _FARTHEST]
    common, by_kind = usual_miss([miss.seconds for miss in misses]), defaultdict(list)
    for kind, seconds in misses:
        by_kind[kind].append(seconds - common)
    changes = {_EVERY: common} | {kind: usual_miss(own) for kind, own in by_kind.items()}
    return {kind: round(habits.get(kind, 0.0) + changes.get(kind, 0.0), 4) for kind in {**habits, **changes}}


def with_habits(pieces: Sequence[Piece], habits: Mapping[str, float]) -> list[Piece]:
    """The pieces, with each boundary between phones moved as the labeller would have it."""
    done = list(pieces)
    for number in range(1, len(done) if habits else 0):
        before, after = done[number - 1 : number + 1]
        if before.node.slot != after.node.slot:
            kind = boundary_kind(*(each.node.phone.ipa if each.node.phone else "" for each in (before, after)))
            wanted = after.start + habits.get(_EVERY, 0.0) + habits.get(kind, 0.0)
            earliest, latest = min(before.start + _SHORTEST, after.start), max(after.end - _SHORTEST, after.start)
            time = signed(round(min(max(wanted, earliest), latest), 4))
            done[number - 1 : number + 1] = before._replace(end=time), after._replace(start=time)
    return done
