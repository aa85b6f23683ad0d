"""Taking from a fresh alignment only what concerns some of its words."""

from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np

from workbench.annotation.label_array import Array, Labels
from workbench.annotation.model import Annotation, Role, Tier
from workbench.annotation.results import counterpart


def only_around(is_wanted: Callable[[str], bool], old: Annotation, results: Sequence[Tier]) -> list[Tier]:
    """The results with the labels of `old` put back, except round the words whose text is wanted.

    Each stretch that is taken reaches to the nearest boundaries on which the old and new tiers all agree.
    """
    spliced = []
    for result in results:
        before = counterpart(old, result)
        if result.role not in (Role.WORDS, Role.PHONES) or not before:
            spliced.append(result)
            continue
        own = [
            tier
            for tier in (*old.tiers, *results)
            if tier.role in (Role.WORDS, Role.PHONES) and tier.speaker == result.speaker
        ]
        cuts = reduce(np.intersect1d, (tier.labels.starts[1:] for tier in own))
        words = [label for tier in own if tier.role is Role.WORDS for label in tier.labelled]
        stretches = cuts.searchsorted([label.middle for label in words if is_wanted(label.text)])
        kept = before.labels.where(~_lies_in(before, cuts, stretches))
        both = Labels.joined([kept, result.labels.where(_lies_in(result, cuts, stretches))])
        spliced.append(result.with_labels(both.where(both.starts.argsort(kind="stable"))))
    return spliced


def _lies_in(tier: Tier, cuts: Array, stretches: Array) -> Array:
    """Whether each label lies in one of some stretches, which are numbered by the cut that ends them."""
    return np.isin(cuts.searchsorted(tier.labels.middles), stretches)
