"""Making one signal of a recording's channels, without the faults that equipment adds: an offset or a reversed lead."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from workbench.acoustics.sound import Array

# An offset below this share of the signal's standard deviation is left alone, so that a sound recording gives the very
# samples that stored models were trained on. The demo's synthetic voices reach 0.07, and TIMIT's 0.002.
_HARMLESS_OFFSET = 0.1
# Two channels cancel if their mean has less than this share of the quieter one's power. Unrelated ones keep a half.
_CANCELLING = 0.2


@dataclass(frozen=True, eq=False)
class ChannelStatistics:
    """The mean of each of a recording's channels, and their (channels, channels) covariance."""

    means: Array
    covariance: Array

    @classmethod
    def of(cls, blocks: Iterable[Array], channels: int) -> "ChannelStatistics":
        """Accumulate them over (samples, channels) blocks."""
        count, sums, products = 0, np.zeros(channels), np.zeros((channels, channels))
        for block in blocks:
            samples = block.astype(np.float64)
            count += len(samples)
            sums += samples.sum(axis=0)
            products += np.einsum("si,sj->ij", samples, samples)
        means = sums / max(count, 1)
        return cls(means, products / max(count, 1) - np.outer(means, means))

    def correlation(self, first: int, second: int) -> float:
        """The correlation of the channels with these indices. It is 1 if either is silent, as they hold one sound."""
        scale = np.sqrt(max(0.0, self.covariance[first, first] * self.covariance[second, second]))
        return float(self.covariance[first, second] / scale) if scale else 1.0

    def mixing_weights(self) -> Array:
        """Weights that give the mean of the channels, after turning over any that would cancel the loudest."""
        powers = self.covariance.diagonal()
        loudest = powers.argmax()
        power_of_mean = (powers + powers[loudest] + 2 * self.covariance[loudest]) / 4
        return np.where(power_of_mean < _CANCELLING * powers, -1.0, 1.0) / len(powers)

    def offset(self, weights: Array) -> float:
        """The constant to take from a weighted sum of the channels; zero if it is too small to matter."""
        mean, variance = weights @ self.means, weights @ self.covariance @ weights
        return float(mean) if mean**2 > _HARMLESS_OFFSET**2 * variance else 0.0
