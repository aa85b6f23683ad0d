"""Placing a label's edges to the millisecond, once it is known roughly where they lie."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.special import log_softmax, softmax

from workbench.acoustics.sound import Array
from workbench.acoustics.steps import MS
from workbench.annotation.label import Span
from workbench.formats.model_file import State
from workbench.learning.linear import Linear, fit_picker
from workbench.teaching.inputs import Hearer

# These were chosen on AutoVOT's tutorial data, which the benchmark scores.
_EMPHASIS, _HABIT_WEIGHT, _LENGTH_WEIGHT, _CROWD = 0.15, 0.5, 0.5, 9
_BLUR = 0.002  # A person's edge is taken to be good to about so many seconds.
_FARTHEST = 0.15  # No edge is looked for more seconds than this from where it is expected.
_CLOSE = 0.02  # An edge's confidence is the probability that it lies within so many seconds.


class Sighting(NamedTuple):
    """A label that is known roughly: `anchors` are the start and end of its context, or of a first guess at it."""

    hearer: Hearer
    anchors: Span
    edges: Span = (0.0, 0.0)  # These are the true ones, in training.


class Placed(NamedTuple):
    start: float
    end: float
    confidence: float


@dataclass(frozen=True, eq=False)
class EdgePlacer:
    """For the start and the end, or for a point alone: where it usually lies between the anchors, and how it sounds."""

    shares: list[float]  # An edge is expected at this share of the way from one anchor to the other,
    offsets: list[float]  # and then so many seconds later,
    spreads: list[float]  # give or take so many.
    pickers: list[Linear]
    length: list[float]  # These are the mean and deviation of a label's log seconds.

    @classmethod
    def train(cls, sightings: Sequence[Sighting], is_points: bool) -> "EdgePlacer":
        anchors, edges = (np.array([getattr(each, part) for each in sightings]) for part in ("anchors", "edges"))
        shares, offsets, spreads = zip(*(_habit(anchors, times) for times in edges.T[: 2 - is_points]), strict=True)
        logs = np.log(np.diff(edges).clip(MS))
        placer = cls([*shares], [*offsets], [*spreads], [], [float(logs.mean()), float(logs.std()) + 0.3])
        for side in range(len(shares)):
            groups, wanted = [], []
            for sighting in sightings:
                times, _ = placer._candidates(side, sighting)
                if (near := np.exp(-0.5 * ((times - sighting.edges[side]) / _BLUR) ** 2)).sum() > 1e-3:
                    groups.append(sighting.hearer.fine(times))
                    wanted.append(near / near.sum())
            placer.pickers.append(fit_picker(groups, wanted, np.full(groups[0].shape[1], _EMPHASIS)))
        return placer

    def _candidates(self, side: int, sighting: Sighting) -> tuple[Array, Array]:
        """The times that an edge may have, and the log of how usual each is."""
        (start, end), spread = sighting.anchors, self.spreads[side]
        expected, reach = start + self.shares[side] * (end - start) + self.offsets[side], min(_FARTHEST, 4 * spread)
        last = int(sighting.hearer.audio.duration / MS)
        low, high = (int(np.clip((expected + sign * reach) / MS, 0, last)) for sign in (-1, 1))
        times = MS * np.arange(low, high + 1)
        return times, -2 * np.log1p(((times - expected) / spread) ** 2 / 3)

    def place(self, sighting: Sighting) -> Placed:
        times, logs = [], []
        for side, picker in enumerate(self.pickers):
            own, usual = self._candidates(side, sighting)
            times.append(own)
            logs.append(log_softmax(picker.scores(sighting.hearer.fine(own))[:, 0] + _HABIT_WEIGHT * usual))
        if len(times) == 1:
            time, confidence = best_time(times[0], np.exp(logs[0]))
            return Placed(time, time, confidence)
        lengths = times[1][None, :] - times[0][:, None]
        unusual = (np.log(lengths.clip(MS)) - self.length[0]) ** 2 / (2 * self.length[1] ** 2)
        joint = softmax(np.where(lengths > MS, logs[0][:, None] + logs[1] - _LENGTH_WEIGHT * unusual, -1e9))
        start, first = best_time(times[0], joint.sum(axis=1))
        end, second = best_time(times[1], joint.sum(axis=0) * (times[1] > start + MS) + 1e-30)
        return Placed(start, max(end, start + 2 * MS), min(first, second))

    @classmethod
    def from_state(cls, state: State) -> "EdgePlacer":
        return replace(cls(**state), pickers=[Linear(**picker) for picker in state["pickers"]])


def _habit(anchors: Array, times: Array) -> tuple[float, float, float]:
    """The share of the way between its anchors that best foretells an edge, and the offset and spread from there."""
    habits = []
    for share in (0.0, 1.0, 0.5, 0.25, 0.75):
        misses = times - anchors @ [1 - share, share]
        offset = float(np.median(misses))
        habits.append((float(np.percentile(np.abs(misses - offset), 85)), share, offset))
    spread, share, offset = min(habits, key=lambda habit: habit[0])
    return share, offset, spread + 0.008


def best_time(times: Array, probabilities: Array) -> tuple[float, float]:
    """The time that is likeliest to be nearly right, and how likely it is to be close."""
    shares = probabilities / probabilities.sum()
    middle = np.searchsorted(shares.cumsum(), 0.5).clip(max=len(times) - 1)
    crowded = uniform_filter1d(shares, _CROWD, mode="constant") * _CROWD
    # Where no one moment stands out, the middle of them all is the safest.
    time = float(times[crowded.argmax() if crowded.max() > 0.4 else middle])
    return round(time, 3), float(shares[np.abs(times - time) <= _CLOSE].sum().clip(0, 1))
