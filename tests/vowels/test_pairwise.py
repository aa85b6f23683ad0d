import numpy as np
import pytest
from scipy.stats import multivariate_normal

from tests.helpers import DEMO
from workbench import Progress
from workbench.formats.audio import AudioFile
from workbench.vowels.explanation import explain
from workbench.vowels.feature_search import _extension_losses
from workbench.vowels.measurements import measure_vowels, measurement_names
from workbench.vowels.pairwise import PairwiseClassifier, vote

NAMES = measurement_names()


def contests(ab, ac, bc):
    return np.array([[[0, ab, ac], [1 - ab, 0, bc], [1 - ac, 1 - bc, 0]]])


def test_the_vote_follows_a_worked_example():
    # A wins two contests, so gets (0.6 + 0.9) / 2 = 0.75; B gets 0.4 and C 0.1, their shares against A; all over 1.25.
    assert vote(contests(0.6, 0.9, 0.99))[0] == pytest.approx([0.6, 0.32, 0.08])


def test_a_tie_in_votes_goes_to_the_higher_mean():
    # One vote each. B's mean is (0.4 + 0.9) / 2 = 0.65; against it A has 0.6 and C 0.1.
    assert vote(contests(0.6, 0.3, 0.9))[0] == pytest.approx(np.array([0.6, 0.65, 0.1]) / 1.35)


def trained(counts):
    """Feature 3 parts a from b, and feature 7 parts c from both. The rest are noise, constant or missing."""
    labels = np.repeat(list("abc"), counts)
    tokens = np.random.default_rng(0).normal(size=(len(labels), len(NAMES)))
    tokens[labels == "b", 3] += 5
    tokens[labels == "c", 7] += 5
    tokens[:, 0], tokens[:, 1], tokens[::3, 2] = 1, np.nan, np.nan
    return (
        PairwiseClassifier.train(tokens, labels, [str(n % 5) for n in range(len(labels))], Progress()),
        tokens,
        labels,
    )


def test_each_pair_finds_the_feature_that_parts_it():
    classifier, tokens, labels = trained([60, 60, 60])
    assert len(classifier.pairs) == 3
    assert (classifier.pair("a", "b").features[0], classifier.pair("c", "a").features[0]) == (3, 7)
    assert np.mean(np.array(classifier.categories)[classifier.probabilities(tokens).argmax(axis=1)] == labels) > 0.97


def test_a_rare_class_is_neither_singular_nor_overconfident():
    classifier, tokens, _ = trained([60, 60, 2])
    probabilities = classifier.probabilities(tokens)
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert probabilities[-2:, 2].max() < 0.9


def test_the_searchs_shortcut_gives_the_full_covariance_likelihood_ratio():
    random = np.random.default_rng(1)
    spreads = np.array([[np.cov(random.normal(size=(5, 12))) for _ in range(2)]], np.float32)
    away, chosen = random.normal(size=(2, 4, 5)).astype(np.float32), np.array([3, 0, 4])
    ratios = _extension_losses(chosen, away, spreads, np.zeros(4, int), np.ones(4), 0.0)[1]
    first, second = (
        multivariate_normal(cov=spreads[0, n][chosen][:, chosen]).logpdf(away[n][:, chosen]) for n in (0, 1)
    )
    assert ratios == pytest.approx(first - second, abs=1e-3)


def test_an_explanation_names_the_features_and_places_the_token():
    classifier, tokens, _ = trained([60, 60, 60])
    found = explain(classifier, tokens[70], "b", "a")
    assert found.probability > 0.9
    assert (found.features[1].name, found.features[1].value) == (NAMES[3], pytest.approx(tokens[70, 3]))
    assert found.features[1].means == pytest.approx([5, 0], abs=0.4)


def test_a_vowels_measurements_do_not_depend_on_the_other_segments():
    audio = AudioFile(DEMO / "rms/sentence-1.flac")
    together = measure_vowels(audio, [(0.3, 0.4), (0.9, 1.0)], Progress())
    assert together.shape[1] == len(set(NAMES)) >= 100
    assert np.array_equal(together[1], measure_vowels(audio, [(0.9, 1.0)], Progress())[0], equal_nan=True)
