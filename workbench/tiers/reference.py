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
from workbench.datasets.trust import own_labels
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

    def has_labels_between(self, start: float, end: float) -> bool:
        return any(tier.indices_between(start, end) for tier in self.tiers.values())

    def stream(self, name: str) -> Tier:
        """A tier, the monophones or the phones."""
        return self._monophones if name == MONOPHONES else self._phones if name == PHONES else self.tiers[name]

    def in_stretches(self) -> list["Example"]:
        """A long recording as several, so that training can sample it."""
        if not (audios := stretches(self.audio)):
            return [self]
        units, parts = Tier("", self.units, 0.0, self.audio.duration), []
        for audio in audios:
            span = audio.start, audio.start + audio.duration
            tiers = {name: part_of(tier, *span) for name, tier in self.tiers.items()}
            parts.append(Example(audio, part_of(units, *span).labels, tiers))
        return parts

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


def labels_consonants(utterances: Iterable[Utterance]) -> bool:
    """Where only vowels are labelled, a blank is no pause, and no tiers can be derived."""
    return any(segment.ipa and not segment.is_vowel for utterance in utterances for segment in utterance.segments)


def trusted_units(corpus: Corpus, utterance: Utterance, trusted_only: bool) -> list[Label]:
    """An utterance's phones in IPA. With `trusted_only`, those that no person made or checked leave gaps."""
    return [unit for unit in units(utterance, corpus.conventions.phone_set) if unit.trusted or not trusted_only]


def example(corpus: Corpus, utterance: Utterance, trusted_only: bool, from_phones: bool = True) -> Example:
    phones = trusted_units(corpus, utterance, trusted_only) if from_phones else []
    tiers = derived_tiers(phones, corpus.conventions.tier_scheme, utterance.audio.duration)
    return Example(utterance.audio, phones, with_own_labels(tiers, utterance))


def with_own_labels(tiers: dict[str, Tier], utterance: Utterance) -> dict[str, Tier]:
    return {name: overlaid(tier, own_labels(utterance, name)) for name, tier in tiers.items()}
