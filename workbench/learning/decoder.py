"""The one Viterbi search and the one forward-backward pass, over a graph and (frames, columns) log scores."""

import math
from typing import NamedTuple

import numpy as np

from workbench.acoustics.kernel import kernel
from workbench.acoustics.sound import Array
from workbench.errors import ContentError
from workbench.learning.graph import Graph


class NoPath(ContentError):
    def __init__(self) -> None:
        super().__init__("too short for what it is said to hold")


class Path(NamedTuple):
    states: Array
    score: float
    end_scores: Array  # of the best path that ends in each state


class Posteriors(NamedTuple):
    occupancy: Array  # (frames, states) probabilities
    log_likelihood: float


def viterbi(graph: Graph, scores: Array) -> Path:
    scores = np.ascontiguousarray(scores, np.float32)
    states, ends = _viterbi(
        graph.columns, graph.offsets, graph.sources, graph.weights, graph.initial, graph.final, scores
    )
    if not ends.max() > -np.inf:
        raise NoPath
    return Path(states, float(ends.max()), ends)


def forward_backward(graph: Graph, scores: Array, beam: float = np.inf) -> Posteriors:
    """States more than `beam` below a frame's best are dropped, unless that leaves no way through."""
    scores = np.ascontiguousarray(scores, np.float32)
    arrays = graph.columns, graph.offsets, graph.sources, graph.weights, graph.initial, graph.final
    for width in dict.fromkeys((beam, np.inf)):
        occupancy, total = _forward_backward(*arrays, scores, float(width))
        if total > -np.inf:
            return Posteriors(occupancy, total)
    raise NoPath


@kernel
def _viterbi(
    columns: Array, offsets: Array, sources: Array, weights: Array, initial: Array, final: Array, scores: Array
) -> tuple[Array, Array]:
    chosen = np.empty((len(scores), len(columns)), np.uint16)  # which of each state's arcs was best
    before, now = initial + scores[0][columns], np.empty(len(columns))
    for t in range(1, len(scores)):
        row, choices = scores[t], chosen[t]
        for state in range(len(columns)):
            best, first = -np.inf, np.uint64(offsets[state])
            choice = first
            for arc in range(first, np.uint64(offsets[state + 1])):  # unsigned indices skip the test for negatives
                value = before[np.uint64(sources[arc])] + weights[arc]
                if value > best:
                    best, choice = value, np.uint64(arc)
            now[state], choices[state] = best + row[np.uint64(columns[state])], choice - first
        before, now = now, before
    ends = before + final
    states = np.full(len(scores), np.argmax(ends))
    if ends.max() > -np.inf:
        for t in range(len(scores) - 1, 0, -1):
            states[t - 1] = sources[offsets[states[t]] + chosen[t, states[t]]]
    return states, ends


@kernel
def _log_add(a: float, b: float) -> float:
    high, low = max(a, b), min(a, b)
    return high + math.log1p(math.exp(low - high)) if low > high - 25 else high


@kernel
def _forward_backward(
    columns: Array,
    offsets: Array,
    sources: Array,
    weights: Array,
    initial: Array,
    final: Array,
    scores: Array,
    beam: float,
) -> tuple[Array, float]:
    forward = np.empty((len(scores), len(columns)))
    forward[0] = initial + scores[0][columns]
    for t in range(1, len(scores)):
        before, now = forward[t - 1], forward[t]
        floor = before.max() - beam
        for state in range(len(columns)):
            total = -np.inf
            for arc in range(offsets[state], offsets[state + 1]):
                if before[sources[arc]] > floor:
                    total = _log_add(total, before[sources[arc]] + weights[arc])
            now[state] = total + scores[t, columns[state]]
    likelihood = -np.inf
    for state in range(len(columns)):
        likelihood = _log_add(likelihood, forward[-1, state] + final[state])
    occupancy = np.zeros(forward.shape, np.float32)
    after, now = final.copy(), np.empty(len(columns))
    for t in range(len(scores) - 1, -1, -1):
        now[:] = -np.inf
        for state in range(len(columns)):
            share = forward[t, state] + after[state] - likelihood
            if share > -25:  # what passes through a rarer state cannot matter to earlier frames either
                occupancy[t, state] = math.exp(share)
                onward = after[state] + scores[t, columns[state]]
                for arc in range(offsets[state], offsets[state + 1]):
                    now[sources[arc]] = _log_add(now[sources[arc]], onward + weights[arc])
        after, now = now, after
    return occupancy, likelihood
