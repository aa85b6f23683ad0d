"""Formant tracks for a vowel, with no ceiling to choose.

The vowel is analysed under many ceilings and orders. Each candidate is costed by how rough and broad its formants
are and how well they suit the voice, and the answer is the consensus of the cheap ones.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.acoustics.formants import band_limited, emphasised, resonances_at
from workbench.acoustics.sound import Array, Sound

POINTS = np.arange(0, 101, 5)  # per cent of the vowel
_CORE = slice(2, -2)  # the edges belong as much to the neighbours
_WINDOW = 0.025
# What data gave the limits below and the costs in `candidates` and `pooled` is not recorded. Take them as fitted to
# Hillenbrand's vowels, on which the benchmark also scores them. Stored vowel models depend on every one.
_BROAD = 700  # Hz; a pole with a wider band may be no formant at all
_CREAK = 64  # Hz; anyone may creak, so a lower f0 says no more than none about the size of the speaker
_SPACINGS = (800, 1520)  # Hz between formants, from the longest vocal tracts to the shortest
_ROUGHNESS = np.array([1.3, 1.3, 1.3, 0.3])  # costs, for F1 to F4
_BREADTH = np.array([0.6, 0.8, 0.0, 0.9])
_DOUBT = 0.05  # spread of the candidates, as a ratio, beyond which a token deserves a look


def point(percent: int) -> int:
    return percent // 5


@dataclass(frozen=True, eq=False)
class Track:
    frequencies: Array  # (POINTS, 4) in Hz; NaN if there was no sound
    bandwidths: Array
    ceiling: float  # for five formants
    spread: float

    @property
    def is_doubtful(self) -> bool:
        return not self.spread <= _DOUBT


@dataclass(frozen=True, eq=False)
class Candidates:
    frequencies: Array  # (candidates, POINTS, 4)
    bandwidths: Array
    ceilings: Array  # as they would be for five formants
    costs: Array
    scale: float  # of the voice's formants to an average adult's, as far as pitch tells; NaN if there was no sound

    @property
    def weights(self) -> Array:
        weights = np.exp(self.costs.min() - self.costs)
        return weights / weights.sum()

    def mean_log(self, formant: int) -> Array:
        return np.log(self.frequencies[:, _CORE, formant - 1]).mean(axis=1)

    def front(self) -> "Candidates":
        """For a tracker that expects a front vowel, and so passes over low poles when it looks for F2."""
        return replace(self, costs=self.costs + 25 * np.maximum(0, np.log(1900 * self.scale) - self.mean_log(2)))

    def back(self) -> "Candidates":
        """For a tracker that expects a back vowel, and so prefers analyses that part F1 from a close F2."""
        return replace(self, costs=self.costs + 25 * np.maximum(0, self.mean_log(2) - np.log(1100 * self.scale)))

    def consensus(self) -> Track:
        """At each point, the mean of the candidates that lie near their weighted median."""
        if np.isnan(self.scale):
            return Track(self.frequencies[0] * np.nan, self.bandwidths[0] * np.nan, np.nan, np.nan)
        weights = self.weights
        likely = np.flatnonzero(weights > 1e-3)
        logs, weights = np.log(self.frequencies[likely]), weights[likely]
        order = logs.argsort(axis=0)
        middle = (weights[order].cumsum(axis=0) < weights.sum() / 2).sum(axis=0, keepdims=True)
        away = logs - np.take_along_axis(logs, np.take_along_axis(order, middle, 0), 0)
        near = weights[:, None, None] * np.exp(-((away / 0.06) ** 2))
        near /= near.sum(axis=0)
        spread = np.tensordot(weights, np.abs(away[:, _CORE, :3]), 1).mean(axis=0).max()
        frequencies, bandwidths = np.exp((near * logs).sum(axis=0)), (near * self.bandwidths[likely]).sum(axis=0)
        return Track(frequencies, bandwidths, float(weights @ self.ceilings[likely] / weights.sum()), float(spread))

    def alternatives(self, count: int = 6) -> list[Track]:
        """The cheapest candidates that differ from each other visibly."""
        chosen: list[int] = []
        logs = np.log(self.frequencies[:, _CORE, :3])
        for index in np.argsort(self.costs) if np.isfinite(self.scale) else ():
            if all(np.abs(logs[index] - logs[other]).mean(axis=0).max() > 0.05 for other in chosen):
                chosen.append(index)
        return [Track(self.frequencies[i], self.bandwidths[i], float(self.ceilings[i]), 0.0) for i in chosen[:count]]


def candidates(
    sound: Sound, start: float, end: float, f0: float, window: float = _WINDOW, emphasis: float = 300
) -> Candidates:
    """`f0` is the vowel's pitch, or NaN. `window` is the effective one, and pre-emphasis starts at `emphasis` Hz."""
    near = sound.part(start - window - 0.01, end + window + 0.01)
    poles, ceilings = _analyses(near, start + (end - start) * POINTS / 100, window, emphasis)
    # Each analysis is a candidate twice: as it is, and without its lowest broad pole.
    broad = poles[..., 1] > _BROAD
    after_broad = broad.cumsum(axis=2)[..., :4, None] > 0
    poles = np.concatenate([poles[:, :, :4], np.where(after_broad, poles[:, :, 1:5], poles[:, :, :4])])
    dropped = np.concatenate([np.zeros(len(ceilings)), after_broad[:, :, 2, 0].mean(axis=1)])
    ceilings = np.tile(ceilings, 2)
    raw = np.where(np.isnan(poles[..., 0]), 0.85 * ceilings[:, None, None], poles[..., 0])
    bandwidths = np.nan_to_num(poles[..., 1], nan=2000)
    scale = (np.clip(f0, 80, 350) / 200) ** 0.3 if f0 > _CREAK else 0.93
    logs = np.log(raw[:, _CORE])
    means = logs.mean(axis=1) - np.log(scale)
    costs = (
        np.log(np.abs(np.diff(logs, 2, axis=1)).mean(axis=1) + 0.005) @ _ROUGHNESS
        + np.log(bandwidths[:, _CORE] + 50).mean(axis=1) @ _BREADTH
        + 0.5 * dropped
        + 6 * np.log(ceilings / (5400 * scale)) ** 2
        + 3 * np.abs(means[:, 2] - np.log(2900))
        + 7 * np.abs(means[:, 3] - np.log(4150))
        - 3 * means[:, 1]  # a spurious pole below F2 is commoner than a lost one
    )
    padded = np.concatenate([raw[:, :1], raw, raw[:, -1:]], axis=1)
    smooth = (padded[:, :-2] + 2 * raw + padded[:, 2:]) / 4
    silent = np.isnan(poles[:, point(50)]).all()
    return Candidates(
        smooth.astype(np.float32), bandwidths.astype(np.float32), ceilings, costs, np.nan if silent else scale
    )


def _analyses(sound: Sound, times: Array, window: float, emphasis: float) -> tuple[Array, Array]:
    """(analyses, times, 6, 2) poles, and each analysis's ceiling as it would be for five formants."""
    sound = sound.resampled(16000) if sound.rate > 24000 else sound
    found, ceilings = [], []
    for ceiling in [c for c in range(3500, 8001, 500) if 2 * c <= sound.rate] or [int(sound.rate / 2)]:
        band = emphasised(band_limited(sound, ceiling), emphasis)
        counts = [n for n in range(4 if sound.rate > 10000 else 3, 7) if _SPACINGS[0] <= ceiling / n <= _SPACINGS[1]]
        for count in counts or [3]:
            found.append(np.full((len(times), 6, 2), np.nan))
            found[-1][:, :count] = resonances_at(band, times, count, window)
            ceilings.append(ceiling * 5 / count)
    return np.array(found), np.array(ceilings)


def pooled(vowels: Sequence[Candidates]) -> list[Candidates]:
    """One speaker's vowels, with a further cost on candidates whose ceiling, F3 or F4 is unusual for that speaker.

    The cost shrinks as the vowels vary, so a folder of mixed voices does no harm.
    """
    if len(vowels) < 5:
        return list(vowels)
    traits = [np.stack([np.log(vowel.ceilings), vowel.mean_log(3), vowel.mean_log(4)], axis=1) for vowel in vowels]
    guesses = np.array([vowel.weights @ own for vowel, own in zip(vowels, traits, strict=True)])
    usual = np.median(guesses, axis=0)
    strictness = np.array([0.35, 0.15, 0.25]) / np.maximum(np.median(np.abs(guesses - usual), axis=0), 0.03)
    return [replace(v, costs=v.costs + np.abs(own - usual) @ strictness) for v, own in zip(vowels, traits, strict=True)]
