"""Who made the labels in a file. The evidence is tried from the strongest to the weakest.

1. The record beside the file, or inside an EAF that we wrote.
2. This computer's index of known tiers.
3. The mark that our models leave in their times.
4. What the corpus's settings say of labels that have no record.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from workbench.annotation.attribution import Comparison, attributed_by_signature, closest
from workbench.annotation.finished import TAUGHT_BY
from workbench.annotation.label import Source
from workbench.annotation.likeness import without_models_labels
from workbench.annotation.model import Annotation, Tier
from workbench.annotation.signature import is_signed
from workbench.formats.known_labels import similar_tiers
from workbench.formats.label_record import LabelRecord


def attributed(annotation: Annotation, records: Sequence[LabelRecord], unrecorded: Source) -> Annotation:
    """Give every label of a newly parsed annotation its source."""
    recorded = [tier for record in records for tier in reversed(record.tiers)]
    found = [_match(tier, recorded, annotation) for tier in annotation.tiers]
    matches, candidates = [match for match, _ in found], [known for _, known in found]
    # In a file that is known, a tier with no record is a person's even if it shares a model's boundaries.
    is_known = bool(records) or any(matches)

    def with_sources(tier: Tier, match: Comparison | None, known: list[Tier]) -> Tier:
        if match and match.is_exact:
            return match.attributed()
        if match and not match.is_other_output:
            return without_models_labels(match.attributed(), ~match.is_unchanged, known)
        if (match or not is_known) and (signed := attributed_by_signature(tier)):
            return signed
        tier = tier.with_labels(tier.labels.made_by(unrecorded))
        return without_models_labels(tier, np.ones(len(tier.labels), bool), known)

    tiers = tuple(map(with_sources, annotation.tiers, matches, candidates))
    was_checked = any(end > start for tier in tiers for start, end in tier.finished)
    annotation = replace(annotation, tiers=tiers, checked=records[0].checked if records else was_checked)
    annotation = with_parents(annotation, records[0].parents | parents_of(annotation) if records else {})
    return with_participants(annotation, records[0].participants | participants_of(annotation) if records else {})


def participants_of(annotation: Annotation) -> dict[str, str]:
    return {tier.name: tier.participant for tier in annotation.tiers if tier.participant}


def with_participants(annotation: Annotation, participants: Mapping[str, str]) -> Annotation:
    """Give the tiers that `participants` names their participant."""
    return annotation.with_tiers(
        replace(tier, participant=participants[tier.name]) if tier.name in participants else tier
        for tier in annotation.tiers
    )


def parents_of(annotation: Annotation) -> dict[str, str]:
    return {tier.name: tier.parent for tier in annotation.tiers if tier.parent}


def with_parents(annotation: Annotation, parents: Mapping[str, str]) -> Annotation:
    """Give the tiers that `parents` names their parent."""
    return annotation.with_tiers(
        replace(tier, parent=parents[tier.name]) if tier.name in parents else tier for tier in annotation.tiers
    )


def _match(tier: Tier, recorded: Sequence[Tier], annotation: Annotation) -> tuple[Comparison | None, list[Tier]]:
    """The record that a tier comes from, if any, and all the known tiers that some of its labels may come from."""
    namesakes = [Comparison(tier, record) for record in recorded if record.name == tier.name]
    if (best := closest(each for each in namesakes if each.is_related)) and best.is_exact:
        return best, []
    known = [each for each in recorded if not annotation.find(each.name) or _may_be_copy(tier, each, annotation)]
    known += [each for each in similar_tiers(tier) if _may_be_copy(tier, each, annotation)]
    other = closest(each for each in (Comparison(tier, record) for record in known) if each.is_convincing)
    # The record beside the file is the latest word on it, unless the file has been replaced by quite another.
    if best and (not other or 2 * best.shared_labels + 1 >= other.shared_labels):
        return best, known
    return other, known


def _may_be_copy(tier: Tier, known: Tier, annotation: Annotation) -> bool:
    """Whether agreeing with a known tier shows that a tier comes from it.

    A taught model can give the very labels that a person gave. Only its signed times tell the two apart, and only
    those that a person could not have taken from another tier.
    """
    if not known.model.startswith(TAUGHT_BY):
        return True
    times = np.intersect1d(tier.labels.starts, known.labels.starts)
    for other in (other for other in annotation.tiers if not Comparison(tier, other).is_exact):
        times = np.setdiff1d(times, other.labels.starts)
    return bool(is_signed(times).any())


def needing_record(annotation: Annotation, unrecorded: Source) -> tuple[Tier, ...]:
    """The tiers of which more is known than that all of their labels come from the source `unrecorded`."""

    def needs_record(tier: Tier) -> bool:
        is_plain = tier.labels.is_from(unrecorded, Source.UNKNOWN).all() and not tier.labels.rows["accepted"].any()
        return bool(tier.model or tier.finished or not is_plain)

    names = {tier.name for tier in annotation.tiers if needs_record(tier)}  # Namesakes must not be mistaken for them.
    return tuple(tier for tier in annotation.tiers if tier.name in names)
