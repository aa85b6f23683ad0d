"""Training three-state HMMs as HTK does: initialisation, re-estimation of each alone, and embedded re-estimation."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workbench.acoustics.sound import Array
from workbench.learning.decoder import NoPath, forward_backward, viterbi
from workbench.learning.gaussians import GaussianHmms, Statistics
from workbench.learning.graph import Graph
from workbench.progress import Progress

STATES = 3
_VITERBI_ROUNDS, _BAUM_WELCH_ROUNDS = 3, 4
_KEPT = 1.0  # frames' worth of a state's old Gaussian, so that a rare model cannot collapse
_BEAM = 400.0


class Sentence(NamedTuple):
    features: Array
    models: Array  # in order
    edges: Array  # the frames at which they begin, and the last one ends


def train_apart(sentences: Sequence[Sentence], count: int, progress: Progress) -> GaussianHmms:
    """Each model on its own segments: divided equally, then by Viterbi, then by Baum-Welch."""
    features = np.vstack([sentence.features for sentence in sentences])
    owners = np.concatenate([sentence.models for sentence in sentences])
    lengths = np.concatenate([np.diff(sentence.edges) for sentence in sentences])
    # A segment shorter than its model lends it the frames that it has.
    spans = np.maximum(lengths, STATES * (lengths > 0))
    segment = np.repeat(np.arange(len(spans)), spans)
    share = (np.arange(len(segment)) - (np.cumsum(spans) - spans)[segment] + 0.5) / spans[segment]
    features = features[(np.cumsum(lengths) - lengths)[segment] + (share * lengths[segment]).astype(int)]
    states = STATES * owners[segment] + (share * STATES).astype(int)
    models = GaussianHmms.estimate([STATES] * count, Statistics.of_path(features, states, STATES * count), weight=_KEPT)
    groups = [(features[owners[segment] == n], spans[(owners == n) & (spans > 0)]) for n in range(count)]
    for done in range(_VITERBI_ROUNDS + _BAUM_WELCH_ROUNDS):
        progress.check()
        seen = (
            segment_statistics(models, n, *own, by_viterbi=done < _VITERBI_ROUNDS)[0]
            for n, own in enumerate(groups)
            if len(own[1])
        )
        models = GaussianHmms.estimate([STATES] * count, Statistics.total(seen), models, _KEPT)
    return models


def segment_statistics(
    models: GaussianHmms, model: int, features: Array, lengths: Array, by_viterbi: bool = False
) -> tuple[Statistics, float]:
    """What one model's states see of its segments, laid end to end in `features`, and their log likelihood.

    All are decoded in one pass: between segments comes a frame that only a fourth, separating state can take.
    """
    states = np.arange(models.firsts[model], models.firsts[model + 1])
    stay, leave = np.log(models.stay[states]), np.log1p(-models.stay[states])
    weights = np.array([0.0, stay[0], leave[0], stay[1], leave[1], stay[2], leave[2]])
    only = np.where(np.eye(4), 0.0, -np.inf)
    graph = Graph(
        np.arange(4),
        np.zeros(4, int),
        np.array([0, 2, 4, 6, 7]),
        np.array([3, 0, 0, 1, 1, 2, 2]),
        weights,
        only[0],
        only[3],
    )
    rows = np.arange(len(features)) + np.repeat(np.arange(len(lengths)), lengths)
    scores = np.tile(only[3].astype(np.float32), (len(features) + len(lengths), 1))
    scores[rows, :3], scores[rows, 3] = models.scores(features, states), -np.inf
    if by_viterbi:
        path = viterbi(graph, scores)
        occupancy, likelihood = np.eye(4, dtype=np.float32)[path.states], path.score
    else:
        occupancy, likelihood = forward_backward(graph, scores)
    return Statistics.of(
        features, occupancy[rows, :3], states, np.full(STATES, len(lengths)), len(models.stay)
    ), likelihood


def sequence_graph(models: GaussianHmms, sequence: Array) -> Graph:
    """Models end to end. `Network.sequence` gives the same, but this is built thousands of times in training."""
    states = (STATES * sequence[:, None] + np.arange(STATES)).ravel()
    count, stay, leave = len(states), np.log(models.stay[states]), np.log1p(-models.stay[states])
    places = np.arange(count)
    weights = np.stack([stay, leave], axis=1).ravel()[:-1]
    initial, final = np.where(places == 0, 0.0, -np.inf), np.where(places == count - 1, leave, -np.inf)
    offsets = np.maximum(2 * np.arange(count + 1) - 1, 0)
    return Graph(states, places // STATES, offsets, np.repeat(places, 2)[:-1], weights, initial, final)


def embedded_cycle(
    models: GaussianHmms, sentences: Sequence[Sentence], progress: Progress
) -> tuple[GaussianHmms, float]:
    """Re-estimate from the order of the models alone. Also returns the log likelihood before the change."""
    seen, total = [], 0.0
    for features, sequence, _ in sentences:
        progress.check()
        graph = sequence_graph(models, sequence)
        try:
            occupancy, likelihood = forward_backward(graph, models.scores(features), _BEAM)
        except NoPath:  # more states than frames
            continue
        seen.append(Statistics.of(features, occupancy, graph.columns, np.ones(len(graph.columns)), len(models.stay)))
        total += likelihood
    return (
        GaussianHmms.estimate(np.diff(models.firsts), Statistics.total(seen), models, _KEPT) if seen else models
    ), total
