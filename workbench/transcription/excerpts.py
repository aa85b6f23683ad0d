"""Packing the speech of a recording into excerpts that Whisper can hear at once, without the silence between."""

from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d, uniform_filter1d

from workbench.acoustics.front_ends import RATE
from workbench.acoustics.sound import Array, Sound, padded_slice
from workbench.annotation.label import Label, Span
from workbench.annotation.regions import runs
from workbench.annotation.signature import signed
from workbench.formats.audio import AudioFile
from workbench.transcription.diarisation import Floor
from workbench.transcription.embeddings import STEP
from workbench.transcription.hearing import Heard

Frames = tuple[int, int]  # These are a first frame of a floor, and the one after the last.
# These are in frames. Speech keeps a margin, and pauses that are shorter than the gap stay in.
_MARGIN, _GAP = 15, 20
_LONGEST, _FULL, _SEARCHED = 1450, 1100, 300  # An excerpt is cut at the quietest moment of its last stretch.
_SHORTEST = 6


def stretches_of(is_speech: Array, is_open: Array) -> list[Frames]:
    wide = maximum_filter1d(is_speech & is_open, 2 * _MARGIN + _GAP + 1)
    return [
        (first, stop)
        for holds, first, stop in runs(minimum_filter1d(wide, _GAP + 1) & is_open)
        if holds and is_speech[first:stop].sum() >= _SHORTEST
    ]


def packed(floor: Floor, stretches: Sequence[Frames]) -> list[list[Frames]]:
    """The stretches of each excerpt."""
    excerpts, room = list[list[Frames]](), 0
    for first, stop in stretches:
        while first < stop:
            if stop - first > room and room < _LONGEST - _FULL:
                excerpts.append([])
                room = _LONGEST
            cut = (
                stop
                if stop - first <= room
                else _quietest(floor, first + room - _SEARCHED, min(first + room, stop - 25))
            )
            excerpts[-1].append((first, cut))
            first, room = cut, room - (cut - first) if cut == stop else 0
    return excerpts


def _quietest(floor: Floor, first: int, stop: int) -> int:
    sound = floor.audio.read(floor.start + first * STEP, floor.start + stop * STEP)
    powers = sound.frames(floor.start + (np.arange(first, stop) + 0.5) * STEP, round(STEP * sound.rate)).var(axis=1)
    return first + int(uniform_filter1d(powers, 10).argmin())


class Excerpt(AudioFile):
    """Stretches of a floor's sound, end to end and at 16 kHz, to be analysed as if they were a recording."""

    is_heard_once = True

    def __init__(self, floor: Floor, stretches: Sequence[Frames]) -> None:
        vars(self).update(vars(floor.audio))
        self.stretches, size = stretches, round(STEP * RATE)
        self.spans = [(floor.start + first * STEP, floor.start + stop * STEP) for first, stop in stretches]
        parts = [
            padded_slice(floor.audio.read(*span).resampled(RATE).samples, 0, (stop - first) * size)
            for span, (first, stop) in zip(self.spans, stretches, strict=True)
        ]
        self.sound, self._end = Sound(np.concatenate(parts), RATE), floor.audio.duration
        self.rate, self.length = RATE, len(self.sound.samples)
        self.frames = np.concatenate([np.arange(*stretch) for stretch in stretches])  # These number the floor's.
        self._starts = list(accumulate((len(part) / RATE for part in parts[:-1]), initial=0.0))

    def read_windows(self, firsts: Array, size: int) -> Array:
        return np.array([padded_slice(self.sound.samples, first, first + size) for first in firsts])

    def stretch_at(self, time: float) -> int:
        return max(0, bisect(self._starts, time) - 1)

    def bounds(self, number: int) -> Span:
        """Where one of its stretches lies in the recording."""
        return self.spans[number][0], min(self.spans[number][1], self._end)

    def restored(self, heard: Heard) -> Heard:
        """A word at its times in the recording. If it crosses a join, it is fitted in on the side of its middle."""
        (start, end), number = heard.word.span, self.stretch_at(heard.word.middle)
        (low, high), shift = self.bounds(number), self.spans[number][0] - self._starts[number]
        inside = max(start + shift, low), min(end + shift, high - 2e-6)

        def moved(label: Label) -> Label:
            first, last = np.interp(label.span, (start, end), inside).tolist()
            return label._replace(start=signed(first), end=signed(last))

        return heard._replace(word=moved(heard.word), phones=list(map(moved, heard.phones)))
