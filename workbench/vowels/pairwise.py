"""Phillips's classifier: a two-class Gaussian classifier for every pair of categories, and a vote among them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import combinations

import numpy as np
from scipy.special import expit

from workbench.acoustics.sound import Array
from workbench.formats.model_file import State
from workbench.progress import Progress
from workbench.threads import map_readable
from workbench.vowels.feature_search import BORROWED, covariances, search

_LIMIT = 4.0  # standard deviations; a measurement beyond this is a tracking error, and must not decide alone


@dataclass(frozen=True, eq=False)
class Pair:
    """Two categories' Gaussians over the features chosen for telling them apart."""

    categories: list[int]
    features: Array
    means: Array  # (2, features)
    covariances: Array  # (2, features, features)
    sharpness: float  # scales the log likelihood ratio to what held-out tokens bore out
    prior: float  # log odds of the first category

    def log_odds(self, standard: Array) -> Array:
        """Of the first category against the second."""
        away = standard[:, self.features] - self.means[:, None]
        distances = np.sum(away @ np.linalg.inv(self.covariances) * away, axis=2)
        first, second = -(distances + np.linalg.slogdet(self.covariances)[1][:, None]) / 2
        return self.sharpness * (first - second) + self.prior


def vote(pairwise: Array) -> Array:
    """Phillips's rule, from `pairwise[token, a, b]`, the probability of a in its contest with b.

    The category that wins most contests gets the mean of its probabilities in them, and every other category its
    probability against that winner; then they are scaled to sum to one. The higher mean breaks a tie.
    """
    tokens, count = np.arange(len(pairwise)), pairwise.shape[1]
    contests = np.where(np.eye(count, dtype=bool), 0.0, pairwise)
    means = contests.sum(axis=2) / (count - 1)
    winners = np.argmax((contests > 0.5).sum(axis=2) + means / 2, axis=1)
    probabilities = contests[tokens, :, winners]
    probabilities[tokens, winners] = means[tokens, winners]
    return probabilities / probabilities.sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class PairwiseClassifier:
    categories: list[str]
    centre: Array
    scale: Array
    pairs: list[Pair]

    @classmethod
    def train(
        cls, measurements: Array, labels: Sequence[str], groups: Sequence[str], progress: Progress
    ) -> "PairwiseClassifier":
        """Tokens of one of `groups`, such as a speaker's, are held out together while features are chosen."""
        categories, classes = np.unique(labels, return_inverse=True)
        centre, scale = spread(measurements)
        standard = standardised(measurements, centre, scale)
        by_class = [standard[classes == number] for number in range(len(categories))]
        parts = held_out_parts(np.asarray(groups), classes)
        residues = np.vstack([tokens - tokens.mean(axis=0) for tokens in by_class])
        # Every pair borrows from the scatter of all categories, which keeps rare ones from being singular.
        pooled = (residues.T @ residues + BORROWED * np.eye(len(scale))) / (len(residues) + BORROWED)

        def fit(pair: tuple[int, int]) -> Pair:
            tokens = [by_class[number] for number in pair]
            features, sharpness = search(tokens, [parts[classes == number] for number in pair], pooled)
            chosen = [own[:, features] for own in tokens]
            means = np.array([own.mean(axis=0) for own in chosen])
            prior = float(np.log(len(tokens[0]) / len(tokens[1])))
            return Pair(
                list(pair), features, means, covariances(chosen, pooled[features][:, features]), sharpness, prior
            )

        pairs = map_readable(
            fit, combinations(range(len(categories)), 2), progress, "Choosing features for each pair of vowels"
        )
        return cls(categories.tolist(), centre, scale, pairs)

    def standardised(self, measurements: Array) -> Array:
        return standardised(measurements, self.centre, self.scale)

    def probabilities(self, measurements: Array) -> Array:
        """(tokens, categories)"""
        standard = self.standardised(measurements)
        pairwise = np.zeros((len(standard), len(self.categories), len(self.categories)))
        for pair in self.pairs:
            (a, b), odds = pair.categories, pair.log_odds(standard).clip(-30, 30)
            pairwise[:, a, b], pairwise[:, b, a] = expit(odds), expit(-odds)
        return vote(pairwise)

    def pair(self, a: str, b: str) -> Pair:
        wanted = sorted(map(self.categories.index, (a, b)))
        return next(pair for pair in self.pairs if pair.categories == wanted)

    def state(self) -> State:
        return asdict(self)

    @classmethod
    def from_state(cls, state: State) -> "PairwiseClassifier":
        return replace(cls(**state), pairs=[Pair(**pair) for pair in state["pairs"]])


def spread(measurements: Array) -> tuple[Array, Array]:
    """Each measurement's mean and standard deviation, where it is known."""
    known = np.ma.masked_invalid(measurements)
    return known.mean(axis=0).filled(0), known.std(axis=0).filled(0) + 1e-4


def standardised(measurements: Array, centre: Array, scale: Array) -> Array:
    return np.nan_to_num((measurements - centre) / scale).clip(-_LIMIT, _LIMIT)


def held_out_parts(groups: Array, classes: Array, count: int = 4) -> Array:
    """A part for each token: by group if there are enough groups, else dealt out within each category."""
    numbers = np.unique(groups, return_inverse=True)[1]
    return (numbers if numbers.max() + 1 >= count else np.argsort(np.argsort(classes, kind="stable"))) % count
