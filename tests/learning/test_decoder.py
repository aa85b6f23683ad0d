from itertools import product

import numpy as np
import pytest
from scipy.special import logsumexp

from workbench import Cancelled, Progress
from workbench.learning.decoder import NoPath, forward_backward, viterbi
from workbench.learning.graph import Chain, Network
from workbench.learning.perceptron import Perceptron
from workbench.learning.schedule import Schedule
from workbench.learning.sigmoid_network import SigmoidNetwork


@pytest.mark.parametrize("seed", range(5))
def test_both_passes_match_the_enumeration_of_every_path(seed):
    random = np.random.default_rng(seed)
    scores, bigram = random.normal(size=(6, 3)), random.normal(size=(3, 3))
    graph = Network.loop(3).weighted(bigram, 0.5).expanded(Chain.lasting)
    paths = np.array(list(product(range(3), repeat=6)))
    before, after = paths[:, :-1], paths[:, 1:]
    totals = scores[np.arange(6), paths].sum(axis=1) + ((bigram[before, after] - 0.5) * (before != after)).sum(axis=1)
    assert viterbi(graph, scores).states.tolist() == paths[totals.argmax()].tolist()
    posteriors = forward_backward(graph, scores)
    assert posteriors.log_likelihood == pytest.approx(logsumexp(totals), abs=1e-5)
    wanted = np.tensordot(np.exp(totals - logsumexp(totals)), np.eye(3)[paths], 1)
    assert posteriors.occupancy == pytest.approx(wanted, abs=1e-5)


def test_a_sequence_is_forced_and_too_few_frames_have_no_path():
    graph = Network.sequence([1, 0]).expanded(lambda label: Chain.lasting(label, 2))
    assert graph.runs(viterbi(graph, np.tile([0, -1], (5, 1))).states) == [(0, 0, 2), (1, 2, 5)]
    with pytest.raises(NoPath):
        viterbi(graph, np.zeros((3, 2)))


def exclusive_or():
    inputs = np.random.default_rng(0).normal(size=(6000, 2)).astype(np.float32)
    return inputs * 50 + 7, (inputs[:, 0] * inputs[:, 1] > 0).astype(int)


def test_huckvales_network_has_his_shape_and_learns_what_no_line_can():
    inputs, classes = exclusive_or()
    network = SigmoidNetwork.train(inputs, classes, 4, Progress())
    assert (network.hidden.shape, network.output.shape) == ((2 + 1, 8), (8 + 1, 4))
    outputs = network.outputs(inputs)
    assert np.mean(outputs.argmax(axis=1) == classes) > 0.9
    assert outputs[:, 3].mean() == pytest.approx(0.1, abs=0.02)  # a class that never occurs rests at the low target


def test_the_perceptron_ignores_unknown_answers_and_can_be_cancelled():
    inputs, classes = exclusive_or()
    answers, progress = np.stack([classes, np.where(inputs[:, 0] > 7, 1 - classes, -1)], axis=1), Progress()
    first, second = Perceptron.train(inputs, answers, [2, 2], Schedule(input_dropout=0), progress).log_probabilities(
        inputs
    )
    assert np.mean(first.argmax(axis=1) == classes) > 0.9
    assert np.mean((second.argmax(axis=1) == answers[:, 1])[answers[:, 1] >= 0]) > 0.9
    progress.cancel()
    with pytest.raises(Cancelled):
        Perceptron.train(inputs, answers, [2, 2], Schedule(), progress)
