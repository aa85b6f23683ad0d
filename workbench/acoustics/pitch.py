"""Pitch by Boersma's (1993) autocorrelation method, with Praat's defaults."""

import math
from dataclasses import dataclass

import numpy as np
import scipy.fft

from workbench.acoustics.kernel import kernel
from workbench.acoustics.sound import Array, Sound
from workbench.acoustics.windows import even_size, in_blocks

_CANDIDATES = 8  # the first is "unvoiced"
_DEPTH = 8  # lags on each side from which a peak's height is interpolated
_PHASES = 64
_OFFSETS = np.linspace(0, 1, _PHASES + 1)[:, None] - np.arange(1 - _DEPTH, _DEPTH + 1)
_SINC = (np.sinc(_OFFSETS) * np.cos(np.pi * _OFFSETS / (2 * _DEPTH + 1)) ** 2).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Pitch:
    times: Array
    frequencies: Array  # Hz; NaN where unvoiced

    def between(self, start: float, end: float) -> "Pitch":
        inside = slice(self.times.searchsorted(start), self.times.searchsorted(end, "right"))
        return Pitch(self.times[inside], self.frequencies[inside])

    def at(self, times: Array) -> Array:
        """The f0 between the frames on either side; or the nearer one's, where the other is unvoiced or far off."""
        if not len(self.times):
            return np.full(len(times), np.nan)
        places = np.interp(times, self.times, np.arange(len(self.times)))
        nearest, between = (
            self.frequencies[np.ceil(places - 0.501).astype(int)],
            np.interp(times, self.times, self.frequencies),
        )
        before, after = (self.frequencies[side(places).astype(int)] for side in (np.floor, np.ceil))
        return np.where(np.abs(np.log(after / before)) < 0.3, between, nearest)


def pitch(
    sound: Sound,
    *,
    step: float = 0.01,
    floor: float = 75,
    ceiling: float = 600,
    silence_threshold: float = 0.03,
    voicing_threshold: float = 0.45,
    octave_cost: float = 0.01,
    jump_cost: float = 0.35,
    voicing_change_cost: float = 0.14,
    peak: float | None = None,
) -> Pitch:
    """Silence is judged against `peak`, by default the sound's own; for an excerpt, give its recording's."""
    times, size = sound.frame_times(3 / floor, step), even_size(3 / floor, sound.rate)
    if not len(times):
        return Pitch(times, np.zeros(0))
    if peak is None:
        mean = sound.samples.mean()
        peak = float(max(sound.samples.max() - mean, mean - sound.samples.min()))
    period = int(sound.rate / floor)
    lags = period + 2 + _DEPTH
    length = scipy.fft.next_fast_len(size + lags, real=True)
    window = np.hanning(size + 2)[1:-1].astype(np.float32)
    window_correlation = _autocorrelation(np.pad(window, (0, length - size))[None])[0, :lags]
    correction = window_correlation[0] / window_correlation
    firsts = sound.first_samples(times, size).clip(0, len(sound.samples) - size)
    frequencies = np.zeros((len(times), _CANDIDATES))
    strengths = np.full((len(times), _CANDIDATES), -np.inf)

    def analyse(block: slice) -> None:
        for first in range(block.start, block.stop, 32):  # few enough frames to stay in the processor's cache
            part = slice(first, min(first + 32, block.stop))
            frames, peaks = _windowed(sound.samples, firsts[part], window, period, length)
            loudness = peaks / (peak or 1) * (1 + voicing_threshold) / max(silence_threshold, 1e-9)
            strengths[part, 0] = voicing_threshold + np.maximum(0, 2 - loudness)
            settings = float(sound.rate), float(ceiling), float(voicing_threshold), float(octave_cost)
            _add_candidates(_autocorrelation(frames), correction, settings, frequencies[part], strengths[part])

    in_blocks(analyse, len(times), 512)
    scale = 0.01 / step
    return Pitch(times, _best_path(frequencies, strengths, jump_cost * scale, voicing_change_cost * scale))


def filtered_pitch(
    sound: Sound, *, step: float = 0.015, floor: float = 50, top: float = 800, peak: float | None = None
) -> Pitch:
    """Praat's filtered autocorrelation, at its defaults: a Gaussian low-pass filter leaves 3% of what lies at `top`.

    `peak` is the unfiltered recording's, for an excerpt of one.
    """
    length = scipy.fft.next_fast_len(len(sound.samples) + 256, real=True)
    gains = 0.03 ** ((scipy.fft.rfftfreq(length, 1 / sound.rate) / top) ** 2)
    samples = scipy.fft.irfft(scipy.fft.rfft(sound.samples, length) * gains.astype(np.float32), length)
    filtered = Sound(samples[: len(sound.samples)], sound.rate, sound.start)
    if peak:
        peak *= float(np.abs(filtered.samples).max(initial=0) / (np.abs(sound.samples).max(initial=0) + 1e-20))
    thresholds = {"silence_threshold": 0.09, "voicing_threshold": 0.5, "octave_cost": 0.055}
    return pitch(filtered, step=step, floor=floor, ceiling=top, peak=peak, **thresholds)


def _autocorrelation(frames: Array) -> Array:
    spectra = scipy.fft.rfft(frames, overwrite_x=True)
    _square(spectra)
    return scipy.fft.irfft(spectra, frames.shape[1], overwrite_x=True)


@kernel
def _square(spectra: Array) -> None:
    parts = spectra.reshape(-1).view(np.float32)
    for i in range(len(parts) // 2):
        parts[2 * i] = parts[2 * i] ** 2 + parts[2 * i + 1] ** 2
        parts[2 * i + 1] = 0


@kernel
def _windowed(samples: Array, firsts: Array, window: Array, period: int, length: int) -> tuple[Array, Array]:
    """Zero-padded frames less their local mean, and each one's peak within half a period of its centre."""
    frames, peaks = np.zeros((len(firsts), length), np.float32), np.zeros(len(firsts))
    size, half = len(window), len(window) // 2
    for n in range(len(firsts)):
        source, frame = samples[firsts[n] : firsts[n] + size], frames[n]
        central, mean = source[half - period : half + period], np.float32(0)
        for i in range(len(central)):
            mean += central[i]
        mean /= np.float32(len(central))
        for i in range(size):
            frame[i] = (source[i] - mean) * window[i]
        # Magnitudes order as their bits do, and a maximum of integers vectorises.
        bits, top = frame[half - period // 2 - 1 : half + period // 2 + 1].view(np.int32), 0
        for i in range(len(bits)):
            top = max(top, bits[i] & 0x7FFFFFFF)
        peaks[n] = np.int32(top).view(np.float32)
    return frames, peaks


@kernel
def _add_candidates(
    correlations: Array, correction: Array, settings: tuple[float, ...], frequencies: Array, strengths: Array
) -> None:
    rate, ceiling, voicing_threshold, octave_cost = settings
    r = np.zeros(len(correction), np.float32)
    for n in range(len(correlations)):
        if correlations[n, 0] <= 0:
            continue
        scale = np.float32(1) / correlations[n, 0]
        for lag in range(len(r)):
            r[lag] = correlations[n, lag] * correction[lag] * scale
        for lag in range(max(2, int(rate / ceiling)), len(r) - _DEPTH - 1):
            if r[lag] <= voicing_threshold / 2 or r[lag] <= r[lag - 1] or r[lag] < r[lag + 1]:
                continue
            exact = lag + (r[lag + 1] - r[lag - 1]) / (2 * (2 * r[lag] - r[lag - 1] - r[lag + 1]))
            if not rate / exact < ceiling:
                continue
            weights, height = _SINC[round((exact - int(exact)) * _PHASES)], 0.0
            for k in range(2 * _DEPTH):
                height += weights[k] * r[abs(int(exact) + 1 - _DEPTH + k)]
            strength = min(height, 1 / height) - octave_cost * math.log2(ceiling * exact / rate)
            weakest = 1 + np.argmin(strengths[n, 1:])
            if strength > strengths[n, weakest]:
                frequencies[n, weakest], strengths[n, weakest] = rate / exact, strength


@kernel
def _best_path(frequencies: Array, strengths: Array, jump_cost: float, voicing_change_cost: float) -> Array:
    totals, octaves = strengths.copy(), np.zeros(frequencies.shape)
    previous = np.zeros(frequencies.shape, np.int8)
    for n in range(len(totals)):
        for here in range(_CANDIDATES):
            if here and not frequencies[n, here]:
                break
            octaves[n, here] = math.log2(frequencies[n, here]) if here else 0.0
            best = -np.inf if n else 0.0
            for before in range(_CANDIDATES if n else 0):
                if here and before:
                    cost = jump_cost * abs(octaves[n, here] - octaves[n - 1, before])
                else:
                    cost = voicing_change_cost if here or before else 0.0
                if totals[n - 1, before] - cost > best:
                    best, previous[n, here] = totals[n - 1, before] - cost, before
            totals[n, here] += best
    path, chosen = np.empty(len(totals)), np.argmax(totals[-1])
    for n in range(len(totals) - 1, -1, -1):
        path[n] = frequencies[n, chosen] if chosen else np.nan
        chosen = previous[n, chosen]
    return path
