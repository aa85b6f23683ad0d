"""Glottal pulses by cross-correlation, and their jitter and shimmer, as Praat defines them."""

import math

import numpy as np

from workbench.acoustics.kernel import kernel
from workbench.acoustics.pitch import Pitch
from workbench.acoustics.sound import Array, Sound
from workbench.annotation.regions import runs

_SHORTEST, _LONGEST = (
    0.0001,
    0.03,
)  # These bound a period, in seconds. Praat's upper limit of 0.02 would shut out creak.
_PERIOD_FACTOR, _AMPLITUDE_FACTOR = 1.3, 1.6  # Neighbours that differ by more are not compared.


def pulses(sound: Sound, guide: Pitch, peak: float) -> Array:
    """The times of the pulses in each of the guide's voiced stretches. `peak` is the recording's largest sample."""
    found, half = [np.zeros(0)], (guide.times[1] - guide.times[0]) / 2 if len(guide.times) > 1 else 0.005
    for is_voiced, first, stop in runs(np.isfinite(guide.frequencies)):
        if is_voiced:
            places = (guide.times[first:stop] - sound.start) * sound.rate - 0.5
            periods = sound.rate / guide.frequencies[first:stop]
            own = np.sort(_pulses(sound.samples, places, 1 / periods, half * sound.rate, peak))
            times = sound.start + (own + 0.5) / sound.rate
            found.append(times[times > found[-1].max(initial=-np.inf) + 0.8 * periods[0] / sound.rate])
    return np.concatenate(found)


@kernel
def _pulses(samples: Array, places: Array, frequencies: Array, half_step: float, peak: float) -> Array:
    """In samples: from the extremum nearest the stretch's middle, each step goes to the most similar waveform."""
    left, right = places[0] - half_step, places[-1] + half_step
    middle = (left + right) / 2
    period = 1 / np.interp(middle, places, frequencies)
    found = [_extremum(samples, middle - period / 2, middle + period / 2)]
    for direction in (-1, 1):
        place = found[0]
        while left <= place <= right:
            period = 1 / np.interp(place, places, frequencies)
            similarity, place, height = _most_similar(samples, place, period, direction)
            is_inside = left <= place <= right
            if similarity > (0.3 if is_inside else 0.7) and height > (0.01 if is_inside else 0.023333) * peak:
                found.append(place)
    return np.array(found)


@kernel
def _extremum(samples: Array, start: float, end: float) -> float:
    first, last = max(0, math.floor(start)), min(len(samples) - 1, math.ceil(end))
    if last - first < 2:
        return (start + end) / 2
    at = first + np.argmax(np.abs(samples[first : last + 1]))
    if not first < at < last:
        return float(at)
    curve = 2 * samples[at] - samples[at - 1] - samples[at + 1]
    return at + (0.5 * (samples[at + 1] - samples[at - 1]) / curve if curve else 0.0)


@kernel
def _most_similar(samples: Array, place: float, period: float, direction: int) -> tuple[float, float, float]:
    """The correlation, the place and the peak of the waveform that is most like the one at `place`, a period away."""
    first, last = math.floor(place - period / 2 + 0.5), math.floor(place + period / 2 + 0.5)
    near, far = place + direction * 0.8 * period - period / 2, place + direction * 1.25 * period - period / 2
    best, found, height, before, middle = -1.0, place + direction * period, 0.0, 0.0, 0.0
    for other in range(math.floor(min(near, far)), math.ceil(max(near, far)) + 1):
        low = max(first, 0, first - other)
        high = min(last + 1, len(samples), len(samples) + first - other)
        one, two = samples[low : max(low, high)], samples[low + other - first : max(low, high) + other - first]
        product = power = other_power = np.float32(0)
        for i in range(len(one)):
            product, power, other_power = product + one[i] * two[i], power + one[i] ** 2, other_power + two[i] ** 2
        after = float(product) / math.sqrt(float(power) * float(other_power)) if product else 0.0
        if middle > best and middle >= before and middle >= after and len(two):
            curve = 2 * middle - before - after
            shift = (after - before) / (2 * curve) if curve else 0.0
            best, found, height = middle, place + other - 1 + shift - first, float(np.abs(two).max())
        before, middle = middle, after
    return best, found, height


def _comparable(values: Array, factor: float) -> Array:
    """Whether each value and the next are within a factor of each other."""
    return np.maximum(values[1:], values[:-1]) <= factor * np.minimum(values[1:], values[:-1])


def jitter(times: Array) -> float:
    """The mean difference between neighbouring periods over the mean period. NaN if no two can be compared."""
    periods = np.diff(times)
    is_period = (periods >= _SHORTEST) & (periods <= _LONGEST)
    is_alike = _comparable(periods, _PERIOD_FACTOR)
    if not (is_pair := is_alike & is_period[1:] & is_period[:-1]).any():
        return np.nan
    is_counted = is_period & (np.append(True, is_alike) | np.append(is_alike, True))
    return float(np.abs(np.diff(periods))[is_pair].mean() / periods[is_counted].mean())


def shimmer(sound: Sound, times: Array) -> float:
    """The mean difference between neighbouring pulses' amplitudes over their mean. NaN if no two can be compared."""
    periods = np.diff(times)
    is_period = (periods >= _SHORTEST) & (periods <= _LONGEST)
    inner = np.flatnonzero(_comparable(periods, _PERIOD_FACTOR) & is_period[1:] & is_period[:-1]) + 1
    places, widths = (times[inner] - sound.start) * sound.rate - 0.5, 0.2 * periods * sound.rate
    heights = _amplitudes(sound.samples, places, widths[inner - 1], widths[inner])
    is_pair = _comparable(heights, _AMPLITUDE_FACTOR) & (np.diff(times[inner]) <= _LONGEST) & (heights[1:] > 0)
    return float(np.abs(np.diff(heights))[is_pair].mean() / heights[:-1].mean()) if is_pair.any() else np.nan


@kernel
def _amplitudes(samples: Array, places: Array, before: Array, after: Array) -> Array:
    """The root mean square round each place, under a Hann window that reaches so far on each side."""
    heights = np.zeros(len(places))
    for n, place in enumerate(places):
        total = weight = 0.0
        for i in range(max(0, math.ceil(place - before[n])), min(len(samples), math.floor(place + after[n]) + 1)):
            window = 0.5 + 0.5 * math.cos(math.pi * (i - place) / (before[n] if i < place else after[n]))
            total, weight = total + (samples[i] * window) ** 2, weight + window**2
        heights[n] = math.sqrt(total / weight) if weight else 0.0
    return heights
