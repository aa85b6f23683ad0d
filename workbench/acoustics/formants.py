"""Formants by linear prediction, with Praat's defaults."""

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import numpy as np
import scipy.fft

from workbench.acoustics.linear_prediction import resonances
from workbench.acoustics.sound import Array, Sound
from workbench.acoustics.windows import gaussian, in_blocks

_BLOCK = 15  # seconds
_RINGING = 0.3  # seconds of margin round a block, since a filter that cuts off sharply rings for long


@dataclass(frozen=True, eq=False)
class Formants:
    times: Array
    frequencies: Array  # (times, formants) in Hz; NaN where a frame has fewer
    bandwidths: Array


def formants(
    sound: Sound,
    *,
    step: float = 0.00625,
    count: int = 5,
    ceiling: float = 5500,
    window: float = 0.025,
    pre_emphasis: float = 50,
) -> Formants:
    """`count` formants below `ceiling` Hz. `window` is the effective length, half the physical one."""
    # Poles near the ceiling depend on where the new samples fall, so every block uses Praat's grid for the whole.
    duration = round(sound.duration * 2 * ceiling) / (2 * ceiling)
    grid = sound.start + (sound.duration - duration) / 2
    times = sound.frame_times(2 * window, step, duration)
    found = np.empty((len(times), count, 2))
    if sound.duration <= _BLOCK and 2 * ceiling < sound.rate:
        sound = _ringing_as_in_praat(sound, ceiling)

    def analyse(block: slice) -> None:
        start, end = times[block][0] - window - _RINGING, times[block][-1] + window + _RINGING
        near = sound.part(max(start, sound.start - 0.06), min(end, sound.end + 0.06))
        band = emphasised(band_limited(near, ceiling, grid), pre_emphasis)
        found[block] = resonances_at(band, times[block], count, window)

    in_blocks(analyse, len(times), round(_BLOCK / step))
    return Formants(times, found[..., 0], found[..., 1])


def _ringing_as_in_praat(sound: Sound, ceiling: float) -> Sound:
    """Cut off at the very bin where Praat cuts. In a clean recording, the filter's ringing moves weak formants."""
    length = 1 << (len(sound.samples) + 1999).bit_length()
    spectrum = scipy.fft.rfft(sound.samples, length)[: int(ceiling / sound.rate * length)]
    skip = 1 << int(np.log2(sound.rate / (2 * ceiling)))  # what is left may need fewer samples
    samples = scipy.fft.irfft(spectrum, length // skip)[: len(sound.samples) // skip] / skip
    return Sound(samples, sound.rate / skip, sound.start + 0.5 * (1 - skip) / sound.rate)


def resonances_at(band: Sound, times: Array, count: int, window: float) -> Array:
    """(times, count, 2) frequencies and bandwidths in a band-limited, emphasised sound that holds every window."""
    size = int(2 * window * band.rate + 1e-6)
    return resonances(band.samples, band.first_samples(times, size), gaussian(size, size + 1), 2 * count, band.rate)


@lru_cache(maxsize=256)
def _ratio(new: float, old: float) -> tuple[int, int]:
    return Fraction(new / old).limit_denominator(1000).as_integer_ratio()


def band_limited(sound: Sound, ceiling: float, grid: float = 0.0) -> Sound:
    """Resampled to twice `ceiling`, so that a sample would begin at the time `grid`.

    The response is flat right up to the ceiling, where an ordinary resampler's roll-off would attract a pole.
    """
    up, down = _ratio(2 * ceiling, sound.rate)
    periods = scipy.fft.next_fast_len(len(sound.samples) // down + 1, real=True)
    length, rate = periods * up, sound.rate * (up / down)
    start = grid + round((sound.start - grid) * rate) / rate
    spectrum = scipy.fft.rfft(sound.samples, periods * down)[: length // 2 + 1]
    advance = start + 0.5 / rate - (sound.start + 0.5 / sound.rate)
    phase = np.arange(len(spectrum), dtype=np.float32) * np.float32(2 * np.pi * advance * rate / length)
    samples = scipy.fft.irfft(spectrum * (np.cos(phase) + 1j * np.sin(phase)), length) * (up / down)
    return Sound(samples, rate, start)


def emphasised(sound: Sound, above: float = 50) -> Sound:
    """Tilted up by 6 dB an octave from `above` Hz."""
    samples = sound.samples.copy()
    samples[1:] -= np.float32(np.exp(-2 * np.pi * above / sound.rate)) * sound.samples[:-1]
    return Sound(samples, sound.rate, sound.start)
