"""How unlike each other voices are, judged from a few short clips.

A clip's voiceprint is its pitch and mean spectrum, projected onto the directions that best tell speakers apart.
Distances are scaled so that two clips of one person are about 1 apart, and clips of two people are mostly over 2.
This is enough to test a guess about a group of recordings, and not to recognise a person.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple, TypeVar

import numpy as np

from workbench.acoustics import front_ends
from workbench.acoustics.pitch import pitch
from workbench.acoustics.sound import Array, Sound
from workbench.errors import FileError
from workbench.formats.audio import AudioFile
from workbench.formats.model_file import read_model
from workbench.storage import MODELS

Item = TypeVar("Item")
MODEL = MODELS / "voices.model"
CLIP = 4.0  # seconds of speech
BANDS = 64
LEVEL_BANDS = 48  # those up to 4 kHz, against whose mean the others are taken
_FILTERS = front_ends.mel_filters(BANDS, 50, 7600)
_FEWEST_FRAMES = 8  # of 10 ms, and voiced
_MOST_SPANS = 40  # in one clip
# Clips of one person, with m and n voiced frames, are about _SCALE * (1 / m + 1 / n) apart, for counts within these
# limits. Fitted to the TIMIT sample, Hillenbrand's words, LibriSpeech, speechocean762 and two lists of monosyllables.
_SCALE, _FRAME_LIMITS = 350.0, (35, 150)


class Voiceprint(NamedTuple):
    vector: Array
    frames: int


def voiced_frames(sound: Sound) -> Array:
    """Return (frames, BANDS + 1) for the loud voiced frames: the log spectrum's shape, and then log pitch."""
    sound = sound.resampled(front_ends.RATE)
    track = pitch(sound, floor=65, ceiling=500)
    voiced = np.isfinite(track.frequencies)
    if not voiced.any():
        return np.zeros((0, BANDS + 1))
    powers = front_ends.band_powers(sound, _FILTERS, 0.025, track.times[voiced])
    loudness = powers[:, :40].sum(axis=1)
    loud = loudness > 0.01 * np.percentile(loudness, 90)
    shapes = np.log(powers[loud] / powers[loud].sum(axis=1, keepdims=True) + 1e-6)
    shapes -= shapes[:, :LEVEL_BANDS].mean(axis=1, keepdims=True)
    return np.column_stack([shapes, 4 * np.log2(track.frequencies[voiced][loud] / 150)])


def summary(frames: Array) -> Array:
    """Return the mean of `voiced_frames`, followed by their median pitch."""
    return np.append(frames.mean(axis=0), np.median(frames[:, BANDS]))


@cache
def _projection() -> Array:
    return read_model(MODEL)[1]["projection"]


@dataclass(eq=False)
class Speech:
    """What one person is thought to say in one recording."""

    audio: AudioFile
    spans: Array = field(default_factory=lambda: np.zeros((0, 2)))  # (n, 2) seconds; with none, all is taken
    _prints: dict[int, Voiceprint | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        starts, ends = (self.spans if len(self.spans) else np.array([[0.0, self.audio.duration]])).T
        gaps = starts[1:] - ends[:-1] > 0.02
        self.spans = np.column_stack([starts[np.append(True, gaps)], ends[np.append(gaps, True)]])

    @property
    def seconds(self) -> float:
        return float(np.diff(self.spans).sum())

    def voiceprints(self, most: int) -> list[Voiceprint]:
        """Return those of up to `most` clips, spread through the speech. Unreadable or unvoiced clips give none."""
        chosen = spread(range(max(1, int(self.seconds // CLIP))), most)
        for number in chosen:
            if number not in self._prints:
                self._prints[number] = None
                with suppress(FileError):
                    if len(frames := voiced_frames(self._clip(number))) >= _FEWEST_FRAMES:
                        self._prints[number] = Voiceprint(summary(frames) @ _projection(), len(frames))
        return [found for number in chosen if (found := self._prints[number])]

    def _clip(self, number: int) -> Sound:
        """Return the `number`th few seconds of the speech, without what lies between its spans."""
        first, parts = number * CLIP, []
        read = self.audio.read().part if self.audio.is_short else self.audio.read
        elapsed = np.append(0.0, np.cumsum(np.diff(self.spans)))
        for index in np.flatnonzero((elapsed[1:] > first) & (elapsed[:-1] < first + CLIP))[:_MOST_SPANS]:
            shift = self.spans[index, 0] - elapsed[index]
            low, high = max(elapsed[index], first), min(elapsed[index + 1], first + CLIP)
            parts.append(read(shift + low, shift + high).samples)
        return Sound(np.concatenate(parts) if parts else np.zeros(1), self.audio.rate)


def spread(items: Sequence[Item], most: int) -> list[Item]:
    """Return up to `most` of `items`, one from each of so many equal runs.

    The place in each run is drawn with a fixed seed, so that a regular order of speakers or words cannot hide one.
    """
    if len(items) <= most:
        return list(items)
    edges = np.linspace(0, len(items), most + 1).astype(int)
    return [items[index] for index in np.random.default_rng(0).integers(edges[:-1], edges[1:]).tolist()]


def sample(speech: Sequence[Speech], most: int) -> list[Voiceprint]:
    """Return up to `most` voiceprints, from as many different recordings as there are."""
    chosen = spread(speech, most)
    return [found for each in chosen for found in each.voiceprints(most // len(chosen))]


def distances(one: Sequence[Voiceprint], other: Sequence[Voiceprint]) -> Array:
    """Return (len(one), len(other)) distances, each as a multiple of what is usual for one person's clips."""
    if not one or not other:
        return np.zeros((len(one), len(other)))
    squares = np.square(_vectors(one)[:, None] - _vectors(other)).sum(axis=-1)
    return squares / (_variances(one)[:, None] + _variances(other))


def inner_distances(prints: Sequence[Voiceprint]) -> Array:
    """Return the distance of every pair among `prints`."""
    return distances(prints, prints)[np.triu_indices(len(prints), 1)]


def widest_gap(prints: Sequence[Voiceprint]) -> float:
    """Return the median distance across the best division of two or more clips, with a fifth or more on each side."""
    vectors, weights = _vectors(prints), 1 / _variances(prints)
    centred = vectors - np.average(vectors, axis=0, weights=weights)
    direction = np.linalg.svd(centred * np.sqrt(weights)[:, None], full_matrices=False).Vh[0]
    ordered = [prints[index] for index in np.argsort(centred @ direction)]
    fewest = math.ceil(len(prints) / 5)
    cuts = range(fewest, len(prints) - fewest + 1)
    return max(float(np.median(distances(ordered[:cut], ordered[cut:]))) for cut in cuts)


def _vectors(prints: Sequence[Voiceprint]) -> Array:
    return np.array([each.vector for each in prints])


def _variances(prints: Sequence[Voiceprint]) -> Array:
    return _SCALE / np.clip([each.frames for each in prints], *_FRAME_LIMITS)
