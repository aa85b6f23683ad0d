"""Placing boundaries between frames, once the sequence of units is known, and saying how sure each is.

Knowing the sequence allows what the first search could not use: each unit's neighbours, and its usual duration.
"""

import numpy as np

from workbench.acoustics.sound import Array
from workbench.alignment.unit_scores import UnitScores

_REACH = 10  # frames that a boundary may move
# What data gave these weights is not recorded. Take them as fitted to the TIMIT sample that the benchmarks score.
_SCALE = 0.3  # frames are far from independent, so their evidence is discounted
_CONTEXT = 0.4  # the weight of what frames say about their neighbours
_ONSET = 6.0  # the weight of the odds that a phone begins
_DURATION = 1.0  # the weight of how usual a unit's length is
_HUMILITY = 0.4  # flattens the posteriors until confidences match how often people agree
_CLOSE = 2.0  # frames; a boundary's confidence is the probability that it lies within this


def refine(scores: UnitScores, units: Array, edges: Array) -> tuple[Array, Array]:
    """The inner `edges` between `units`, as fractional frames at the median of their posteriors, and their
    confidences.
    """
    count, shifts = len(units), np.arange(-_REACH, _REACH + 1)
    if count < 2:
        return np.zeros(0), np.zeros(0)
    places = (edges[:, None] + shifts).clip(edges[0], edges[-1])
    possible = places == edges[:, None] + shifts
    possible[[0, -1]] = shifts == 0

    def total(table: Array, columns: Array) -> Array:
        """(units, starts, ends) sums of each unit's column over its frames."""
        sums = np.vstack([np.zeros(table.shape[1]), table.cumsum(axis=0, dtype=float)])
        return sums[places[1:], columns[:, None]][:, None, :] - sums[places[:-1], columns[:, None]][:, :, None]

    has_before, has_after = (np.arange(count)[:, None, None] != n for n in (0, count - 1))
    context = has_before * total(scores.before, np.roll(units, 1)) + has_after * total(scores.after, np.roll(units, -1))
    onsets = np.append(scores.onsets, 0)[places[1:]][:, None, :]
    lengths = places[1:, None, :] - places[:-1, :, None]
    logs, (mean, deviation) = np.log(lengths.clip(1)), scores.durations[units].T[:, :, None, None]
    unusual = np.minimum((logs - mean) ** 2 / (2 * deviation**2), 8) + logs
    weights = _SCALE * (total(scores.likelihoods, units) + _CONTEXT * context + _ONSET * onsets)
    # Labellers give a long consonant to the first of two words that share it, so the second keeps only a token share.
    repeats = np.append(False, (units[1:] == units[:-1]) & scores.is_consonant[units[1:]])
    is_timed = scores.is_timed[units] & ~repeats & ~np.roll(repeats, -1)
    weights -= _DURATION * unusual * is_timed[:, None, None] + np.minimum(lengths, 30) * repeats[:, None, None]
    weights = np.where((lengths > 0) & possible[:-1, :, None] & possible[1:, None, :], weights, -np.inf)
    steps = np.exp(weights - weights.max(axis=(1, 2), keepdims=True))
    forward, backward = np.ones((2, count + 1, len(shifts)))
    for n in range(count):
        forward[n + 1] = (reached := forward[n] @ steps[n]) / reached.sum()
        backward[-n - 2] = (reached := steps[-n - 1] @ backward[-n - 1]) / reached.sum()
    posteriors = (forward * backward)[1:-1]
    posteriors /= posteriors.sum(axis=1, keepdims=True)
    rows, below = np.arange(count - 1), posteriors.cumsum(axis=1)
    middle = (below < 0.5).sum(axis=1)
    moves = shifts[middle] + 0.5 - (below[rows, middle] - 0.5) / posteriors[rows, middle]
    nearness = (_CLOSE + 0.5 - np.abs(shifts - moves[:, None])).clip(0, 1)
    humble = posteriors**_HUMILITY
    return edges[1:-1] + moves, ((humble * nearness).sum(axis=1) / humble.sum(axis=1)).clip(0, 1)
