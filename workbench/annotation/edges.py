"""The edges that a speaker's words share with their phones: keeping them together, and mending those that part."""

import numpy as np

from workbench.annotation.edits import Boundary, move_boundaries
from workbench.annotation.label import Source
from workbench.annotation.label_array import Array
from workbench.annotation.model import Annotation, Role, Tier

_SAME = 1e-4  # Edges within so many seconds are one.
_NEAR = 0.06  # A word's edge has parted from a phone's within so many seconds. Further off, it never had one.
_SLIP = 0.005  # Where a person placed both, only so small a gap is taken for a slip.
_PARTNERS = {Role.WORDS: Role.PHONES, Role.PHONES: Role.WORDS}


def partner_of(annotation: Annotation, tier: Tier) -> Tier | None:
    """A speaker's phones for their words, or their words for their phones."""
    return annotation.by_speaker(_PARTNERS[tier.role]).get(tier.speaker) if tier.role in _PARTNERS else None


def with_partner(annotation: Annotation, boundary: Boundary) -> list[Boundary]:
    """A boundary, and the word's or phone's edge that it shares."""
    tier = annotation.tiers[boundary[0]]
    if (other := partner_of(annotation, tier)) and (index := other.boundary_at(tier.labels[boundary[1]].start, _SAME)):
        return [boundary, (annotation.index_of(other), index)]
    return [boundary]


def parted_edges(words: Tier, phones: Tier, indices: range) -> Array:
    """Those of the words' `indices` whose start lies near a boundary between phones, but not on one."""
    if len(phones.labels) < 2 or not (indices := range(max(1, indices.start), indices.stop)):
        return np.zeros(0, int)
    starts, edges = words.labels.starts[indices.start : indices.stop], phones.labels.starts[1:]
    after = edges.searchsorted(starts).clip(max=len(edges) - 1)
    gaps = np.minimum(np.abs(edges[after] - starts), np.abs(edges[(after - 1).clip(0)] - starts))
    return indices.start + np.flatnonzero((gaps > _SAME) & (gaps <= _NEAR))


def mended(annotation: Annotation) -> tuple[Annotation, int, int]:
    """Return the annotation with parted edges joined, how many were, and how many are left for a person to settle.

    The edge that a person placed stays, and the other goes to it.
    """
    joined = left = 0
    for words in annotation.by_speaker(Role.WORDS).values():
        if not (phones := partner_of(annotation, words)):
            continue
        numbers = annotation.index_of(words), annotation.index_of(phones)
        for index in parted_edges(words, phones, words.boundaries).tolist():
            own = index, phones.nearest_boundary(words.labels[index].start) or 0
            word, phone = words.labels[own[0]], phones.labels[own[1]]
            is_placed = [label.start_source is Source.PERSON or label.checked for label in (word, phone)]
            moving, time = (1, word.start) if is_placed == [True, False] else (0, phone.start)
            is_free = words.boundary_at(phone.start, _SAME) is None and any(is_placed)
            after = move_boundaries(annotation, [(numbers[moving], own[moving])], time)
            has_arrived = after.tiers[numbers[moving]].labels[own[moving]].start == time
            if is_free and has_arrived and (not all(is_placed) or abs(word.start - phone.start) <= _SLIP):
                annotation, joined = after, joined + 1
            else:
                left += 1
    return annotation, joined, left
