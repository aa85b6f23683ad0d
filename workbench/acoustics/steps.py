"""How sharply each of five bands rises and falls at each millisecond, from which edges are placed."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from scipy.ndimage import maximum_filter1d

from workbench.acoustics import front_ends
from workbench.acoustics.sound import Array, Sound

MS = 0.001
REACH = 0.052  # The sound must go on for so many seconds beyond the first and last time.
_BANDS = ((60, 450), (450, 1100), (1100, 2500), (2500, 4500), (4500, 7800))
_SCALES = (2, 4, 8, 16, 32)  # A step compares so many ms on either side.


def fine_steps(sound: Sound, times: Array) -> Array:
    """(times, features) for consecutive ms."""
    reach = max(_SCALES)
    wider = times[0] + MS * np.arange(-reach, len(times) + reach)
    levels = np.log(front_ends.band_powers(sound, _filters(), 0.004, wider) + 1e-11)
    levels = np.maximum(levels - levels.max(axis=0), -11)
    return np.hstack([*_steps(levels, reach), *_steps(maximum_filter1d(levels, 9, axis=0), reach)], dtype=np.float32)


def sudden_rises(steps: Array) -> Array:
    """From `fine_steps`, by how many dB the band that rises most does so within 4 ms, leaving out the lowest."""
    first = 2 * len(_BANDS) * _SCALES.index(4)
    return 10 / np.log(10) * np.square(steps[:, first + 1 : first + len(_BANDS)]).max(axis=1)


def _steps(levels: Array, reach: int) -> Iterator[Array]:
    """At each scale the rise and the fall of each band, and at one its level before and after."""
    sums, count = np.vstack([0 * levels[:1], levels.cumsum(axis=0)]), len(levels) - 2 * reach
    for scale in _SCALES:
        early, here, late = (sums[reach + shift :][:count] for shift in (-scale, 0, scale))
        before, after = (here - early) / scale, (late - here) / scale
        yield from (np.sqrt((after - before).clip(0)), np.sqrt((before - after).clip(0)))
        yield from (before, after) if scale == _SCALES[2] else ()


@cache
def _filters() -> Array:
    hertz = np.fft.rfftfreq(512, 1 / front_ends.RATE)
    return np.array([(hertz >= low) & (hertz < high) for low, high in _BANDS], np.float32).T
