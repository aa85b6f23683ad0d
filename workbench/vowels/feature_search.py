"""Best-first search for the features that best tell two categories apart on tokens that were held out."""

import heapq
import math
from collections.abc import Sequence

import numpy as np

from workbench.acoustics.kernel import kernel
from workbench.acoustics.sound import Array

BORROWED = 30  # tokens' worth of uncorrelated scatter within the pooled covariance
_POOLED = 600  # tokens' worth of the pooled covariance within each category's
_RIDGE = 0.3  # added to each variance, as a share of it
_MOST_FEATURES = 20
_PATIENCE = 4  # expansions without a gain, after which the search stops
_GAIN = 0.15  # nats of held-out loss that a further feature must save
_TEMPER = 0.3  # damps likelihood ratios during the search, so that one stray token cannot steer it
_MOST_TOKENS = 400  # of a category; more would only slow the search


def covariances(tokens: Sequence[Array], pooled: Array) -> Array:
    """Each category's own scatter, drawn towards `pooled` the more the fewer tokens it has."""
    scatters = [(own - own.mean(axis=0)).T @ (own - own.mean(axis=0)) if len(own) else 0 for own in tokens]
    drawn = [(scatter + _POOLED * pooled) / (len(own) + _POOLED) for scatter, own in zip(scatters, tokens, strict=True)]
    return np.array(drawn) + _RIDGE * np.diag(pooled.diagonal())


def search(tokens: Sequence[Array], parts: Sequence[Array], pooled: Array) -> tuple[Array, float]:
    """The features to use, and the factor that makes their log likelihood ratio as sure as it deserves to be.

    Each of `parts` is held out in turn. A set of features is judged by the log loss on the held-out tokens.
    """
    steps = [math.ceil(len(own) / _MOST_TOKENS) for own in tokens]
    tokens, parts = ([own[::step] for own, step in zip(each, steps, strict=True)] for each in (tokens, parts))
    both, part_of = np.vstack(tokens), np.concatenate(parts)
    signs = np.repeat([1.0, -1.0], [len(own) for own in tokens])
    held = np.unique(part_of)
    away, spreads = np.empty((2, *both.shape)), np.empty((len(held), 2, *pooled.shape))
    for number, part in enumerate(held):
        kept = [own[where != part] for own, where in zip(tokens, parts, strict=True)]
        spreads[number] = covariances(kept, pooled)
        for side, own in enumerate(kept):
            away[side, part_of == part] = both[part_of == part] - (own.mean(axis=0) if len(own) else 0)
    data = away.astype(np.float32), spreads.astype(np.float32), np.searchsorted(held, part_of), signs
    prior = math.log(len(tokens[0]) / len(tokens[1]))

    best: tuple[float, tuple[int, ...]] = (np.inf, ())
    frontier, seen, stale = [best], set(), 0
    while frontier and stale < _PATIENCE:
        features = heapq.heappop(frontier)[1]
        losses = _extension_losses(np.array(features, np.int64), *data, prior)[0] + _GAIN * len(features) / len(both)
        stale += 1
        for feature in np.argsort(losses)[:3].tolist():
            child = (float(losses[feature]), (*features, feature))
            if np.isfinite(child[0]) and frozenset(child[1]) not in seen:
                seen.add(frozenset(child[1]))
                if child < best:
                    best, stale = child, 0
                if len(child[1]) < _MOST_FEATURES:
                    heapq.heappush(frontier, child)
    chosen = np.array(best[1], np.int64)
    return chosen, _sharpness(_extension_losses(chosen, *data, prior)[1], signs, prior)


def _sharpness(ratios: Array, signs: Array, prior: float) -> float:
    """Platt's scaling, whose softened targets keep a few well-separated tokens from implying certainty."""
    counts = np.where(signs > 0, (signs > 0).sum(), (signs < 0).sum())
    targets, factors = (counts + 1) / (counts + 2), np.geomspace(0.05, 1, 30)
    odds = signs * (factors[:, None] * ratios + prior)
    return float(factors[np.argmin(np.logaddexp(0, -odds) @ targets + np.logaddexp(0, odds) @ (1 - targets))])


@kernel
def _extension_losses(
    chosen: Array, away: Array, spreads: Array, part_of: Array, signs: Array, prior: float
) -> tuple[Array, Array]:
    """The loss with each further feature added to `chosen`, and the log likelihood ratios under `chosen` alone.

    A Gaussian's density is that of the chosen features times that of the new one given them, so one partial
    Cholesky factorisation serves every candidate.
    """
    count = away.shape[2]
    losses, ratios = np.zeros(count, np.float32), np.zeros(len(signs))
    factors = np.empty((2, len(chosen), count), np.float32)
    variances, residues = np.empty((2, count), np.float32), np.empty((2, count), np.float32)
    for part in range(len(spreads)):
        for side in range(2):
            variances[side] = np.diag(spreads[part, side])
            for k, feature in enumerate(chosen):
                row = spreads[part, side, feature].copy()
                for j in range(k):
                    row -= factors[side, j, feature] * factors[side, j]
                factors[side, k] = row / np.sqrt(row[feature])
                variances[side] -= factors[side, k] ** 2
        variances[:] = np.maximum(variances, np.float32(1e-6))
        offsets, weights = np.log(variances[1] / variances[0]) / np.float32(2), np.float32(0.5) / variances
        for token in np.flatnonzero(part_of == part):
            for side in range(2):
                residue = residues[side]
                residue[:] = away[side, token]
                for k, feature in enumerate(chosen):
                    factor = factors[side, k]
                    score = residue[feature] / factor[feature]
                    ratios[token] += (2 * side - 1) * (score * score / 2 + math.log(factor[feature]))
                    for i in range(count):
                        residue[i] -= score * factor[i]
            ratio, sign, odds = np.float32(ratios[token]), np.float32(signs[token]), np.float32(prior)
            for i in range(count):
                more = offsets[i] + weights[1, i] * residues[1, i] ** 2 - weights[0, i] * residues[0, i] ** 2
                margin = sign * (np.float32(_TEMPER) * (ratio + more) + odds)
                losses[i] += max(-margin, np.float32(0)) + np.log1p(np.exp(-abs(margin)))
    losses[chosen] = np.inf
    return losses / len(signs), ratios
