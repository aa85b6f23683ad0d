"""Hidden Markov models whose states each have one diagonal Gaussian and can only stay or go on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from workbench.acoustics.kernel import kernel
from workbench.acoustics.sound import Array
from workbench.learning.graph import Chain

_ALL = slice(None)
_VARIANCE_FLOOR = 0.02  # as a share of the overall variance


class Statistics(NamedTuple):
    """What each state has seen."""

    frames: Array
    visits: Array
    sums: Array
    squares: Array

    @classmethod
    def of(cls, features: Array, occupancy: Array, columns: Array, visits: Array, size: int) -> "Statistics":
        """From (frames, places) probabilities, where each place is a state `columns[place]`, entered `visits` times."""
        totals, width = np.zeros((size, 2 + 2 * features.shape[1])), features.shape[1]
        _accumulate(features, occupancy, columns, visits.astype(float), totals)
        return cls(totals[:, 0], totals[:, 1], totals[:, 2 : 2 + width], totals[:, 2 + width :])

    @classmethod
    def of_path(cls, features: Array, states: Array, size: int) -> "Statistics":
        """From one state for each frame."""
        sums, squares = ([np.bincount(states, each, size) for each in values.T] for values in (features, features**2))
        visits = np.bincount(states[np.diff(states, prepend=-1) != 0], minlength=size)
        return cls(np.bincount(states, minlength=size), visits, np.transpose(sums), np.transpose(squares))

    @classmethod
    def total(cls, each: Iterable["Statistics"]) -> "Statistics":
        return cls(*(sum(parts[1:], parts[0]) for parts in zip(*each, strict=True)))


@kernel
def _accumulate(features: Array, occupancy: Array, columns: Array, visits: Array, totals: Array) -> None:
    width = features.shape[1]
    for place in range(len(columns)):
        row = totals[columns[place]]
        row[1] += visits[place]
        for t in range(len(features)):
            share = occupancy[t, place]
            if share > 1e-6:
                row[0] += share
                for i in range(width):
                    row[2 + i] += share * features[t, i]
                    row[2 + width + i] += share * features[t, i] ** 2


@dataclass(frozen=True, eq=False)
class GaussianHmms:
    """Model m has the states `firsts[m]` up to `firsts[m + 1]`."""

    firsts: Array
    means: Array
    variances: Array
    stay: Array  # probabilities

    @classmethod
    def estimate(
        cls, sizes: Sequence[int] | Array, seen: Statistics, prior: "GaussianHmms | None" = None, weight: float = 1e-3
    ) -> "GaussianHmms":
        """Each state also counts `weight` frames of `prior`, or of the overall distribution, so none is left empty."""
        mean = seen.sums.sum(axis=0) / seen.frames.sum()
        variance = seen.squares.sum(axis=0) / seen.frames.sum() - mean**2 + 1e-6
        old_means, old_variances = (prior.means, prior.variances) if prior else (mean, variance)
        frames = seen.frames[:, None] + weight
        means = (seen.sums + weight * old_means) / frames
        variances = (seen.squares + weight * (old_variances + old_means**2)) / frames - means**2
        stay = (1 - (seen.visits + weight / 2) / frames[:, 0]).clip(0.01, 0.999)
        return cls(np.cumsum([0, *sizes]), means, np.maximum(variances, _VARIANCE_FLOOR * variance), stay)

    @cached_property
    def _quadratic(self) -> tuple[Array, Array]:
        constant = -(np.log(2 * np.pi * self.variances) + self.means**2 / self.variances).sum(axis=1) / 2
        return np.vstack([(self.means / self.variances).T, -0.5 / self.variances.T], dtype=np.float32), constant.astype(
            np.float32
        )

    def scores(self, features: Array, states: Array | slice = _ALL) -> Array:
        """(frames, states) log likelihoods."""
        weights, constant = self._quadratic
        return np.hstack([features, features**2]) @ weights[:, states] + constant[states]

    def state(self) -> dict[str, Array]:
        return {"firsts": self.firsts, "means": self.means, "variances": self.variances, "stay": self.stay}

    def chain(self, model: int) -> Chain:
        states = range(self.firsts[model], self.firsts[model + 1])
        return Chain(states, np.log(self.stay[states]).tolist(), np.log1p(-self.stay[states]).tolist())
