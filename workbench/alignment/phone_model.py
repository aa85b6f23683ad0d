"""A frame-by-frame recogniser of phones, of their neighbours, and of the moments at which they begin."""

import math
import zlib
from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from workbench.acoustics.front_ends import STEP
from workbench.acoustics.sound import Array
from workbench.alignment.adaptation import cepstra_of
from workbench.alignment.tuning import CURRENT, Tuning
from workbench.annotation.label import Label
from workbench.annotation.model import end_of, start_of
from workbench.annotation.overlaps import merged
from workbench.cores import own_cores, parallel
from workbench.encoders import frames
from workbench.encoders.heads import Grid, train_head
from workbench.formats.audio import AudioFile
from workbench.formats.model_file import State
from workbench.learning.graph import Chain, count_bigram
from workbench.learning.perceptron import Perceptron
from workbench.phonetics import ipa
from workbench.phonetics.phone_features import features_of, is_voiced
from workbench.progress import Progress

OWN_PHONE = "phone "  # A feature that starts so belongs to one phone of the corpus that a model was tuned on.
_NEAR = 3  # frames on each side of a boundary that say where they think it is


class PhoneExample(NamedTuple):
    audio: AudioFile
    units: Sequence[Label]  # IPA; pauses are blank, and gaps are unknown

    def has_labels_between(self, start: float, end: float) -> bool:
        return bisect(self.units, start, key=end_of) < bisect(self.units, end, key=start_of)


class PhonePosteriors(NamedTuple):
    """For each frame, the probabilities of its phone, the one before and the one after; and log odds that one
    begins.
    """

    phones: Array
    before: Array
    after: Array
    onsets: Array
    odds: Array  # (frames, 3, features + 1); a phone's features, with a last 1, turn these into its log odds
    cepstra: Array

    @classmethod
    def joined(cls, parts: Sequence["PhonePosteriors"]) -> "PhonePosteriors":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def between(self, first: int, last: int | None) -> "PhonePosteriors":
        return PhonePosteriors(*(part[first:last] for part in self))


def phone_inventory(examples: Sequence[Sequence[Label]]) -> dict[str, int]:
    return {phone: number for number, phone in enumerate(sorted({""} | {u.text for units in examples for u in units}))}


def phone_answers(units: Sequence[Label], numbers: dict[str, int], grid: Grid) -> Array:
    """(frames, 4): each frame's phone, the one before, the one after, and its place beside the nearest boundary."""
    if not (units := grid.around(units)):
        return np.full((grid.size, 4), -1)
    starts, ends = np.array([unit.span for unit in units]).T
    phones = np.array([numbers[unit.text] for unit in units])
    meets = np.append(False, (starts[1:] - ends[:-1] < 1e-6) & (phones[1:] + phones[:-1] > 0))  # two pauses are one
    before, after = np.where(meets, np.roll(phones, 1), -1), np.where(np.roll(meets, -1), np.roll(phones, -1), -1)
    frame = np.arange(grid.size)
    index = (np.searchsorted(starts, grid.start + (frame + 0.5) * grid.step, "right") - 1).clip(0)
    onsets = np.concatenate([[-1e9], np.rint((starts[meets] - grid.start) / grid.step), [1e9]])
    following = np.searchsorted(onsets, frame, "right")
    since, until = frame - onsets[following - 1], onsets[following] - frame
    offset = np.where(since < until, since, -until).astype(int)
    place = np.where((offset >= -_NEAR) & (offset < _NEAR), offset + _NEAR + 1, 0)
    answers = np.stack([phones[index], before[index], after[index], place], axis=1)
    return np.where(grid.classes(units, numbers)[:, None] >= 0, answers, -1)


def answer_sizes(phone_count: int) -> list[int]:
    return [phone_count] * 3 + [2 * _NEAR + 1]


@dataclass(frozen=True, eq=False)
class PhoneModel:
    front_end: str
    phones: list[str]  # the first is silence
    network: Perceptron
    priors: Array
    bigram: Array
    durations: Array  # (phones, 2): the mean and deviation of log frames
    language: str
    training_audio: list[str] | None = None  # This holds the identity of each recording, if that is on record.
    tuning: Tuning = field(default_factory=Tuning)
    features: list[str] = field(default_factory=list)  # If there are any, the network scores these and not phones.
    other_durations: dict[str, list[float]] = field(default_factory=dict)  # These are of all the languages heard.
    habits: dict[str, float] = field(default_factory=dict)  # Each kind of boundary is moved by so many seconds.

    @classmethod
    def train(
        cls,
        front_end: str,
        examples: Sequence[PhoneExample],
        language: str,
        progress: Progress,
        start: "PhoneModel | None" = None,
    ) -> "PhoneModel":
        """What `start`, a model on the same front end, has learnt is the point of departure."""
        numbers = phone_inventory([example.units for example in examples])
        network, answers = train_head(
            front_end,
            examples,
            lambda example, grid: phone_answers(example.units, numbers, grid),
            answer_sizes(len(numbers)),
            progress,
            start.network if start else None,
        )
        counts = np.bincount(answers[:, 0], minlength=len(numbers)) + 1
        bigram = count_bigram(
            [[numbers[unit.text] for unit in merged(example.units)] for example in examples], len(numbers)
        )
        lengths = [(unit.text, unit.duration / STEP) for example in examples for unit in example.units]
        return cls(
            front_end,
            list(numbers),
            network,
            counts / counts.sum(),
            bigram,
            log_durations(lengths, list(numbers)),
            language,
            tuning=replace(CURRENT, lead_in=lead_in(examples)),
        )

    def posteriors(self, audio: AudioFile, piece: int) -> PhonePosteriors:
        return self.posteriors_of(frames.piece(self.front_end, audio, piece))

    def posteriors_of(self, encoded: Array) -> PhonePosteriors:
        *outputs, places = self.network.outputs(encoded)
        scores, places = np.stack(outputs, axis=1), softmax(places, axis=1)
        logits = np.tensordot(scores, self._own_features, 1) + self.log_priors if self.features else scores
        top = logits.max(axis=2, keepdims=True)
        shares = np.exp(logits - top)
        totals = shares.sum(axis=2, keepdims=True)
        odds = np.concatenate([scores, -top - np.log(totals)], axis=2) if self.features else scores[:, :, :0]
        phones = (shares / totals).transpose(1, 0, 2)
        frame = np.arange(len(places))
        votes = np.mean(
            [places[(frame + n).clip(0, len(frame) - 1), n + _NEAR + 1] for n in range(-_NEAR, _NEAR)], axis=0
        )
        return PhonePosteriors(
            phones[0], phones[1], phones[2], np.log(votes + 1e-4) - np.log1p(1e-4 - votes), odds, cepstra_of(encoded)
        )

    def described(self, phone: str) -> Array:
        """A phone's weight on each of the model's features. Those that it has not learnt are left out."""
        own = features_of(phone) | {OWN_PHONE + phone: 1.0}
        return np.array([own.get(name, 0.0) for name in self.features], np.float32)

    @cached_property
    def _own_features(self) -> Array:
        return np.array([self.described(phone) for phone in self.phones]).T

    @cached_property
    def name(self) -> str:
        """What the tiers that it makes record it as."""
        tuned = self.network.biases[-1].tobytes() if self.features else b""
        return f"aligner {zlib.crc32(self.priors.tobytes() + self.durations.tobytes() + tuned):08x}"

    @cached_property
    def log_priors(self) -> Array:
        return np.log(self.priors).astype(np.float32)

    def state(self) -> State:
        return asdict(self)

    @classmethod
    def from_state(cls, state: State) -> "PhoneModel":
        return replace(cls(**state), network=Perceptron(**state["network"]), tuning=Tuning(**state.get("tuning", {})))


@dataclass
class PosteriorCache:
    """A model's posteriors for one recording, of which only the pieces around the last request are held."""

    model: PhoneModel
    audio: AudioFile
    _held: dict[int, PhonePosteriors] = field(default_factory=dict)

    def between(self, first: int, last: int, is_long: bool = False) -> PhonePosteriors:
        """Of these frames. For a request that `is_long`, or follows others, spare cores work on what comes next."""
        numbers = range(first // frames.PIECE, (last - 1) // frames.PIECE + 1)
        if missing := [number for number in numbers if number not in self._held]:
            spare = -len(missing) % own_cores() if is_long or self._held else 0
            wanted = missing + [
                n for n in frames.piece_numbers(self.audio)[numbers.stop :][:spare] if n not in self._held
            ]
            self._held = {number: own for number, own in self._held.items() if number >= numbers[0] - 1}
            self._held.update(zip(wanted, parallel(partial(self.model.posteriors, self.audio), wanted), strict=True))
        offset = numbers[0] * frames.PIECE
        return PhonePosteriors.joined([self._held[number] for number in numbers]).between(first - offset, last - offset)


def lead_in(examples: Sequence[PhoneExample]) -> float:
    """How long before its burst these labels start a voiceless stop after a pause; or the usual, if there is none."""
    leads = [
        unit.duration if ipa.UNRELEASED in unit.text else 0.0
        for example in examples
        for before, unit in pairwise(example.units)
        if not before.text and ipa.has_closure(unit.text.replace(ipa.UNRELEASED, "")) and not is_voiced(unit.text)
    ]
    return round(float(np.median(leads)), 3) if leads else CURRENT.lead_in


def log_durations(lengths: Sequence[tuple[str, float]], phones: Sequence[str]) -> Array:
    """(phones, 2): the mean and deviation of log frames. A rare phone's are drawn towards the usual ones."""
    logs = defaultdict(list)
    for phone, length in lengths:
        logs[phone].append(math.log(max(length, 1)))
    each = [np.array([*logs[phone], 1.4, 2.6]) for phone in phones]
    return np.array([(own.mean(), max(own.std(), 0.3)) for own in each])


def with_onsets(likelihoods: Array, onsets: Array) -> Array:
    """(frames, 2 * units) scores for `unit_chain`: each unit going on, then each unit beginning."""
    return np.hstack([likelihoods, likelihoods + onsets[:, None]], dtype=np.float32)


def unit_chain(unit: int, count: int, frames: int = 2) -> Chain:
    """The states of one of `count` units, which lasts for at least so many frames."""
    return Chain.lasting(unit, frames)._replace(columns=[count + unit, *[unit] * (frames - 1)])
