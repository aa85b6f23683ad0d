"""Where a token falls between the two Gaussians of one pairwise contest."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from workbench.acoustics.sound import Array
from workbench.vowels.measurements import measurement_names
from workbench.vowels.pairwise import PairwiseClassifier


@dataclass(frozen=True, eq=False)
class FeatureFit:
    name: str
    value: float
    means: Array  # of the vowel and of its rival
    deviations: Array


@dataclass(frozen=True)
class Explanation:
    probability: float  # of the vowel, against this rival alone
    features: list[FeatureFit]  # first all together, along the line that best parts the two; then each in turn


def explain(classifier: PairwiseClassifier, measurements: Array, vowel: str, rival: str) -> Explanation:
    pair, standard = classifier.pair(vowel, rival), classifier.standardised(measurements[None])
    order = slice(None, None, 1 if classifier.categories[pair.categories[0]] == vowel else -1)
    means, covariances, token = pair.means[order], pair.covariances[order], standard[0, pair.features]
    line = np.linalg.solve(covariances.mean(axis=0), means[1] - means[0])
    features = [FeatureFit("all of them together", token @ line, means @ line, np.sqrt(covariances @ line @ line))]
    names = measurement_names()
    for place, feature in enumerate(pair.features):
        centre, scale = classifier.centre[feature], classifier.scale[feature]
        deviations = np.sqrt(covariances[:, place, place]) * scale
        features.append(
            FeatureFit(names[feature], centre + token[place] * scale, centre + means[:, place] * scale, deviations)
        )
    return Explanation(float(expit(pair.log_odds(standard)[0] * order.step)), features)
