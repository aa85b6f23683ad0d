"""The spectrum of one stretch of sound: slices, LPC envelopes and spectral moments."""

from dataclasses import dataclass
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
        centre = np.average(self.frequencies, weights=self.power)
        second, third, fourth = (np.average((self.frequencies - centre) ** n, weights=self.power) for n in (2, 3, 4))
        return Moments(centre, second**0.5, third / second**1.5, fourth / second**2 - 3)


def spectrum(sound: Sound) -> Spectrum:
    """Of the whole of `sound`, less its mean, under a Hamming window."""
    window, length = np.hamming(len(sound.samples)), scipy.fft.next_fast_len(max(len(sound.samples), 1024), real=True)
    samples = (sound.samples - sound.samples.mean()) * window if len(window) else np.zeros(1)
    power = np.abs(scipy.fft.rfft(samples, length)) ** 2 * 2 / (sound.rate * (window @ window or 1))
    return Spectrum(scipy.fft.rfftfreq(length, 1 / sound.rate), power)


def envelope(sound: Sound, *, count: int = 5, ceiling: float = 5500) -> Spectrum:
    """The all-pole model behind the formants, with its pre-emphasis undone so that it lies on `spectrum`."""
    band = emphasised(band_limited(sound, min(ceiling, sound.rate / 2)))
    window = np.hamming(max(2 * count + 2, int(sound.duration * band.rate)))
    polynomial, residue = predictor(np.resize(band.samples, len(window)) * window, 2 * count)
    tilt = emphasised(Sound(np.array([1.0, 0.0]), band.rate)).samples
    response = np.abs(scipy.fft.rfft(np.convolve(polynomial, tilt), 1024)) ** 2
    return Spectrum(scipy.fft.rfftfreq(1024, 1 / band.rate), 2 * residue / (band.rate * np.mean(window**2) * response))
