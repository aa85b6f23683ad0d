from itertools import pairwise

import numpy as np
import pytest
from hmmlearn.hmm import GaussianHMM

from workbench import Progress
from workbench.learning.decoder import forward_backward, viterbi
from workbench.learning.gaussians import GaussianHmms
from workbench.learning.graph import Network
from workbench.learning.hmm_training import Sentence, embedded_cycle, segment_statistics, sequence_graph, train_apart

RANDOM = np.random.default_rng(0)
TRUE = GaussianHmms(
    np.array([0, 3, 6]), RANDOM.normal(0, 3, (6, 4)), RANDOM.uniform(0.5, 2, (6, 4)), RANDOM.uniform(0.5, 0.8, 6)
)


def sentence(sequence):
    states = [3 * model + n for model in sequence for n in range(3)]
    lengths = RANDOM.geometric(1 - TRUE.stay[states])
    path = np.repeat(states, lengths)
    features = RANDOM.normal(TRUE.means[path], np.sqrt(TRUE.variances[path])).astype(np.float32)
    return Sentence(features, np.array(sequence), np.append(0, lengths.cumsum()[2::3]))


def test_likelihoods_posteriors_and_paths_match_hmmlearn():
    peer = GaussianHMM(6, "diag")
    peer.startprob_, peer.means_, peer.covars_ = np.eye(6)[0], TRUE.means, TRUE.variances
    peer.transmat_ = np.diag(TRUE.stay) + np.roll(np.diag(1 - TRUE.stay), 1, axis=1)
    graph = Network([0, 1], [(0, 1, 0.0), (1, 0, 0.0)], {0: 0.0}, {1: 0.0}).expanded(TRUE.chain)
    graph.final[:] = 0  # hmmlearn may end anywhere
    features = sentence([0, 1, 0, 1]).features
    likelihood, posteriors = peer.score_samples(features)
    ours = forward_backward(graph, TRUE.scores(features))
    assert (ours.log_likelihood, ours.occupancy) == (
        pytest.approx(likelihood, rel=1e-5),
        pytest.approx(posteriors, abs=1e-3),
    )
    assert viterbi(graph, TRUE.scores(features)).states.tolist() == peer.predict(features).tolist()


def test_the_shortcuts_in_training_give_the_general_graphs_likelihoods():
    features = [sentence([1]).features for _ in range(5)]
    general = sum(
        forward_backward(Network.sequence([1]).expanded(TRUE.chain), TRUE.scores(own)).log_likelihood
        for own in features
    )
    assert segment_statistics(TRUE, 1, np.vstack(features), np.array(list(map(len, features))))[1] == pytest.approx(
        general, rel=1e-5
    )
    assert sum(
        forward_backward(sequence_graph(TRUE, np.array([1])), TRUE.scores(own))[1] for own in features
    ) == pytest.approx(general)


def test_training_finds_the_true_models_even_from_sloppy_boundaries():
    sentences = [sentence([0, 1, 0]) for _ in range(200)]
    sloppy = [each._replace(edges=each.edges + np.array([0, 1, 1, 0])) for each in sentences]
    models, likelihoods = train_apart(sloppy, 2, Progress()), []
    for _ in range(5):
        models, likelihood = embedded_cycle(models, sloppy, Progress())
        likelihoods.append(likelihood)
    assert all(later >= earlier - 0.1 for earlier, later in pairwise(likelihoods))
    assert (models.means, models.stay) == (pytest.approx(TRUE.means, abs=0.25), pytest.approx(TRUE.stay, abs=0.06))
