"""Intensity contours, with Praat's defaults."""

from dataclasses import dataclass

import numpy as np

from workbench.acoustics.sound import Array, Sound
from workbench.acoustics.windows import decibels, in_blocks


@dataclass(frozen=True, eq=False)
class Intensity:
    times: Array
    decibels: Array


def intensity(sound: Sound, *, pitch_floor: float = 75, step: float = 0.01) -> Intensity:
    """Power less the local mean, under a Kaiser window whose effective length is 3.2 / `pitch_floor`."""
    length = 6.4 / pitch_floor
    times = sound.frame_times(length, step)
    window = np.kaiser(int(length * sound.rate) | 1, 2 * np.pi**2 + 0.5).astype(np.float32)
    power = np.empty(len(times))

    def analyse(block: slice) -> None:
        frames = sound.frames(times[block], len(window))
        frames -= frames.mean(axis=1, keepdims=True)
        power[block] = np.square(frames) @ window / window.sum()

    in_blocks(analyse, len(times), 256)
    return Intensity(times, decibels(power))
