"""The spectrum of one stretch of sound: slices, LPC envelopes and spectral moments."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import scipy.fft

from workbench.acoustics.formants import band_limited, emphasised
from workbench.acoustics.linear_prediction import predictor
from workbench.acoustics.sound import Array, Sound


class Moments(NamedTuple):
    centre_of_gravity: float
    standard_deviation: float
    skewness: float
    kurtosis: float  # excess, as in Praat


@dataclass(frozen=True, eq=False)
class Spectrum:
    frequencies: Array
    power: Array  # Pa²/Hz

    def moments(self) -> Moments:
        """Of frequency, weighted by power."""
        if not self.power.any():
            return Moments(np.nan, np.nan, np.nan, np.nan)
        shares = self.power / self.power.sum(dtype=float)
        centre = float(shares @ self.frequencies)
        squares = np.square(away := self.frequencies - centre)
        second, third, fourth = shares @ squares, shares @ (squares * away), shares @ (squares * squares)
        return Moments(centre, second**0.5, third / second**1.5, fourth / second**2 - 3)

    def band(self, low: float, high: float) -> "Spectrum":
        inside = slice(self.frequencies.searchsorted(low), self.frequencies.searchsorted(high, "right"))
        return Spectrum(self.frequencies[inside], self.power[inside])


def spectrum(sound: Sound) -> Spectrum:
    """Of the whole of `sound`, less its mean, under a Hamming window."""
    window, length = np.hamming(len(sound.samples)), scipy.fft.next_fast_len(max(len(sound.samples), 1024), real=True)
    samples = (sound.samples - sound.samples.mean()) * window if len(window) else np.zeros(1)
    power = np.abs(scipy.fft.rfft(samples, length)) ** 2 * 2 / (sound.rate * (window @ window or 1))
    return Spectrum(scipy.fft.rfftfreq(length, 1 / sound.rate), power)


@lru_cache(maxsize=32)
def _tapers(size: int) -> Array:
    from scipy.signal.windows import dpss

    return dpss(size, 4, 7).astype(np.float32)


def multitaper_spectra(sound: Sound, times: Array, window: float) -> list[Spectrum]:
    """Of `window` seconds round each time, averaged over seven Slepian tapers with a time-bandwidth product of 4."""
    frames = sound.frames(times, max(16, round(window * sound.rate)))
    frames -= frames.mean(axis=1, keepdims=True)
    length = scipy.fft.next_fast_len(frames.shape[1], real=True)
    powers = np.square(np.abs(scipy.fft.rfft(frames[:, None] * _tapers(frames.shape[1]), length))).mean(axis=1)
    return [Spectrum(scipy.fft.rfftfreq(length, 1 / sound.rate), 2 * own / sound.rate) for own in powers.astype(float)]


def envelope(sound: Sound, *, count: int = 5, ceiling: float = 5500) -> Spectrum:
    """The all-pole model behind the formants, with its pre-emphasis undone so that it lies on `spectrum`."""
    band = emphasised(band_limited(sound, min(ceiling, sound.rate / 2)))
    window = np.hamming(max(2 * count + 2, int(sound.duration * band.rate)))
    polynomial, residue = predictor(np.resize(band.samples, len(window)) * window, 2 * count)
    tilt = emphasised(Sound(np.array([1.0, 0.0]), band.rate)).samples
    response = np.abs(scipy.fft.rfft(np.convolve(polynomial, tilt), 1024)) ** 2
    return Spectrum(scipy.fft.rfftfreq(1024, 1 / band.rate), 2 * residue / (band.rate * np.mean(window**2) * response))
