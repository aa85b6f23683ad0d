"""Turning what a model found for one speaker into lanes. Each tier carries that speaker, and so does accepting it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from workbench.annotation.label import Label, Source
from workbench.annotation.model import Role, Tier
from workbench.gui.session.lanes import Lane

if TYPE_CHECKING:
    from workbench.commands.classify import ClassifiedVowel
    from workbench.datasets.utterances import Utterance
    from workbench.vowels.network import Arc, Ranking


def tier_lanes(title: str, utterance: "Utterance", found: dict[str, Tier], references: dict[str, Tier]) -> list[Lane]:
    """Return a lane for each recognised tier, under a lane for its reference if it has one."""

    def named(tier: Tier, name: str) -> Tier:
        return replace(tier, name=name, speaker="").for_speaker(utterance.tier_speaker)

    lanes = []
    for name, tier in found.items():
        tier = named(tier, name)
        if name in references:
            reference = named(references[name], name)
            lanes.append(Lane(tier.name, reference, is_derived=True))
            lanes.append(Lane(title, tier, under=tier.name, reference=reference))
        else:
            lanes.append(Lane(title, tier, under=tier.name))
    return lanes


def vowel_lane(title: str, utterance: "Utterance", vowels: Sequence["ClassifiedVowel"]) -> Lane:
    labels = [Label(vowel.start, vowel.end, vowel.transcription, Source.DERIVED) for vowel in vowels]
    tier = Tier.spanning("vowels", labels, 0.0, utterance.audio.duration).for_speaker(utterance.tier_speaker)
    under = utterance.phones.name if utterance.phones else ""
    return Lane(title, tier, under=under, rankings={vowel.start: vowel.labels for vowel in vowels})


def word_lane(utterance: "Utterance", ranking: "Ranking", said: str = "") -> Lane:
    end = utterance.audio.duration
    tier = Tier("words", [Label(0.0, end, said, Source.DERIVED)], 0.0, end, role=Role.GUESSES)
    tier = tier.for_speaker(utterance.tier_speaker)
    return Lane("candidates", tier, under=(utterance.words or tier).name, rankings={0.0: ranking})


def network_lane(utterance: "Utterance", arcs: Sequence["Arc"]) -> Lane:
    best = (Label(arc.start, arc.end, arc.labels[0][0], Source.MODEL) for arc in arcs if arc.is_best)
    tier = Tier.spanning("segments", best, 0.0, utterance.audio.duration)
    return Lane("network", tier.for_speaker(utterance.tier_speaker), arcs=arcs)
