"""Spectrograms with Praat's Gaussian window."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from workbench.acoustics.sound import Array, Sound, padded_slice
from workbench.acoustics.windows import even_size, gaussian, in_blocks
from workbench.cores import one_blas_thread

_BATCH = 256  # frames; few enough to stay in the processor's cache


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

    def __call__(self, samples: Array, firsts: Array, out: Array | None = None) -> Array:
        """Of the frames that begin at `firsts`, which rise. Each is folded in two, which halves the product."""
        half, stretch = self.size // 2, padded_slice(samples, int(firsts[0]), int(firsts[-1]) + self.size)
        middles = firsts - (firsts[0] - half)
        later, earlier = _rows(stretch, half)[middles], _rows(stretch[::-1].copy(), half)[len(stretch) - middles]
        real = (later + earlier) @ self._cosines
        imaginary = np.subtract(later, earlier, out=later) @ self._sines
        real *= real
        imaginary *= imaginary
        return np.add(real, imaginary, out=out)


def _rows(samples: Array, size: int) -> Array:
    """A view of every run of `size` samples; `sliding_window_view` takes longer than the work on a short sound."""
    return np.ndarray((len(samples) - size + 1, size), samples.dtype, samples, strides=samples.strides * 2)


short_time_spectrum = lru_cache(maxsize=8)(ShortTimeSpectrum)


def spectrogram(
    sound: Sound, *, window: float = 0.005, step: float = 0.002, max_frequency: float = 5000
) -> Spectrogram:
    """`window` is the effective length, half the physical one: 0.005 s is wide-band and 0.03 s narrow-band."""
    spectrum = short_time_spectrum(sound.rate, window, max_frequency)
    times = sound.frame_times(2 * window, step)
    power = np.empty((len(times), len(spectrum.frequencies)), np.float32)
    firsts = sound.first_samples(times, spectrum.size)

    def analyse(block: slice) -> None:
        for first in range(block.start, block.stop, _BATCH):
            part = slice(first, min(first + _BATCH, block.stop))
            spectrum(sound.samples, firsts[part], power[part])

    with one_blas_thread():
        in_blocks(analyse, len(times), 4 * _BATCH)
    return Spectrogram(times, spectrum.frequencies, power)
