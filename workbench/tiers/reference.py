"""The tiers that a recogniser is trained and scored on: derived from phones, unless a person labelled them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np

from workbench.alignment.stops import units
from workbench.annotation.label import Label, Source
from workbench.annotation.model import Tier
from workbench.annotation.overlaps import merged
from workbench.annotation.spans import overlaid, part_of
from workbench.corpus.corpus import Corpus
from workbench.datasets.utterances import Utterance
from workbench.formats.audio import AudioFile, stretches
from workbench.phonetics.tier_schemes import SILENCE, TierScheme
from workbench.phonetics.transitions import TRANSITION, transition_labels
from workbench.tiers.subphonemes import Subphoneme

MONOPHONES, PHONES = "monophones", "phones"


@dataclass(frozen=True, eq=False)
class Example:
    audio: AudioFile
    units: Sequence[Label]  # phones in IPA, with closures apart
    tiers: dict[str, Tier]  # blank where the element is unknown
    subphonemes: Sequence[tuple[Label, Subphoneme]] = ()  # of a monosyllable; elsewhere the units are the monophones

    @cached_property
    def _phones(self) -> Tier:
        labels = merged(unit._replace(text=unit.text or SILENCE) for unit in self.units)
        return Tier.spanning(PHONES, labels, 0.0, self.audio.duration)

    @cached_property
    def _monophones(self) -> Tier:
        labels = [label for label, _ in self.subphonemes] or self._phones.labels
        return Tier.spanning(MONOPHONES, labels, 0.0, self.audio.duration)

    def stream(self, name: str) -> Tier:
        """A tier, the monophones or the phones."""
        return self._monophones if name == MONOPHONES else self._phones if name == PHONES else self.tiers[name]

    def in_stretches(self) -> list["Example"]:
        """A long recording as several, so that training can sample it."""
        units, parts = Tier("", self.units, 0.0, self.audio.duration), []
        for audio in stretches(self.audio):
            span = audio.start, audio.start + audio.duration
            tiers = {name: part_of(tier, *span) for name, tier in self.tiers.items()}
            parts.append(Example(audio, part_of(units, *span).labels, tiers))
        return parts or [self]

    @property
    def monophone_units(self) -> dict[str, str]:
        return dict(part for _, part in self.subphonemes) or {unit.text or SILENCE: unit.text for unit in self.units}


def element_labels(phones: Sequence[Label], scheme: TierScheme, tier: str) -> list[Label]:
    """One tier's elements, from phones in IPA."""
    labels: list[Label] = []
    for phone in phones:
        elements = scheme.elements(phone.text)[tier]
        edges = np.linspace(phone.start, phone.end, len(elements) + 1).tolist() if len(elements) > 1 else phone.span
        labels += map(Label, edges, edges[1:], elements, repeat(Source.DERIVED))
    return merged(transition_labels(labels) if tier == TRANSITION else labels)


def derived_tiers(phones: Sequence[Label], scheme: TierScheme, duration: float) -> dict[str, Tier]:
    def tier(name: str) -> Tier:
        return Tier.spanning(name, element_labels(phones, scheme, name), 0.0, duration, Source.DERIVED)

    return {name: tier(name) for name in scheme.tiers}


def own_labels(utterance: Utterance, tier: str) -> list[Label]:
    """What a person put on a lane of this name."""
    lane = next(
        (own for name, own in utterance.other_tiers.items() if name.strip().casefold() == tier.casefold()), None
    )
    labels = lane.labelled if lane and not lane.is_points and (lane.speaker or not utterance.tier_speaker) else []
    return [label._replace(text=label.text.strip()) for label in labels if label.trusted]


def labels_consonants(utterances: Iterable[Utterance]) -> bool:
    """Where only vowels are labelled, a blank is no pause, and no tiers can be derived."""
    return any(segment.ipa and not segment.is_vowel for utterance in utterances for segment in utterance.segments)


def example(corpus: Corpus, utterance: Utterance, trusted_only: bool, from_phones: bool = True) -> Example:
    phones = units(utterance, corpus.conventions.phone_set) if from_phones else []
    phones = [phone for phone in phones if phone.trusted or not trusted_only]
    tiers = derived_tiers(phones, corpus.conventions.tier_scheme, utterance.audio.duration)
    return Example(utterance.audio, phones, with_own_labels(tiers, utterance))


def with_own_labels(tiers: dict[str, Tier], utterance: Utterance) -> dict[str, Tier]:
    return {name: overlaid(tier, own_labels(utterance, name)) for name, tier in tiers.items()}
