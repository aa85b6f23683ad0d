"""Who made the labels in a file. The evidence is tried from the strongest to the weakest.

1. The record beside the file, or inside an EAF that we wrote.
2. This computer's index of known tiers.
3. The mark that our models leave in their times.
4. What the corpus's settings say of labels that have no record.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from workbench.annotation.attribution import Comparison, attributed_by_signature, closest
from workbench.annotation.label import Source
from workbench.annotation.model import Annotation, Tier
from workbench.formats.known_labels import similar_tiers
from workbench.formats.label_record import LabelRecord


def attributed(annotation: Annotation, records: Sequence[LabelRecord], unrecorded: Source) -> Annotation:
    """Give every label of a newly parsed annotation its source."""
    recorded = [tier for record in records for tier in reversed(record.tiers)]
    matches = [_match(tier, recorded) for tier in annotation.tiers]
    # In a file that is known, a tier with no record is a person's even if it shares a model's boundaries.
    is_known = bool(records) or any(matches)

    def with_sources(tier: Tier, match: Comparison | None) -> Tier:
        if match and (match.is_exact or not match.is_other_output):
            return match.attributed()
        signed = attributed_by_signature(tier) if match or not is_known else None
        return signed or tier.with_labels(tier.labels.made_by(unrecorded))

    tiers = tuple(map(with_sources, annotation.tiers, matches))
    was_checked = any(end > start for tier in tiers for start, end in tier.finished)
    annotation = replace(annotation, tiers=tiers, checked=records[0].checked if records else was_checked)
    return with_participants(annotation, records[0].participants | participants_of(annotation) if records else {})


def participants_of(annotation: Annotation) -> dict[str, str]:
    return {tier.name: tier.participant for tier in annotation.tiers if tier.participant}


def with_participants(annotation: Annotation, participants: Mapping[str, str]) -> Annotation:
    """Give the tiers that `participants` names their participant."""
    return annotation.with_tiers(
        replace(tier, participant=participants[tier.name]) if tier.name in participants else tier
        for tier in annotation.tiers
    )


def _match(tier: Tier, recorded: Sequence[Tier]) -> Comparison | None:
    namesakes = [Comparison(tier, record) for record in recorded if record.name == tier.name]
    if (best := closest(each for each in namesakes if each.is_related)) and best.is_exact:
        return best
    others = [Comparison(tier, record) for record in [*recorded, *similar_tiers(tier)]]
    other = closest(each for each in others if each.is_convincing)
    # An exact match elsewhere is an earlier state that has been put back, which the record beside it knows nothing of.
    if best and other and other.shared_labels <= best.shared_labels * (1 if other.is_exact else 2):
        return best
    return other or best


def needing_record(annotation: Annotation, unrecorded: Source) -> tuple[Tier, ...]:
    """The tiers of which more is known than that all of their labels come from the source `unrecorded`."""

    def needs_record(tier: Tier) -> bool:
        is_plain = tier.labels.is_from(unrecorded, Source.UNKNOWN).all() and not tier.labels.rows["accepted"].any()
        return bool(tier.model or tier.finished or not is_plain)

    names = {tier.name for tier in annotation.tiers if needs_record(tier)}  # Namesakes must not be mistaken for them.
    return tuple(tier for tier in annotation.tiers if tier.name in names)
