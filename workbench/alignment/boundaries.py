"""Placing boundaries between frames, once the sequence of units is known, and saying how sure each is.

Knowing the sequence allows what the first search could not use: each unit's neighbours, and its usual duration at the
speaker's rate.
"""

import math
from typing import NamedTuple

import numpy as np

from workbench.acoustics.kernel import kernel
from workbench.acoustics.sound import Array
from workbench.alignment.unit_scores import UnitScores

_CLOSE = 2.0  # A boundary's confidence is the probability that it lies within so many frames.
_RATE_REACH = 20  # A unit's speaking rate is that of so many units on each side.
_RATE_PRIOR = 8  # The usual rate counts as much as so many frames.
_TOKEN_SHARE = 30  # The second of two like consonants pays for each of its frames, up to so many.
_FLOOR = -150.0  # No single piece of evidence counts for more than this, which keeps their products in range.


class Boundaries(NamedTuple):
    places: Array  # These are fractional frames, at the median of their posteriors.
    confidences: Array
    spreads: Array  # Each is the root mean square of the frames by which the boundary may be out.
    oddities: Array  # These are the deviations by which each unit is longer or shorter than is usual.


def refine(scores: UnitScores, units: Array, edges: Array, opens_word: Array) -> Boundaries:
    """Place the inner `edges` between `units`. `opens_word` marks each unit that is the first of a word."""
    count, tuning = len(units), scores.tuning
    if count < 2:
        return Boundaries(np.zeros(0), np.zeros(0), np.zeros(0), np.zeros(count))
    shifts = np.arange(-tuning.reach, tuning.reach + 1)
    places = (edges[:, None] + shifts).clip(edges[0], edges[-1])
    possible = places == edges[:, None] + shifts
    possible[[0, -1]] = shifts == 0

    def change(table: Array, left: Array, right: Array) -> Array:
        """At each place of each edge, the sum so far of the `left` unit's column less that of the `right` one's."""
        sums = np.zeros((len(table) + 1, table.shape[1] + 1))  # The last column stands for no unit.
        np.cumsum(table, axis=0, dtype=float, out=sums[1:, :-1])
        return sums[places, left[:, None]] - sums[places, right[:, None]]

    padded = np.concatenate([[-1, -1], units, [-1, -1]])
    earlier, left, right, later = (padded[n : n + count + 1] for n in range(4))
    context = change(scores.before, earlier, left) + change(scores.after, right, later)
    onsets = np.append(scores.onsets, 0)[places]
    own = change(scores.likelihoods + tuning.adaptation * scores.voice_fits, left, right)
    evidence = tuning.scale * (own + tuning.context * context + tuning.onset * onsets)
    evidence = np.where(possible, evidence, -np.inf)
    evidence = possible * np.exp(np.maximum(evidence - evidence.max(axis=1, keepdims=True), _FLOOR))
    # Labellers give a long consonant to the first of two words that share it, so the second keeps only a token share.
    repeats = np.append(False, (units[1:] == units[:-1]) & scores.is_consonant[units[1:]])
    if tuning.hears_gestures and scores.is_broad:  # Two closures sound as one, whatever their places.
        repeats[1:] |= opens_word[1:] & scores.is_closure[units[1:]] & scores.is_closure[units[:-1]]
    is_timed = scores.is_timed[units] & ~repeats & ~np.roll(repeats, -1)
    means, deviations = _expected_lengths(scores, units, np.diff(edges), is_timed).T
    weights = tuning.duration * is_timed
    posteriors = _edge_posteriors(evidence, np.diff(edges), means, deviations, weights, repeats, tuning.most_unusual)
    rows, below = np.arange(count - 1), posteriors.cumsum(axis=1)
    middle = (below < 0.5).sum(axis=1)
    moves = shifts[middle] + 0.5 - (below[rows, middle] - 0.5) / posteriors[rows, middle]
    humble, distances = posteriors**tuning.humility, np.abs(shifts - moves[:, None])
    humble /= humble.sum(axis=1, keepdims=True)
    confidences = (humble * (_CLOSE + 0.5 - distances).clip(0, 1)).sum(axis=1).clip(0, 1)
    inner, spreads = edges[1:-1] + moves, np.sqrt((humble * distances**2).sum(axis=1))
    lengths = np.diff(np.concatenate([edges[:1], inner, edges[-1:]])).clip(0.5)
    return Boundaries(
        inner, confidences, spreads, scores.is_timed[units] * np.abs(np.log(lengths) - means) / deviations
    )


def _expected_lengths(scores: UnitScores, units: Array, lengths: Array, is_timed: Array) -> Array:
    """(units, 2): the mean and deviation of each one's log frames, at the rate of the speech around it."""
    expected = scores.durations[units].astype(float)
    if scores.tuning.follows_rate:
        is_final = np.append(scores.is_pause[units[1:]], True)
        expected[:, 0] += scores.tuning.final_lengthening * is_final
        weights = is_timed * scores.is_elastic[units]
        found, usual = (_nearby(weights * each) for each in (lengths, np.exp(expected[:, 0] + expected[:, 1] ** 2 / 2)))
        expected[:, 0] += scores.is_elastic[units] * np.log((found + _RATE_PRIOR) / (usual + _RATE_PRIOR))
    return expected


def _nearby(values: Array) -> Array:
    return np.convolve(values, np.ones(2 * _RATE_REACH + 1))[_RATE_REACH:-_RATE_REACH]


@kernel
def _edge_posteriors(
    evidence: Array, lengths: Array, means: Array, deviations: Array, weights: Array, repeats: Array, most: float
) -> Array:
    """Forward-backward over the shifts of every edge, with each unit's length weighed by a log-normal."""
    count, width = len(lengths), evidence.shape[1]
    fits = np.zeros((count, 2 * width - 1))  # This is by the shift of a unit's end less that of its start.
    for n in range(count):
        for k in range(max(0, width - lengths[n]), 2 * width - 1):
            length = lengths[n] + k - width + 1
            unusual = min((math.log(length) - means[n]) ** 2 / (2 * deviations[n] ** 2), most) + math.log(length)
            fits[n, k] = math.exp(-weights[n] * unusual - repeats[n] * min(length, _TOKEN_SHARE))
    forward, backward = evidence.copy(), np.ones_like(evidence)
    for n in range(count):
        reached = np.zeros(width)
        for start in range(width):
            if forward[n, start] > 0:
                reached += forward[n, start] * fits[n, width - 1 - start : 2 * width - 1 - start]
        forward[n + 1] *= reached
        forward[n + 1] /= forward[n + 1].sum()
    for n in range(count - 1, -1, -1):
        onward = backward[n + 1] * evidence[n + 1] * (forward[n + 1] > 0)
        for start in range(width):
            backward[n, start] = np.dot(onward, fits[n, width - 1 - start : 2 * width - 1 - start])
        backward[n] /= (backward[n] * forward[n]).sum()
    return (forward * backward)[1:-1]
