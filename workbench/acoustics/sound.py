"""Samples with their rate and place in time, and the frame grid that analyses share."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def to_sample(seconds: float, rate: float) -> int:
    """The one rule from seconds to samples. Sample n covers the time from n / rate to (n + 1) / rate."""
    return math.floor(seconds * rate + 0.5)


def padded_slice(samples: Array, first: int, last: int) -> Array:
    """`samples[first:last]`, with zeros for what lies outside."""
    if 0 <= first <= last <= len(samples):
        return samples[first:last]
    result = np.zeros(max(0, last - first), samples.dtype)
    low, high = max(first, 0), min(last, len(samples))
    if high > low:
        result[low - first : high - first] = samples[low:high]
    return result


@dataclass(frozen=True, eq=False)
class Sound:
    """One channel of float32 samples, in which full scale is 1."""

    samples: Array
    rate: float
    start: float = 0.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "samples", np.ascontiguousarray(self.samples, np.float32))
        if self.samples.ndim != 1:
            raise ValueError("a Sound has one channel")

    @property
    def duration(self) -> float:
        return len(self.samples) / self.rate

    @property
    def end(self) -> float:
        return self.start + self.duration

    def part(self, start: float, end: float) -> "Sound":
        """A span that keeps its place in time. It is silent where it lies outside this sound."""
        first, last = to_sample(start - self.start, self.rate), to_sample(end - self.start, self.rate)
        return Sound(padded_slice(self.samples, first, last), self.rate, self.start + first / self.rate)

    @property
    def is_digital_silence(self) -> bool:
        """Whether there are several samples, and all are the same."""
        return len(self.samples) > 1 and bool(self.samples.min() == self.samples.max())

    def centred(self) -> "Sound":
        """The sound less its mean, which is weighted to the middle so that a part of a period at an end adds none."""
        if not len(self.samples):
            return self
        mean = np.average(self.samples, weights=np.hanning(len(self.samples) + 2)[1:-1])
        return Sound(self.samples - np.float32(mean), self.rate, self.start)

    def resampled(self, rate: float) -> "Sound":
        if rate == self.rate:
            return self
        import soxr

        return Sound(soxr.resample(self.samples, self.rate, rate), rate, self.start)

    def frame_times(self, window: float, step: float, duration: float | None = None) -> Array:
        """Centres of as many whole windows as fit in `duration`, placed symmetrically as Praat places them."""
        count = max(0, math.floor(((duration or self.duration) - window) / step) + 1)
        return self.start + (self.duration - (count - 1) * step) / 2 + step * np.arange(count)

    def first_samples(self, times: Array, size: int) -> Array:
        """Where windows of `size` samples begin when centred on `times`."""
        return np.floor((times - self.start) * self.rate - 0.5).astype(np.int64) + 1 - size // 2

    def frames(self, times: Array, size: int) -> Array:
        """A fresh (len(times), size) array of the samples around each time; zeros lie beyond the ends."""
        if not len(times):
            return np.zeros((0, size), np.float32)
        firsts = self.first_samples(times, size)
        low = int(firsts.min())
        stretch = padded_slice(self.samples, low, int(firsts.max()) + size)
        return np.lib.stride_tricks.sliding_window_view(stretch, size)[firsts - low]


def nearest_zero_crossing(sound: Sound, time: float) -> float:
    """The crossing nearest to `time`, interpolated between samples; `time` itself if there is none."""
    samples = sound.samples.astype(np.float64)
    before = np.flatnonzero((samples[:-1] >= 0) != (samples[1:] >= 0))
    if not len(before):
        return time
    crossings = sound.start + (before + 0.5 + samples[before] / (samples[before] - samples[before + 1])) / sound.rate
    return float(crossings[np.argmin(np.abs(crossings - time))])
