"""Vowels classified from a pretrained encoder's frames together with the acoustic measurements."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import groupby

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from workbench.acoustics.front_ends import STEP
from workbench.acoustics.sound import Array
from workbench.encoders import frames
from workbench.formats.audio import AudioFile
from workbench.formats.model_file import State
from workbench.progress import Progress
from workbench.threads import map_all, map_readable
from workbench.vowels.measurements import Span, measure_vowels, measurement_names
from workbench.vowels.pairwise import held_out_parts, spread, standardised

_ACOUSTIC_SHARE = 0.25  # of the variance that the classifier sees
_STRENGTH = 20.0
_SHAPES = np.array([[1 / 3, 1 / 3, 1 / 3], [-0.5, 0, 0.5]])  # a vowel's mean, and its change, from its thirds
_CHANGE_WEIGHT = 0.5


def encode_vowels(front_end: str, audio: AudioFile, spans: Sequence[Span], progress: Progress) -> Array:
    def encode(group: tuple[int, list[Span]]) -> Array:
        number, (starts, ends) = group[0], np.transpose(group[1])[:, :, None]
        encoded = frames.piece(front_end, audio, number)
        places = (starts + (ends - starts) * (np.arange(12) + 0.5) / 12) / STEP - number * frames.PIECE
        sampled = encoded[places.astype(int).clip(0, len(encoded) - 1)].reshape(len(places), 3, 4, -1)
        return (_SHAPES @ sampled.mean(axis=2, dtype=np.float32)).reshape(len(places), -1).astype(np.float32)

    last = frames.piece_numbers(audio)[-1]
    groups = groupby(spans, key=lambda span: min(int((span[0] + span[1]) / 2 / STEP) // frames.PIECE, last))
    rows = map_all(encode, [(number, list(own)) for number, own in groups], progress.part(0, 0.4), "Encoding vowels")
    return np.hstack([measure_vowels(audio, spans, progress.part(0.4, 1)), np.vstack(rows)], dtype=np.float32)


@dataclass(frozen=True, eq=False)
class LinearClassifier:
    """Logistic regression, with its temperature set on held-out speakers so that its probabilities can be believed."""

    categories: list[str]
    centre: Array
    scale: Array
    weights: Array
    biases: Array

    @classmethod
    def train(
        cls,
        measurements: Array,
        labels: Sequence[str],
        groups: Sequence[str],
        progress: Progress,
        strength: float = _STRENGTH,
    ) -> "LinearClassifier":
        """The lower the `strength`, the less closely it follows the labels."""
        from sklearn.linear_model import LogisticRegression

        categories, classes = np.unique(labels, return_inverse=True)
        centre, scale = spread(measurements)
        acoustic = len(measurement_names())
        encoded = (len(scale) - acoustic) // 2
        shares = [
            _ACOUSTIC_SHARE / acoustic,
            (1 - _ACOUSTIC_SHARE) / encoded,
            _CHANGE_WEIGHT * (1 - _ACOUSTIC_SHARE) / encoded,
        ]
        emphasis = np.sqrt(np.repeat(shares, [acoustic, encoded, encoded]))
        inputs = (standardised(measurements, centre, scale) * emphasis).astype(np.float32)

        def fit(chosen: Array) -> tuple[Array, Array]:
            """A category that is not among the `chosen` tokens is left very unlikely."""
            weights, biases = np.zeros((inputs.shape[1], len(categories))), np.full(len(categories), -8.0)
            if len(present := np.unique(classes[chosen])) > 1:
                fitted = LogisticRegression(C=strength, max_iter=500, tol=1e-3).fit(inputs[chosen], classes[chosen])
                signs = np.array([[-0.5], [0.5]]) if len(present) == 2 else np.ones((1, 1))  # two classes share one row
                weights[:, present], biases[present] = (signs * fitted.coef_).T, signs[:, 0] * fitted.intercept_
            return weights, biases

        parts = held_out_parts(np.asarray(groups), classes)
        *held, (weights, biases) = map_readable(fit, [parts != n for n in range(parts.max() + 2)], progress, "Training")
        logits = np.empty((len(classes), len(categories)))
        for number, (own_weights, own_biases) in enumerate(held):
            logits[parts == number] = inputs[parts == number] @ own_weights + own_biases
        sharpness = minimize_scalar(
            lambda s: -log_softmax(s * logits, axis=1)[np.arange(len(classes)), classes].mean(), bounds=(0.2, 2)
        ).x
        arrays = centre, scale, sharpness * emphasis[:, None] * weights, sharpness * biases
        return cls(categories.tolist(), *(array.astype(np.float32) for array in arrays))

    def probabilities(self, measurements: Array) -> Array:
        return softmax(
            standardised(measurements, self.centre, self.scale) @ self.weights + self.biases.astype(float), axis=1
        )

    def state(self) -> State:
        return asdict(self)

    @classmethod
    def from_state(cls, state: State) -> "LinearClassifier":
        return cls(**state)
