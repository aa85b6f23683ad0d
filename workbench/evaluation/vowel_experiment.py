"""Training vowel classifiers on each fold, and ranking their answers against the labels."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from workbench.acoustics.sound import Array
from workbench.datasets.splits import Split
from workbench.evaluation.scores import Confusion, confidence_interval, percent
from workbench.evaluation.tier_scores import resampling_groups
from workbench.progress import Progress
from workbench.vowels.network import Ranking, ranking
from workbench.vowels.recipes import Classifier, train_classifier
from workbench.vowels.tokens import Token, by_utterance


@dataclass(frozen=True, eq=False)
class VowelScore:
    confusion: Confusion
    top: list[float]  # per cent of tokens whose label is among the first one, two and three
    interval: tuple[float, float]
    calibration_error: float


@dataclass(frozen=True, eq=False)
class Decision:
    """What one classifier made of one vowel, with all that is needed to explain it."""

    classifier: Classifier
    measurements: Array
    probabilities: Array

    @property
    def ranking(self) -> Ranking:
        return ranking(self.classifier.categories, self.probabilities)

    @property
    def best(self) -> str:
        return self.classifier.categories[int(self.probabilities.argmax())]

    def rank_of(self, label: str) -> float:
        """From 1; a tie counts against the label."""
        if label not in self.classifier.categories:
            return np.inf
        return float((self.probabilities >= self.probabilities[self.classifier.categories.index(label)]).sum())


@dataclass(frozen=True, eq=False)
class VowelOutcome:
    recipe: str
    decisions: dict[Token, Decision]
    labels: dict[Token, str]  # of the tokens that are scored
    score: VowelScore
    against_dictionary: VowelScore  # on the tokens whose label differs from the dictionary's vowel
    heard_dictionary: float  # per cent of those in which it heard the dictionary's vowel


def decide(
    recipe: str, split: Split, labels: Mapping[Token, str], measured: Mapping[Token, Array], progress: Progress
) -> dict[Token, Decision]:
    """Classify each measured token with a model trained on `labels` from the other side of its fold."""
    decisions: dict[Token, Decision] = {}
    tokens_of = by_utterance(measured)
    for number, fold in enumerate(split.folds):
        part = progress.share(number, len(split.folds)).titled(f"{recipe}, fold {number + 1} of {len(split.folds)}")
        training = {token: labels[token] for u in fold.train for token in tokens_of.get(u, ()) if token in labels}
        classifier = train_classifier(recipe, training, measured, part)
        if tested := [token for utterance in fold.test for token in tokens_of.get(utterance, ())]:
            rows = classifier.probabilities(np.array([measured[token] for token in tested]))
            decisions |= {t: Decision(classifier, measured[t], row) for t, row in zip(tested, rows, strict=True)}
    return decisions


def score_vowels(decisions: Mapping[Token, Decision], labels: Mapping[Token, str]) -> VowelScore:
    tokens = [token for token in labels if token in decisions]
    ranks = np.array([decisions[token].rank_of(labels[token]) for token in tokens])
    groups = resampling_groups([token.utterance for token in tokens])
    return VowelScore(
        Confusion.of((labels[token], decisions[token].best) for token in tokens),
        [percent((ranks <= k).sum(), len(ranks)) for k in (1, 2, 3)],
        confidence_interval((group, rank == 1, 1) for group, rank in zip(groups, ranks, strict=True)),
        calibration_error(np.array([decisions[token].probabilities.max() for token in tokens]), ranks == 1),
    )


def calibration_error(confidences: Array, right: Array) -> float:
    """The expected gap between the first choice's probability and how often it is right, over ten equal bins."""
    if not len(right):
        return np.nan
    return float(np.abs(np.bincount((confidences * 10).astype(int).clip(0, 9), confidences - right)).sum() / len(right))
