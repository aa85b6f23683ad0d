"""Knowing a model's labels again after their times have been shifted or scaled, or mixed with another version's.

Two neighbouring labels have a shape: their texts, and the ratio of their durations. No such change alters that.
"""

import zlib
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from workbench.annotation.label import Source
from workbench.annotation.label_array import CODES, Array, Labels
from workbench.annotation.model import Tier
from workbench.annotation.regions import runs, without_region

_FEWEST = 3  # So many shapes shared with one tier are no chance, even between two tiers on the same grid of times.
_MIXER = 0x2545F4914F6CDD1D


def shapes(labels: Labels) -> Array:
    """A hash for each pair of neighbours."""
    texts = np.array([zlib.crc32(text.encode(errors="replace")) for text in labels.texts], np.int64)[labels.codes]
    ratios = np.diff(np.log(np.maximum(labels.ends - labels.starts, 1e-9)))
    hashes = (texts[:-1] * _MIXER + texts[1:]) * _MIXER + np.rint(ratios * 1e6).astype(np.int64)
    return (hashes ^ (hashes >> 32)) * _MIXER


def model_shapes(tier: Tier) -> Array:
    """The shapes of the pairs that a model made, leaving out equal durations, which any grid of times gives."""
    labels = tier.labels
    is_models = labels.is_from(Source.MODEL, Source.DERIVED)
    is_telling = np.abs(np.diff(labels.ends - labels.starts)) > 1e-6
    return shapes(labels)[is_models[:-1] & is_models[1:] & is_telling]


def without_models_labels(tier: Tier, is_new: Array, known: Iterable[Tier]) -> Tier:
    """The tier with those of its `is_new` labels that are like a model's in `known` no longer counted as a person's.

    Whether a person put such a label back on purpose cannot be told, so it is not a model's to replace either.
    """
    if tier.is_points or not (known := [each for each in known if each.model]):
        return tier
    own, is_alike = shapes(tier.labels), np.zeros(len(tier.labels), bool)
    for each in known:
        shared = np.isin(own, model_shapes(each))
        if len(np.unique(own[shared])) >= min(_FEWEST, max(1, len(own) - 2)):
            is_alike |= np.append(shared, False) | np.append(False, shared)
    if not (is_doubtful := is_alike & is_new).any():
        return tier
    rows, finished = tier.labels.rows, tier.finished
    source, person = CODES[Source.UNKNOWN if tier.model else Source.MODEL], CODES[Source.PERSON]
    starts = is_new & (is_doubtful | np.append(False, is_doubtful[:-1])) & (rows["start_source"] == person)
    ends = is_new & (is_doubtful | np.append(is_doubtful[1:], False)) & (rows["end_source"] == person)
    labels = tier.labels.with_columns(
        source=np.where(is_doubtful, source, rows["source"]),
        start_source=np.where(starts, source, rows["start_source"]),
        end_source=np.where(ends, source, rows["end_source"]),
    )
    for doubtful, first, stop in runs(is_doubtful) if finished else ():
        if doubtful:  # A check did not cover labels that were not there.
            finished = without_region(finished, (labels[first].start, labels[stop - 1].end))
    return replace(tier, labels=labels, finished=finished)
