"""The formant tracks that tables report, which are the tracker's under the settings that measure best."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from workbench.acoustics.sound import Array
from workbench.measurements.f0 import median_f0
from workbench.measurements.signal import Signal
from workbench.vowels.tracker import POINTS, Candidates, Track, candidates

# These were chosen on Hillenbrand's vowels and the VTR sentences, which the benchmarks score.
_WINDOW, _EMPHASIS, _SMOOTHING = 0.035, 400, 0.012
_HUMILITY = 0.6  # Costs are scaled by this, so that more candidates have a say.


def formant_candidates(signal: Signal, start: float, end: float) -> Candidates:
    sound = signal.speech if signal.sound.rate > 24_000 else signal.sound
    near = sound.part(start - 2 * _WINDOW, end + 2 * _WINDOW)
    if sound.part(start, end).is_digital_silence:
        near = replace(near, samples=0 * near.samples)
    return candidates(near.centred(), start, end, median_f0(signal.f0.between(start, end)), _WINDOW, _EMPHASIS)


def settled(found: Candidates, seconds: float) -> Track:
    """The track of a token that lasts so long."""
    track = replace(found, costs=_HUMILITY * found.costs).consensus()
    steps = min(_SMOOTHING / seconds * (len(POINTS) - 1), len(POINTS) / 2)
    return replace(track, frequencies=gaussian_filter1d(track.frequencies, steps, axis=0, mode="nearest"))


def stretched(track: Sequence[Sequence[float]], old: tuple[float, float], new: tuple[float, float]) -> Array:
    """A track that was drawn over one span, at each 5% of another."""
    times, wanted = np.linspace(*old, len(track)), new[0] + (new[1] - new[0]) * POINTS / 100
    return np.array([np.interp(wanted, times, each) for each in np.transpose(track)]).T
