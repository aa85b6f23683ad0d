"""Spectrograms with Praat's Gaussian window."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from workbench.acoustics.sound import Array, Sound
from workbench.acoustics.windows import even_size, gaussian, in_blocks


@dataclass(frozen=True, eq=False)
class Spectrogram:
    times: Array
    frequencies: Array
    power: Array  # (times, frequencies), in Pa²/Hz


class ShortTimeSpectrum:
    """Turns frames of `size` samples into power spectra.

    Windows are short and only the lower frequencies are wanted, so a matrix product beats a padded FFT.
    """

    def __init__(self, rate: float, window: float, max_frequency: float) -> None:
        self.size = even_size(2 * window, rate)
        step = min(31.25, 0.3 / window)
        self.frequencies = np.arange(0, min(max_frequency, rate / 2), step)
        shape = gaussian(self.size, 2 * window * rate)
        half = shape[self.size // 2 :, None] * np.sqrt(2 / (rate * np.sum(shape**2)))
        phase = np.outer(np.arange(self.size // 2) + 0.5, 2 * np.pi * self.frequencies / rate)
        self._cosines = (half * np.cos(phase)).astype(np.float32)
        self._sines = (half * np.sin(phase)).astype(np.float32)

    def __call__(self, frames: Array, out: Array | None = None) -> Array:
        later, earlier = frames[:, self.size // 2 :], frames[:, self.size // 2 - 1 :: -1].copy()
        real, imaginary = (later + earlier) @ self._cosines, (later - earlier) @ self._sines
        real *= real
        imaginary *= imaginary
        return np.add(real, imaginary, out=out)


short_time_spectrum = lru_cache(maxsize=8)(ShortTimeSpectrum)


def spectrogram(
    sound: Sound, *, window: float = 0.005, step: float = 0.002, max_frequency: float = 5000
) -> Spectrogram:
    """`window` is the effective length, half the physical one: 0.005 s is wide-band and 0.03 s narrow-band."""
    spectrum = short_time_spectrum(sound.rate, window, max_frequency)
    times = sound.frame_times(2 * window, step)
    power = np.empty((len(times), len(spectrum.frequencies)), np.float32)
    in_blocks(lambda block: spectrum(sound.frames(times[block], spectrum.size), power[block]), len(times), 512)
    return Spectrogram(times, spectrum.frequencies, power)
