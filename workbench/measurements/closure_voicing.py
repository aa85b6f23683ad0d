"""Whether and when the voice sounds before a stop's burst."""

from functools import cache
from typing import NamedTuple

import numpy as np
import scipy.fft
from scipy.ndimage import binary_closing, uniform_filter1d
from scipy.signal import butter, sosfiltfilt

from workbench.acoustics.sound import Array, Sound
from workbench.acoustics.steps import MS
from workbench.annotation.regions import runs

RATE = 2000
# These were chosen on synthetic stops and on VoxAngeles.
_UNDER_VOWEL, _OVER_FLOOR, _ALWAYS = 30.0, 7.0, 16.0  # A voice bar is heard within and beyond these dB, or within that.
_PERIODIC = 0.55  # Its autocorrelation reaches this.
_SHORTEST, _GAP = 0.015, 0.015  # It lasts so many seconds, and may die so many before the burst.
_EARLY, _RUMBLE = 0.06, 20.0  # What starts so many seconds before the phone, so many dB down, is the room's rumble.
_LONGEST = 0.4


class VoiceBar(NamedTuple):
    """A stretch's lowest band, in which only the voice is heard through a closure."""

    sound: Sound
    floor: float  # This is the level of its quietest moments, in dB.

    @classmethod
    def of(cls, speech: Sound) -> "VoiceBar":
        padded = np.pad(speech.resampled(RATE).samples, (0, 64))
        low = Sound(sosfiltfilt(_band(), padded)[:-64], RATE, speech.start - 0.5 / RATE + 0.5 / speech.rate)
        levels = _decibels(low.samples, 40)
        return cls(low, float(np.percentile(levels, 3)) if len(levels) else 0.0)


class ClosureVoicing(NamedTuple):
    onset: float | None  # This is where the voicing that lasts up to the burst began, if there is any.
    share: float  # So much of the closure is voiced.


@cache
def _band() -> Array:
    return butter(2, (65, 450), "bandpass", output="sos", fs=RATE)


def _decibels(samples: Array, size: int) -> Array:
    return 10 * np.log10(uniform_filter1d(np.square(samples, dtype=float), size).clip(1e-14))


def _is_periodic(samples: Array) -> bool:
    """Whether the samples repeat at some rate from 60 to 450 Hz. A stretch of under two periods never does."""
    correlations = scipy.fft.irfft(np.abs(scipy.fft.rfft(samples, 2 * len(samples))) ** 2)[: len(samples)]
    powers, lags = np.square(samples).cumsum(), np.arange(RATE // 450, min(RATE // 60, len(samples) // 2) + 1)
    scales = np.sqrt(powers[-1 - lags] * (powers[-1] - powers[lags - 1])) + 1e-20
    return bool((correlations[lags] / scales).max(initial=0) > _PERIODIC)


def closure_voicing(bar: VoiceBar, start: float, burst: float) -> ClosureVoicing:
    """For a closure that the phones say begins at `start`. Prevoicing may have begun before that."""
    sound = bar.sound.part(max(0.0, burst - _LONGEST), burst - 3 * MS)
    if sound.duration < _SHORTEST:
        return ClosureVoicing(None, 0.0)
    vowel = _decibels(bar.sound.part(burst, burst + 0.2).samples, 40).max()
    threshold = min(max(vowel - _UNDER_VOWEL, bar.floor + _OVER_FLOOR), vowel - _ALWAYS)
    levels = _decibels(sound.samples, 24)
    is_voiced = binary_closing(np.pad(levels > threshold, 16, "edge"), np.ones(16, bool))[16:-16]
    onset = None
    for is_loud, first, stop in list(runs(is_voiced)):
        if is_loud and (
            stop - first < _SHORTEST * RATE or not _is_periodic(sound.samples[max(first, stop - 120) : stop])
        ):
            is_voiced[first:stop] = False
        elif is_loud and len(levels) - stop <= _GAP * RATE:
            # The window smears the start, which is where the level comes near that of the first periods.
            first += int(np.argmax(levels[first:stop] > levels[first:stop][:50].max() - 9))
            onset = sound.start + first / RATE
            if onset < start - _EARLY and np.median(levels[first:stop]) < vowel - _RUMBLE:
                onset = None
    inside = is_voiced[max(0, round((start - sound.start) * RATE)) :]
    return ClosureVoicing(onset, float(inside.mean()) if len(inside) else 0.0)
