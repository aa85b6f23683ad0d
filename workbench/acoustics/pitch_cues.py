"""What the pitch network hears: in each 10 ms frame, how well each candidate f0 explains the harmonics."""

from functools import cache

import numpy as np
import scipy.fft
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from workbench.acoustics.sound import Array, Sound

RATE, STEP = 8000, 0.01
PER_OCTAVE = 16
CANDIDATES = 38.0 * 2 ** (np.arange(82) / PER_OCTAVE)  # Hz
CUES, BANDS = 16, 16
_TOP = 2600  # Harmonics count up to so many Hz.
_GROUPS = ((1, 1), (2, 2), (3, 3), (4, 6), (7, 14))  # Each is a first and last harmonic, which are judged together.
_LONG, _SHORT = (576, 1024), (224, 256)  # Each is a window's samples, and its transform's.
_AROUND = 100  # A frame's level is judged against the loudest within so many frames.
_TINY = np.float32(1e-12)


@cache
def _combs(size: int) -> tuple[Array, Array]:
    """Weights that take a spectrum to each group's harmonics less the gaps between them, and to their sum."""
    numbers = scipy.fft.rfftfreq(size, 1 / RATE)[: size * _TOP // RATE, None] / CANDIDATES
    spans = [np.clip(4 * np.minimum(numbers - low + 0.625, high + 0.625 - numbers), 0, 1) for low, high in _GROUPS]
    sums = np.hstack(spans)
    teeth = sums * np.tile(np.cos(2 * np.pi * numbers), len(_GROUPS))
    teeth -= sums * teeth.sum(axis=0) / (sums.sum(axis=0) + 1e-9)  # A flat spectrum then fits no candidate.
    return teeth.astype(np.float32), sums.astype(np.float32)


def _magnitudes(sound: Sound, times: Array, window: int, size: int) -> Array:
    frames = sound.frames(times, window)
    frames -= frames.mean(axis=1, keepdims=True)
    frames *= np.hanning(window + 2)[1:-1].astype(np.float32)
    return np.abs(scipy.fft.rfft(frames, size, overwrite_x=True))


def pitch_cues(sound: Sound, times: Array) -> tuple[Array, Array]:
    """For a sound at RATE: (CUES, frames, candidates) cues, and (BANDS, frames) levels against the loudest nearby."""
    cues, shape = np.empty((CUES, len(times), len(CANDIDATES)), np.float32), (len(times), len(_GROUPS), -1)
    for first, (window, size) in zip((0, 7), (_LONG, _SHORT), strict=True):
        magnitudes, (teeth, sums) = _magnitudes(sound, times, window, size), _combs(size)
        own = magnitudes[:, : len(teeth)] / (magnitudes[:, : len(teeth)].mean(axis=1, keepdims=True) + _TINY)
        fits, totals = ((own @ comb).reshape(shape).transpose(1, 0, 2) for comb in (teeth, sums))
        cues[first : first + 5] = 2 * fits / (totals + np.float32(0.002 * len(teeth)))
        cues[first + 5] = 3 * fits.sum(axis=0) / len(teeth)
        cues[first + 6] = np.sqrt(4 * totals[0] / len(teeth))
    octave = np.pad(cues[5], ((0, 0), (PER_OCTAVE, PER_OCTAVE)))
    cues[14], cues[15] = octave[:, : -2 * PER_OCTAVE], octave[:, 2 * PER_OCTAVE :]
    edges = np.rint(np.geomspace(8, len(magnitudes.T) + 6, BANDS + 1) - 7).astype(int)
    powers = np.add.reduceat(np.square(magnitudes), edges[:-1], axis=1)
    loudest = maximum_filter1d(uniform_filter1d(powers[:, 1:].sum(axis=1), 5), 2 * _AROUND + 1)
    levels = np.log(powers / (loudest[:, None].clip(0) + _TINY) + np.float32(1e-7))
    return cues, (levels.T / 4 + 2).astype(np.float32)
