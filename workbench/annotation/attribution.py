"""Finding out who made a tier's labels, by comparing their times and texts with a record of an earlier state.

Whatever differs from the record was changed by a person, in Praat or elsewhere. The rest keeps its source.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workbench.annotation.finished import with_rejected
from workbench.annotation.label import Source
from workbench.annotation.label_array import CODES, NO_CONFIDENCE, Array, Labels
from workbench.annotation.model import Tier
from workbench.annotation.regions import with_region
from workbench.annotation.signature import is_signed

_SAME_TIME = 6.3e-5  # This is half a sample at 8 kHz, by which a format that counts samples may round.
_SAME_MILLISECOND = 5.001e-4  # ELAN rounds to milliseconds.
_PERSON, _MODEL = CODES[Source.PERSON], CODES[Source.MODEL]


def _partners(times: Array, recorded: Array) -> Array:
    """For each time, the index of the same one among the ordered `recorded` times, or -1."""
    if not len(recorded):
        return np.full(len(times), -1)
    after = recorded.searchsorted(times).clip(0, len(recorded) - 1)
    before = (after - 1).clip(0)
    nearest = np.where(np.abs(recorded[before] - times) < np.abs(recorded[after] - times), before, after)
    is_rounded = np.abs(times * 1000 - np.rint(times * 1000)) < 1e-7
    is_same = np.abs(recorded[nearest] - times) <= np.where(is_rounded, _SAME_MILLISECOND, _SAME_TIME)
    return np.where(is_same, nearest, -1)


@dataclass(frozen=True)
class Comparison:
    """A tier as it was read from a file, against one that is on record."""

    tier: Tier
    record: Tier

    @cached_property
    def is_exact(self) -> bool:
        own, recorded = self.tier.labels, self.record.labels
        return (
            np.array_equal(own.starts, recorded.starts)
            and np.array_equal(own.ends, recorded.ends)
            and np.array_equal(own.codes_in(recorded), recorded.codes)
        )

    @cached_property
    def _by_start(self) -> Array:
        return _partners(self.tier.labels.starts, self.record.labels.starts)

    @cached_property
    def _by_end(self) -> Array:
        if self.record.is_points:  # They may have become short intervals in ELAN.
            return self._by_start
        own, recorded = self.tier.labels, self.record.labels
        partners = _partners(own.ends, recorded.ends)
        if own and recorded and not own[-1].text and not recorded[-1].text:  # A final blank may have any length.
            partners[-1] = len(recorded) - 1
        return partners

    def _has_same_text(self, partners: Array) -> Array:
        recorded = self.record.labels
        return (partners >= 0) & (self.tier.labels.codes_in(recorded) == np.append(recorded.codes, 0)[partners])

    @cached_property
    def is_unchanged(self) -> Array:
        """Whether each label has the text and both the times of one on record."""
        return self._has_same_text(self._by_start) & (self._by_start == self._by_end)

    @cached_property
    def shared_labels(self) -> int:
        """How many labels that are more than blank are the same in both."""
        has_text = self.tier.labels.has_text()
        return int((has_text if self.is_exact else has_text & self.is_unchanged).sum())

    @property
    def is_related(self) -> bool:
        """Whether anything is left of the record, which is enough for one that lies beside the file under its name."""
        if self.is_exact or self.shared_labels:
            return True
        if self.tier.is_points:
            return self.record.is_points
        return bool((self._by_start[1:] >= 0).any()) or (self.tier.is_blank and len(self.tier.labels) == 1)

    @property
    def is_other_output(self) -> bool:
        """Whether most of the tier's boundaries are a model's that the record does not have."""
        is_new = is_signed(self.tier.labels.starts[1:]) & (self._by_start[1:] < 0)
        return bool(is_new.sum() > max(2, len(is_new) / 2))

    @property
    def is_convincing(self) -> bool:
        """Whether the two share more than the tiers of different recordings would by chance."""
        counts = [int(tier.labels.has_text().sum()) for tier in (self.tier, self.record)]
        if self.shared_labels >= 3:
            return self.shared_labels >= 0.3 * min(counts) or self._is_equally_long
        if self.record.model and self._has_the_same_boundaries and self._is_equally_long:
            return True
        return self.shared_labels > 0 and (self.shared_labels == max(counts) or self._is_equally_long)

    @property
    def _has_the_same_boundaries(self) -> bool:
        is_alike = self.tier.name == self.record.name and len(self.tier.labels) == len(self.record.labels) > 2
        return is_alike and bool((self._by_start >= 0).all())

    @property
    def _is_equally_long(self) -> bool:
        return abs(self.tier.end - self.record.end) <= _SAME_MILLISECOND

    def attributed(self) -> Tier:
        """The tier with the sources, confidences and checks that the record gives it."""
        tier = replace(self.tier, model=self.record.model, finished=self.record.finished, role=self.record.role)
        if self.is_exact:
            return tier.with_labels(self.record.labels)
        if not self.record.labels:
            return tier.with_labels(tier.labels.made_by(Source.PERSON))
        for index in np.setdiff1d(range(len(self.record.labels)), self._by_start) if tier.is_points else ():
            tier = replace(tier, finished=with_region(tier.finished, self.record.labels[index].span))
        if not tier.is_points:
            recorded = self.record.labels.where(self.record.labels.has_text())
            tier = with_rejected(tier, (a.span for a in recorded.where(~tier.has_text_at(recorded.middles))))
        return tier.with_labels(self._attributed_labels())

    def _attributed_labels(self) -> Labels:
        own, by_start, by_end = self.tier.labels, self._by_start, self._by_end

        def recorded(column: str, partners: Array, otherwise: int) -> Array:
            return np.where(partners >= 0, self.record.labels.rows[column][partners], otherwise)

        start_source, end_source = recorded("start_source", by_start, _PERSON), recorded("end_source", by_end, _PERSON)
        # A label keeps its text's source while one of its boundaries moves, as it does in the editor.
        moved_end = self._has_same_text(by_start) & (by_end < 0) & (start_source != _PERSON) & own.has_text()
        moved_start = self._has_same_text(by_end) & (by_start < 0) & (end_source != _PERSON) & own.has_text()
        same = np.where(self.is_unchanged | moved_end, by_start, np.where(moved_start, by_end, -1))
        return own.with_columns(
            source=recorded("source", same, _PERSON),
            accepted=recorded("accepted", same, False),
            confidence=recorded("confidence", same, NO_CONFIDENCE),
            boundary_confidence=recorded("boundary_confidence", by_start, NO_CONFIDENCE),
            start_source=start_source,
            end_source=end_source,
        )


def closest(comparisons: Iterable[Comparison]) -> Comparison | None:
    """The comparison in which most is shared. Of equals, the first wins."""
    return max(comparisons, key=lambda each: (each.shared_labels, each.is_exact), default=None)


def attributed_by_signature(tier: Tier) -> Tier | None:
    """The tier as a model's, if its times show that one of ours made it.

    They cannot show which texts a person has changed since, so it stays off the record, and no model replaces it.
    """
    labels = tier.labels
    inner = labels[tier.boundaries.start :]
    if sum(is_signed(inner.starts[part]).sum() for part in inner.parts) < max(2, 0.2 * len(inner)):
        return None
    start_source = np.where(is_signed(labels.starts) | (labels.starts == tier.start), _MODEL, _PERSON)
    end_source = np.where(is_signed(labels.ends) | (labels.ends == tier.end), _MODEL, _PERSON)
    source = np.where((start_source == _PERSON) & (end_source == _PERSON), _PERSON, _MODEL)
    return tier.with_labels(labels.with_columns(source=source, start_source=start_source, end_source=end_source))
