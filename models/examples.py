"""Training examples: stretches of sentences, and words said alone, in other voices and at other rates."""

from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np
import soxr
from conventions import LONGEST_WORD, sound_class, with_pause_edges
from disturbances import Disturber
from labelling import UNKNOWN, read_labels
from training_speech import HOP, read_takes

from workbench import Label
from workbench.acoustics.front_ends import RATE, STEP
from workbench.acoustics.sound import Array, Sound, padded_slice
from workbench.alignment.phone_model import phone_answers
from workbench.annotation.label import Source
from workbench.encoders.compact import filterbanks
from workbench.encoders.heads import Grid
from workbench.phonetics.phone_features import is_voiced

_FRAME = 160  # samples
# A set is drawn from in proportion to its length times this, so that single voices and words are not drowned.
_EMPHASIS = {"librispeech": 1.3, "learners": 0.7, "festvox-ru": 0.5, "vot": 2.0, "asterisk": 2.0}
_WORD_SETS = ("words-british", "takes", "languages/cmn")
_RIGID = ("release", "tap", "pause")  # These last no longer in slow speech.


class Example(NamedTuple):
    bands: Array
    clean_bands: Array
    answers: Array  # These are as `phone_answers` gives them.
    taught: Array  # This has the teacher's frames.
    is_taught: Array
    language: int


@numba.njit(cache=True, fastmath=True)
def _retimed(samples: Array, wanted: Array) -> tuple[Array, Array]:
    """Overlap-add from near the `wanted` sample for each frame, in step with the voice; and the samples used."""
    window, out, used = np.hanning(2 * _FRAME + 1)[:-1], np.zeros((len(wanted) + 1) * _FRAME), wanted.copy()
    for n in range(len(wanted)):
        if n and abs(used[n - 1] + _FRAME - wanted[n]) <= 40:
            used[n] = used[n - 1] + _FRAME
        elif n:
            natural, best = samples[used[n - 1] : used[n - 1] + 2 * _FRAME], -np.inf
            for centre in range(wanted[n] - 100, wanted[n] + 100):
                other = samples[centre - _FRAME : centre + _FRAME]
                likeness = np.dot(natural, other) / np.sqrt(np.dot(other, other) + 1e-9)
                if likeness > best and centre != used[n - 1] + _FRAME:
                    best, used[n] = likeness, centre
        out[n * _FRAME : (n + 2) * _FRAME] += window * samples[used[n] - _FRAME : used[n] + _FRAME]
    return out[_FRAME:].astype(np.float32), used


class Stretch(NamedTuple):
    """Samples with their units' edges, and a table of where in the training speech each moment came from."""

    samples: Array
    edges: Array
    texts: list[str]
    places: Array
    origins: Array


class Examples:
    def __init__(self, work: Path, seed: int) -> None:
        takes, self._samples = read_takes(work)
        labels, self._random = read_labels(work), np.random.default_rng(seed)
        self._teacher = np.load(work / "teacher.npy", mmap_mode="r")
        self._disturb = Disturber(self._samples, np.load(work / "noise.npy"), self._random)
        owners = [take for take, units in zip(takes, labels, strict=True) for _ in units]
        starts = [round(start * RATE) for units in labels for start, _ in units]
        self._edges = np.append(np.add(starts, [take.first for take in owners]), len(self._samples))
        self._texts = [text for units in labels for _, text in units]
        self.units = sorted(set(self._texts) - {UNKNOWN})
        self._numbers = {unit: number for number, unit in enumerate(self.units)}
        self._classes = {unit: sound_class(unit) for unit in self.units} | {UNKNOWN: UNKNOWN}
        self.languages = sorted({take.language for take in takes})
        self._language = np.array([self.languages.index(take.language) for take in owners])
        self.lengths = np.diff(self._edges) / RATE
        self.codes = np.array([self._numbers.get(text, -1) for text in self._texts])
        self.priors = np.zeros((len(self.languages), len(self.units)))
        known = self.codes >= 0
        np.add.at(self.priors, (self._language[known], self.codes[known]), self.lengths[known])
        self.priors[:, 0] = 0.3 * self.priors[:, 1:].sum(axis=1)  # Examples hold about so much pause.
        self.priors /= self.priors.sum(axis=1, keepdims=True)
        weights = np.array([_EMPHASIS.get(take.group.partition("/")[0], 1.0) for take in owners]) * (self.codes > 0)
        self._any = np.cumsum(weights * self.lengths)
        is_english = np.array([take.language == "en-us" for take in owners])
        is_vowel = np.array([self._classes[text] == "vowel" for text in self._texts])
        self._vowels = np.cumsum(weights * is_vowel * np.where(is_english, 0.4, 1))
        breaks = np.flatnonzero(self.codes <= 0)
        self._words = [
            (a + 1, b)
            for a, b in pairwise(breaks)
            if b > a + 1 and not self.codes[a] and not self.codes[b] and self.lengths[a + 1 : b].sum() < LONGEST_WORD
        ]
        counts = Counter(owners[first].group for first, _ in self._words)
        shares = {group: count**-0.5 * (2 if group in _WORD_SETS else 1) for group, count in counts.items()}
        self._word_weights = np.cumsum([shares[owners[first].group] for first, _ in self._words])

    def _draw(self, totals: Array) -> int:
        return int(np.searchsorted(totals, self._random.uniform(0, totals[-1])))

    def _between(self, low: float, high: float) -> float:
        return float(np.exp(self._random.uniform(np.log(low), np.log(high))))

    def _said_otherwise(self, edges: Array, texts: list[str], slowing: Array) -> Stretch:
        """The speech between these edges, with each unit slowed by its factor, and in a higher or lower voice."""
        first, margin = int(edges[0]), 4 * _FRAME
        samples = padded_slice(self._samples, first - margin, int(edges[-1]) + margin).astype(np.float32)
        if np.any(slowing != 1):
            slowed = np.append(0, np.cumsum(np.diff(edges) * slowing))
            places = np.arange(0, slowed[-1] + 1, _FRAME)
            samples, used = _retimed(samples, np.interp(places, slowed, edges - first + margin).astype(np.int64))
            origins = np.maximum.accumulate(used) + first - margin + np.arange(len(used)) * 1e-6
        else:
            samples, places, origins = samples[margin:-margin], edges - first, edges
        speed = self._between(0.8, 1.3) if self._random.random() < 0.7 else 1.0
        samples = soxr.resample(samples, round(speed * 50) * RATE / 50, RATE, "LQ")
        places = places / (round(speed * 50) / 50)
        return Stretch(samples, np.interp(edges, origins, places), texts, places, origins)

    def _slowing(self, texts: list[str], tempo: float) -> Array:
        factors = [1.0 if self._classes[text] in _RIGID else tempo * self._between(0.8, 1.25) for text in texts]
        return np.array(factors)

    def sentence(self, frames: int) -> Example:
        unit = self._draw(self._any)
        size = round(frames * _FRAME * 1.7)
        start = np.clip(self._edges[unit] - self._random.integers(frames * _FRAME // 2), 0, len(self._samples) - size)
        first, last = np.searchsorted(self._edges, [start, start + size - 1], "right")
        edges, texts = np.array([start, *self._edges[first:last], start + size]), self._texts[first - 1 : last]
        is_retimed = self._random.random() < 0.2
        slowing = self._slowing(texts, self._between(0.8, 1.5)) if is_retimed else np.ones(len(texts))
        return self._example(self._said_otherwise(edges, texts, slowing), 0, frames, unit, is_word=False)

    def word(self, frames: int) -> Example:
        """A real word that was said alone, or a few phones of a sentence made to sound like one."""
        while True:
            is_real = self._random.random() < 0.45
            first, last = self._words[self._draw(self._word_weights)] if is_real else self._phones_round_a_vowel()
            if last <= first or (self.codes[first:last] <= 0).any():
                continue
            word = self._alone(first, last, self._between(0.9, 1.5) if is_real else self._between(1.0, 2.3))
            start, end = word.edges[1], word.edges[-2]
            if (room := frames * _FRAME - (end - start)) > 0:
                lead = self._random.choice([0.01, 0.99, *self._random.uniform(0, 1, 10)]) * room
                return self._example(word, round(start - lead), frames, first, is_word=True)

    def _phones_round_a_vowel(self) -> tuple[int, int]:
        first = (vowel := self._draw(self._vowels)) - int(self._random.integers(7))
        last = vowel + 1 + int(self._random.choice([0, 0, 0, 1, 1, 2]))
        if first < 1 or last >= len(self._texts) or self._classes[self._texts[last - 1]] in ("closure", "tap"):
            return 0, 0
        is_silent = self._classes[self._texts[first]] == "closure" and not is_voiced(self._texts[first])
        return first + is_silent, last

    def _alone(self, first: int, last: int, tempo: float) -> Stretch:
        """These units between two pauses. Where the speaker did not pause, they fade in or die away."""
        texts, edges = ["", *self._texts[first:last], ""], self._edges[first - 1 : last + 2].copy()
        has_lead, has_tail = not self.codes[first - 1], not self.codes[last]
        edges[0] = max(edges[0], edges[1] - 0.25 * RATE) if has_lead else edges[1] - 1
        slowing = self._slowing(texts, tempo)
        if has_tail:
            edges[-1] = min(edges[-1] - _FRAME, edges[-2] + 0.4 * RATE).clip(edges[-2] + 1)
        else:  # The end of the last phone is left out, since it leads into the next.
            edges[-2] -= (edges[-2] - edges[-3]) // 4
            edges[-1] = edges[-2] + 1
        if self._classes[texts[-2]] not in _RIGID:
            lasting = self._between(0.12, 0.4) * RATE / (edges[-2] - edges[-3])
            slowing[-2] = slowing[-2] * self._between(0.9, 1.3) if has_tail else np.clip(lasting, 1, 5)
        word = self._said_otherwise(edges, texts, slowing)
        size, (start, ending, end) = len(word.samples), word.edges[[1, -3, -2]]
        rise = min(self._between(40, 700), (word.edges[2] - start) / 2 + 1)
        gains = np.interp(np.arange(size), [0, start / 2 if has_lead else start + rise], [0, 1])
        fall = (end - ending) * self._random.uniform(0.3, 0.9) + 1 if not has_tail else (size - end) / 2 + 1
        decibels = 45 * np.clip(1 - (size - np.arange(size)) / fall, 0, 1) ** self._random.uniform(1, 2.5)
        word = word._replace(samples=(word.samples * gains * 10 ** (-decibels / 20)).astype(np.float32))
        if not has_tail:
            sound = Sound(np.pad(word.samples, (0, RATE // 5)), RATE)
            final = with_pause_edges(sound, [(ending / RATE - 1e-3, ""), (ending / RATE, texts[-2]), (end / RATE, "")])
            word.edges[-2] = final[-1][0] * RATE
        return word

    def _example(self, said: Stretch, first: int, frames: int, unit: int, is_word: bool) -> Example:
        """So many frames from sample `first`, which may lie before the stretch. It is silent there."""
        clean = padded_slice(said.samples, first, first + frames * _FRAME)
        spoken = said.samples[int(said.edges[1]) : int(said.edges[-2]) + 1] if is_word else clean
        clean = clean / np.float32(spoken.std() + 1e-3)
        times = (said.edges - first) / RATE
        times[0], times[-1] = (-9, 9) if is_word else (times[0], times[-1])
        units = [
            Label(start, end, text, Source.MODEL)
            for start, end, text in zip(times, times[1:], said.texts, strict=False)
            if text != UNKNOWN and end > start
        ]
        centres = first + (np.arange(frames // 2) + 0.5) * HOP
        origins = (np.interp(centres, said.places, said.origins) / HOP).astype(int).clip(0, len(self._teacher) - 1)
        level = np.float32(self._random.uniform(-0.4, 0.4))
        return Example(
            filterbanks(Sound(self._disturb(clean, is_word), RATE)) + level,
            filterbanks(Sound(clean, RATE)),
            phone_answers(units, self._numbers, Grid(frames, 0.0, STEP)),
            self._teacher[origins],
            (centres > 0) & (centres < len(said.samples)),
            self._language[unit],
        )
