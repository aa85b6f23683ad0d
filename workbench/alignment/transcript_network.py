"""The network of everything that a transcript may sound like: variants, optional pauses, and the parts of stops."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from workbench.learning.graph import Network
from workbench.phonetics import ipa
from workbench.phonetics.dictionary import Pronunciation, probability_of
from workbench.phonetics.phone_features import tail_of
from workbench.phonetics.phone_sets import NOISE, Phone

PAUSE, EXTRA, SKIP = "", "+", "-"  # units for silence, speech that the transcript lacks, and a word that was not said
UNREAD = "**"  # This unit is any one sound of a word that has no pronunciation.
_START = -1
# What data gave these weights is not recorded. Take them as fitted to the TIMIT sample that the benchmarks score.
_PAUSE_COST, _RARE, _UNUSUAL = -1.0, -5.0, -1.5
_SKIP_COST = -1.0
_MISSING_SOUND = -10.0  # A word with no pronunciation pays this for each sound that it lacks. It was set by hand.
_LEAST_PROBABILITY = 1e-6  # A pronunciation that a dictionary rounds to 0 is still possible.
Exits = list[tuple[int, float]]  # nodes, with the weight of leaving from them


class Word(NamedTuple):
    text: str
    pronunciations: Sequence[Pronunciation]
    may_follow_pause: bool = True
    may_precede_pause: bool = True  # asked only of the last word
    splits_stops: bool = True  # false where a stop's label means only its release
    is_optional: bool = False  # A run of such words may be passed over as a whole, and that is no mismatch.
    spelt_sounds: int = 0  # Its spelling suggests so many sounds. A noise has none, and may last any time.

    @property
    def size(self) -> int:
        """About how many phones it has."""
        phones = self.pronunciations[0]
        return max(len(phones), self.spelt_sounds) if NOISE in phones else len(phones)


class Node(NamedTuple):
    unit: str  # IPA
    word: int = -1  # none, for a pause
    slot: int = -1  # the same for all the units of one phone
    phone: Phone | None = None


@dataclass
class TranscriptNetwork:
    """`known` is the model's phones: a diphthong or an affricate that it lacks is taken in two parts."""

    known: Collection[str]
    is_broad: bool
    has_tails: bool  # Aspiration or a glottal hold may follow a consonant, as a part of it.
    network: Network = field(default_factory=Network)
    nodes: list[Node] = field(default_factory=list)
    units: dict[str, int] = field(default_factory=dict)  # numbered as the network's labels are
    skips: dict[int, int] = field(default_factory=dict)  # the word that each skipping node stands for

    @classmethod
    def of(
        cls,
        words: Sequence[Word],
        known: Collection[str],
        is_broad: bool = True,
        mismatch_cost: float | None = None,
        has_tails: bool = False,
    ) -> "TranscriptNetwork":
        """Unless `is_broad`, phones are as a transcriber gave them, and gain no glottal onsets.

        With a `mismatch_cost`, which is negative, words may be skipped and other speech may come between them.
        """
        built = cls(known, is_broad, has_tails)
        exits: Exits = [(_START, 0.0)]
        skipped: Exits = []
        bypass: Exits = []
        for number, word in enumerate([*words, Word("", (), not words or words[-1].may_precede_pause)]):
            if number and words[number - 1].is_optional and not word.is_optional:
                exits = [*exits, *bypass]
            exits = [*exits, *skipped]
            if word.is_optional and not (number and words[number - 1].is_optional):
                bypass, exits = exits, [(node, weight + _RARE) for node, weight in exits]
            unflapped = [each for each in exits if not built._is_flapped(each[0])]
            pauses = (
                [(built._add(Node(PAUSE), unflapped, _PAUSE_COST * (0 < number < len(words))), 0.0)]
                if word.may_follow_pause
                else []
            )
            if mismatch_cost is not None:
                extra = built._add(Node(EXTRA), [*exits, *pauses], mismatch_cost)
                built.network.arcs += [(extra, pause, 0.0) for pause, _ in pauses]
                pauses.append((extra, 0.0))
            exits = [*exits, *pauses]
            if number == len(words):
                break
            if mismatch_cost is not None:  # to start skipping is dear, and to go on is cheap
                entries = [(node, weight + mismatch_cost * ((node, weight) not in skipped)) for node, weight in exits]
                skipped = [(built._add(Node(SKIP), entries, _SKIP_COST), 0.0)]
                built.skips[skipped[0][0]] = number
            exits = built._variants(number, word, exits)
        built.network.final = {node: weight for node, weight in exits if node != _START and not built._is_flapped(node)}
        return built

    @classmethod
    def loop(cls, words: Sequence[Word], known: Collection[str], cost: float) -> "TranscriptNetwork":
        """Any of the words after any other, each at a cost. Between them lies a pause, or one frame of SKIP."""
        built = cls(known, False, True)
        link = built._add(Node(SKIP), [(_START, 0.0)])
        pause = built._add(Node(PAUSE), [(_START, 0.0), (link, 0.0)])
        for number, word in enumerate(words):
            ends = built._variants(number, word, [(link, -cost), (pause, -cost)])
            built.network.arcs += [(node, link, weight) for node, weight in ends]
        built.network.final = {link: 0.0, pause: 0.0}
        return built

    def _add(self, node: Node, after: Exits, weight: float = 0.0) -> int:
        number = len(self.nodes)
        self.nodes.append(node)
        self.network.labels.append(self.units.setdefault(node.unit, len(self.units)))
        for source, leaving in after:
            if source == _START:
                self.network.initial[number] = weight + leaving
            else:
                self.network.arcs.append((source, number, weight + leaving))
        return number

    def _variants(self, number: int, word: Word, exits: Exits) -> Exits:
        """Each pronunciation is weighted by its probability beside that of the word's likeliest."""
        logs = [math.log(max(probability_of(phones), _LEAST_PROBABILITY)) for phones in word.pronunciations]
        ends: Exits = []
        for phones, log in zip(word.pronunciations, logs, strict=True):
            may_flap = ipa.is_vowel(phones[0].ipa) or phones[0].ipa == "h"
            entries = [(n, weight + log - max(logs)) for n, weight in exits if may_flap or not self._is_flapped(n)]
            ends += self._word(number, word, phones, entries)
        return ends

    def _sounds(self, phone: Phone) -> list[str]:
        """A phone that the model lacks is heard without its tone, and as the simple sounds that make it up."""
        plain = phone.ipa if phone.ipa in self.known else ipa.without(ipa.TONES, phone.ipa)
        return [plain] if plain in self.known else ipa.gestures(plain)

    def _word(self, index: int, word: Word, phones: Pronunciation, exits: Exits) -> Exits:
        sounds = [(number, sound) for number, phone in enumerate(phones) for sound in self._sounds(phone)]
        slots: dict[int, int] = {}
        for place, (number, sound) in enumerate(sounds):
            node = Node(sound, index, slots.setdefault(number, len(self.nodes)), phones[number])
            if node.phone == NOISE and word.spelt_sounds:
                exits = self._unread(node, exits, 1 + max(0, word.spelt_sounds - len(phones)) // phones.count(NOISE))
            elif word.splits_stops and ipa.has_closure(sound):
                exits = self._stop(node, exits, sounds[place + 1][1] if place + 1 < len(sounds) else None)
            elif len(ends := ipa.in_parts(sound, self.known)) > 1:
                first = self._add(node._replace(unit=ends[0]), exits)
                exits = [(self._add(node._replace(unit=ends[1]), [(first, 0.0)]), 0.0)]
            else:
                if self.is_broad and not place and ipa.is_vowel(sound) and "ʔ" in self.known:
                    exits = [*exits, *self._glottal_onsets(node, exits)]
                exits = [(self._add(node, exits), 0.0)]
            if self.has_tails and (tail := tail_of(sound)):
                exits = [*exits, (self._add(node._replace(unit=tail), exits), 0.0)]
        return exits

    def _unread(self, node: Node, exits: Exits, count: int) -> Exits:
        """A row of `count` unknown sounds. It may stop early at a cost, so that a short turn can still hold it."""
        ends: Exits = []
        for missing in reversed(range(count)):
            sound = self._add(node._replace(unit=UNREAD), exits)
            exits = [(sound, 0.0)]
            ends.append((sound, missing * _MISSING_SOUND))
        return ends

    def _unit(self, number: int) -> str:
        return PAUSE if number == _START else self.nodes[number].unit

    def _is_flapped(self, number: int) -> bool:
        """Whether a node is a dictionary's stop said as a flap, which only a vowel can follow."""
        phone = None if number == _START else self.nodes[number].phone
        return self.is_broad and self._unit(number) == "ɾ" and phone is not None and ipa.has_closure(phone.ipa)

    def _glottal_onsets(self, node: Node, exits: Exits) -> Exits:
        """As labellers have it, a glottal stop between two vowels belongs to neither word; any other opens its word."""
        hiatus = [each for each in exits if ipa.is_vowel(self._unit(each[0]))]
        sides = (Node("ʔ"), hiatus), (node._replace(unit="ʔ"), [each for each in exits if each not in hiatus])
        return [(self._add(onset, after, _UNUSUAL), 0.0) for onset, after in sides if after]

    def _stop(self, node: Node, exits: Exits, following: str | None) -> Exits:
        """A closure and a release, of which either may be missing; or after a vowel, a flap."""
        letters = ipa.parts(node.unit)
        before, closed = {source: self._unit(source) for source, _ in exits}, ipa.closure_of(node.unit)
        if self.has_tails and (ipa.length(node.unit) == "long" or letters[1:] == letters[:1]):
            closed += "ː"  # A long stop is long in its closure.

        def closure_weight(unit: str) -> float:
            """A silent closure cannot be told from a pause before it, nor any closure from the same one."""
            is_lost = unit == closed or (unit == PAUSE and letters[0].quality != "voiced")
            return -np.inf if is_lost else _RARE * (unit == PAUSE)

        def sudden_weight(unit: str) -> float:
            return 0.0 if unit in (PAUSE, closed) else _RARE if ipa.is_vowel(unit) else _UNUSUAL

        closure = self._add(node._replace(unit=closed), [(s, w + closure_weight(before[s])) for s, w in exits])
        sudden = [(source, weight + sudden_weight(before[source])) for source, weight in exits]
        released = node.unit if len(letters) == 1 or node.unit in self.known else letters[-1].ipa
        ends = [(self._add(node._replace(unit=released), [*sudden, (closure, 0.0)]), 0.0)]
        is_prevocalic = following is not None and (ipa.is_vowel(following) or ipa.manner(following) == "approximant")
        if len(letters) == 1:
            ends.append((closure, _RARE if is_prevocalic else 0.0))
        after_vowel = [(s, w) for s, w in exits if ipa.is_vowel(before[s]) or before[s] == "ɹ"]
        if (
            node.unit in ("t", "d")
            and "ɾ" in self.known
            and after_vowel
            and (following is None or ipa.is_vowel(following))
        ):
            ends.append((self._add(node._replace(unit="ɾ"), after_vowel, _UNUSUAL * (following is None)), 0.0))
        return ends
