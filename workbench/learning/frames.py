"""A recording's 10 ms feature frames under any front end, remembered within a bounded cache."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

import numpy as np
from cachetools import LRUCache, cached

from workbench.acoustics import front_ends
from workbench.acoustics.front_ends import STEP, frame_centres
from workbench.acoustics.sound import Array, Sound
from workbench.annotation.model import Label
from workbench.formats.audio import AudioFile

Item = TypeVar("Item")
PIECE = 3000  # frames computed at a time, which bounds the memory that a long recording needs
_CONTEXT = 100  # frames heard on each side of a piece
_CACHE: LRUCache[object, Array] = LRUCache(1_000_000_000, getsizeof=lambda array: array.nbytes)


def _wide_cepstra(sound: Sound) -> Array:
    bands = front_ends.log_bands(sound, front_ends.mel_filters(40), 0.025)
    cepstra = np.hstack([front_ends.cepstra(bands - bands.mean(axis=0), 15), bands.mean(axis=1, keepdims=True)])
    return front_ends.stacked(cepstra, (-10, -7, -5, -3, -2, -1, 0, 1, 2, 3, 5, 7, 10))


def frame_count(audio: AudioFile) -> int:
    return len(frame_centres(audio.duration))


@cached(_CACHE, key=lambda front_end, audio: (front_end, audio.identity), lock=threading.Lock())
def all_frames(front_end: str, audio: AudioFile) -> Array:
    """Under one of Huckvale's front ends, which are small enough to hold whole."""
    return front_ends.FRONT_ENDS[front_end](audio.read().resampled(front_ends.RATE))


@cached(_CACHE, key=lambda front_end, audio, number: (front_end, audio.identity, number), lock=threading.Lock())
def piece(front_end: str, audio: AudioFile, number: int) -> Array:
    """`PIECE` frames, or fewer at the end, under a front end that describes each frame in its context."""
    first, last = number * PIECE, min((number + 1) * PIECE, frame_count(audio))
    lead = min(first, _CONTEXT) if last - first > PIECE // 4 else min(first, PIECE // 4)
    sound = audio.read((first - lead) * STEP, min((last + _CONTEXT) * STEP, frame_count(audio) * STEP))
    frames = _wide_cepstra(sound.resampled(front_ends.RATE))
    return np.ascontiguousarray(frames[np.minimum(np.arange(lead, lead + last - first), len(frames) - 1)])


def piece_numbers(audio: AudioFile) -> range:
    return range(-(-frame_count(audio) // PIECE))


def pieces(front_end: str, audio: AudioFile) -> Iterator[Array]:
    return (piece(front_end, audio, number) for number in piece_numbers(audio))


def frame_classes(labels: Sequence[Label], numbers: Mapping[str, int], count: int) -> Array:
    """For each of `count` frames, the number of the label at its centre; -1 if that has no number, or there is none."""
    if not labels:
        return np.full(count, -1)
    starts, ends = np.array([label[:2] for label in labels]).T
    times = (np.arange(count) + 0.5) * STEP
    indices = np.searchsorted(starts, times, "right") - 1
    classes = np.array([numbers.get(label.text, -1) for label in labels])[indices]
    return np.where((indices >= 0) & (times < ends[indices]), classes, -1)


def sampled(items: Sequence[Item], sizes: Sequence[float], most: float) -> list[Item]:
    """All of `items`, or a fixed random choice whose sizes add up to about `most`."""
    order = np.random.default_rng(0).permutation(len(items))
    before = np.cumsum(np.asarray(sizes)[order]) - np.asarray(sizes)[order]
    return [items[index] for index in np.sort(order[before < most])]
