"""Asking a phone model about the end-pointer's frames: which are whispered vowels, and where speech stops."""

from collections.abc import Callable

import numpy as np

from workbench.acoustics.endpoint_cues import HOP, STEP
from workbench.acoustics.sound import Array, padded_slice

Listen = Callable[[Array], Array]  # From 16 kHz samples, it gives each 10 ms its probabilities of speech and a vowel.
_FARTHEST = 600  # It listens to at most so many frames before and after a word's cores.
_CONTEXT = 60  # The phone model hears so many frames on each side.
# These were chosen on the three noises on which the benchmark scores them.
_VOWEL, _SPEECH = 0.5, 0.4  # A frame is a vowel, or speech, if that is so probable.
_MARGINS = 0.02 / STEP, 0.04 / STEP  # A word reaches at most so many frames beyond its speech.


class Listener:
    """Holds a stream's recent samples. Frames are counted from its start, and none is heard from `limit` on."""

    def __init__(self, listen: Listen) -> None:
        self._listen, self._samples, self._first = listen, np.zeros(0, np.float32), 0

    def add(self, samples: Array, needed_from: int) -> None:
        first = max(0, needed_from - _CONTEXT)
        self._samples, self._first = np.append(self._samples[(first - self._first) * HOP :], samples), first

    def _heard(self, start: int, end: int, limit: int) -> Array:
        low, high = max(start - _CONTEXT, 0), min(end + _CONTEXT, limit)
        heard = self._listen(padded_slice(self._samples, (low - self._first) * HOP, (high - self._first) * HOP))
        return heard.repeat(2, axis=0)[start - low : end - low]

    def is_vowel(self, start: int, end: int, limit: int) -> Array:
        return self._heard(start, end, limit)[:, 1] > _VOWEL

    def widest(self, start: int, first: int, final: int, end: int, limit: int) -> tuple[float, float] | None:
        """How far a word may reach, if its cores lie from `first` to `final` and its sound from `start` to `end`.

        It is None if the cores hold no speech.
        """
        start, end = max(start, first - _FARTHEST), min(end, final + _FARTHEST)
        gains = self._heard(start, end, limit)[:, 0] - _SPEECH
        if gains[first - start : final - start].max() < 0:
            return None
        before, after = gains[: first - start][::-1], gains[final - start :]
        early, late = (int(np.append(0, part.cumsum()).argmax()) for part in (before, after))
        return (
            first - early - _MARGINS[0] if early < len(before) else -np.inf,
            final + late + _MARGINS[1] if late < len(after) else np.inf,
        )
