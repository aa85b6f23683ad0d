"""Feature vectors for recognisers, at 16 kHz. Frame n describes the time from n to n + 1 steps after the start."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np
import scipy.fft

from workbench.acoustics.formants import emphasised
from workbench.acoustics.sound import Array, Sound
from workbench.acoustics.windows import in_blocks

RATE = 16000
STEP = 0.01
_FREQUENCIES = np.fft.rfftfreq(512, 1 / RATE)
_RANGE = 1e-8  # bands are floored 80 dB below the loudest frames, so digital silence is like any other

# The JSRU vocoder's analysis channels (Holmes 1980), in Hz.
_VOCODER_CENTRES = [240, 360, 480, 600, 720, 840, 1000, 1150, 1300, 1450, 1600, 1800, 2000, 2200, 2400]
_VOCODER_CENTRES += [2700, 3000, 3300, 3750]
_VOCODER_WIDTHS = [120] * 6 + [150] * 5 + [200] * 4 + [300] * 3 + [500]


def frame_count(duration: float, step: float = STEP) -> int:
    return max(1, math.ceil(duration / step - 1e-9))


def frame_centres(duration: float, step: float = STEP) -> Array:
    return (np.arange(frame_count(duration, step)) + 0.5) * step


@cache
def mel_filters(count: int, low: float = 40, high: float = 7600) -> Array:
    """(frequencies, count) triangles, equally spaced in mels."""
    edges = 700 * np.expm1(np.linspace(np.log1p(low / 700), np.log1p(high / 700), count + 2))
    triangles = [np.interp(_FREQUENCIES, edges[n : n + 3], [0, 1, 0]) for n in range(count)]
    return np.array(triangles, np.float32).T


def band_powers(sound: Sound, filters: Array, window: float, times: Array) -> Array:
    """(times, bands) power of the pre-emphasised sound under a Hamming window."""
    sound = emphasised(sound.resampled(RATE), 78)
    shape = np.hamming(round(window * RATE)).astype(np.float32)
    powers = np.empty((len(times), filters.shape[1]), np.float32)

    def analyse(block: slice) -> None:
        spectra = scipy.fft.rfft(sound.frames(times[block], len(shape)) * shape, 512)
        powers[block] = (np.square(spectra.real) + np.square(spectra.imag)) @ filters

    in_blocks(analyse, len(times), 1000)
    return powers


def log_bands(sound: Sound, filters: Array, window: float, step: float = STEP) -> Array:
    """Natural logs of band powers relative to the loudest frames' total, so that recording level does not matter."""
    powers = band_powers(sound, filters, window, sound.start + frame_centres(sound.duration, step))
    return np.log(powers / max(float(np.percentile(powers.sum(axis=1), 98)), 1e-20) + np.float32(_RANGE))


def _bands_and_energy(sound: Sound, filters: Array, window: float, step: float = STEP) -> tuple[Array, Array]:
    """The overall energy is that of the sound itself, above 50 Hz and without the pre-emphasis."""
    flat = (_FREQUENCIES > 50) / (1.941 - 1.94 * np.cos(2 * np.pi * _FREQUENCIES / RATE)) / 100
    bands = log_bands(sound, np.hstack([filters, flat[:, None]]).astype(np.float32), window, step)
    return bands[:, :-1], bands[:, -1:] - np.percentile(bands[:, -1], 98)


def cepstra(bands: Array, count: int = 12) -> Array:
    return scipy.fft.dct(bands, norm="ortho")[..., 1 : count + 1]


def cepstral(sound: Sound, window: float = 0.025, step: float = STEP) -> Array:
    """(frames, 13): twelve mel cepstra, then energy."""
    bands, energy = _bands_and_energy(sound, mel_filters(20, 0, 8000), window, step)
    return np.hstack([cepstra(bands), energy], dtype=np.float32)


def _vocoder_channels(order: int) -> Array:
    """(frequencies, 19) power responses of Butterworth band-pass filters with so many pairs of poles."""
    centres, widths, f = np.array(_VOCODER_CENTRES), np.array(_VOCODER_WIDTHS), _FREQUENCIES[:, None] + 1e-3
    return 1 / (1 + ((f**2 - centres**2) / (f * widths)) ** (2 * order))


def vocoder(sound: Sound) -> Array:
    """(frames, 20): nineteen vocoder channels relative to their mean level, then the overall energy."""
    bands, energy = _bands_and_energy(sound, _vocoder_channels(2), 0.025)
    return np.hstack([bands - bands.mean(axis=1, keepdims=True), energy], dtype=np.float32)


def _earlier_vocoder(sound: Sound) -> Array:
    """What the models of release 0.2 were trained on: single resonators, relative to the overall energy."""
    bands, energy = _bands_and_energy(sound, _vocoder_channels(1), 0.025)
    return np.hstack([bands - energy, energy], dtype=np.float32)


FRONT_ENDS: dict[str, Callable[[Sound], Array]] = {
    "cepstral": cepstral,
    "vocoder": vocoder,
    "vocoder-0.2": _earlier_vocoder,
}


def stacked(features: Array, offsets: tuple[int, ...]) -> Array:
    """Each frame with its neighbours at `offsets`; the first and last frames repeat beyond the ends."""
    indices = (np.arange(len(features))[:, None] + offsets).clip(0, len(features) - 1)
    return features[indices].reshape(len(features), -1)
