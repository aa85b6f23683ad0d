"""A recording's 10 ms feature frames under any front end, and the labels that fall on them."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np

from workbench.acoustics import front_ends
from workbench.acoustics.front_ends import STEP
from workbench.acoustics.sound import Array, Sound
from workbench.annotation.label import Label
from workbench.annotation.label_array import Labels
from workbench.encoders.feature_cache import cached_features
from workbench.encoders.registry import ENCODERS
from workbench.formats.audio import AudioFile

Item = TypeVar("Item")
PIECE = 2000  # frames encoded at a time, which bounds the memory that a long recording needs
_CONTEXT = 100  # frames heard on each side of a piece


def frame_count(audio: AudioFile) -> int:
    return front_ends.frame_count(audio.duration)


def all_frames(front_end: str, audio: AudioFile) -> Array:
    """Under one of Huckvale's front ends, which are small enough to hold whole."""
    return cached_features(
        front_end, audio.read(), lambda s: front_ends.FRONT_ENDS[front_end](s.resampled(front_ends.RATE))
    )


def piece(front_end: str, audio: AudioFile, number: int, speed: float = 1.0) -> Array:
    """An encoder's frames for one piece of a recording, in half precision.

    At another `speed` the voice is higher or lower too, which makes more to train on.
    """
    encoder = ENCODERS[front_end]
    first, last = number * PIECE, min((number + 1) * PIECE, frame_count(audio))
    lead, step = min(first, max(_CONTEXT, PIECE // 4 - (last - first))), encoder.frame_step
    sound = audio.read((first - lead) * step, min(last + _CONTEXT, frame_count(audio)) * step)

    def encode(sound: Sound) -> Array:
        return encoder.encode(sound.resampled(front_ends.RATE)).astype(np.float16)

    name = f"{encoder.name}-{encoder.weights_hash()}"
    sound = Sound(sound.samples, sound.rate * speed)
    frames = encode(sound) if audio.is_heard_once else cached_features(name, sound, encode, on_disk=encoder.is_slow)
    return frames[(round(lead / speed) + np.arange(round((last - first) / speed))).clip(max=len(frames) - 1)]


def width(front_end: str) -> int:
    """How many features an encoder gives each frame."""
    return int(ENCODERS[front_end].encode(Sound(np.zeros(1600), front_ends.RATE)).shape[1])


def piece_numbers(audio: AudioFile) -> range:
    return range(-(-frame_count(audio) // PIECE))


def frame_classes(
    labels: Sequence[Label], numbers: Mapping[str, int], count: int, start: float = 0.0, step: float = STEP
) -> Array:
    """For each of `count` frames, the number of the label at its centre; -1 if that has no number, or there is none."""
    if not labels:
        return np.full(count, -1)
    array = Labels.of(labels)
    times = start + (np.arange(count) + 0.5) * step
    indices = np.searchsorted(array.starts, times, "right") - 1
    classes = np.array([numbers.get(text, -1) for text in array.texts])[array.codes[indices]]
    return np.where((indices >= 0) & (times < array.ends[indices]), classes, -1)


def sampled(items: Sequence[Item], sizes: Sequence[float], most: float) -> list[Item]:
    """All of `items`, or a fixed random choice whose sizes add up to about `most`."""
    order = np.random.default_rng(0).permutation(len(items))
    before = np.cumsum(np.asarray(sizes)[order]) - np.asarray(sizes)[order]
    return [items[index] for index in np.sort(order[before < most])]
