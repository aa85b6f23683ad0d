"""Choosing the text of an interval whose edges are known."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.acoustics.sound import Array
from workbench.acoustics.voice_frames import PITCH
from workbench.annotation.label import Span
from workbench.learning.linear import Linear, fit_classifier
from workbench.teaching.inputs import Hearer

_POINTS = 12
_LEAST = 0.03  # A point, or a very short interval, is heard over so many seconds.
# Each is an emphasis on the sound, on the pitch, on voice quality and length, and on the context's own text.
_BLENDS = ((8, 4, 4, 4), (8, 0, 1, 4), (1, 8, 2, 1), (1, 2, 8, 1))
_FOLDS = 4


def describe(hearer: Hearer, span: Span) -> list[Array]:
    """An interval's sound, pitch, and voice quality with length."""
    half, middle = max(span[1] - span[0], _LEAST) / 2, sum(span) / 2
    times = middle + half * (2 * (np.arange(_POINTS) + 0.5) / _POINTS - 1)
    encoded, voice = (hearer.at(kind, times).reshape(3, _POINTS // 3, -1) for kind in ("encoded", "voice"))
    contour = voice[:, :, PITCH].reshape(-1, 2).mean(axis=1)
    sides = hearer.at("voice", np.array([span[0] - 0.05, span[1] + 0.05]))[:, PITCH]
    shape = np.append(contour, sides) - np.median(contour)
    pitch = np.concatenate(
        [contour.clip(-12, 12), shape.clip(-8, 8), np.diff(contour).clip(-4, 4), voice[:, :, -1].mean(axis=1)]
    )
    quality = np.append(voice[:, :, PITCH + 1 : -1].mean(axis=1), np.log([2 * half] * 4))
    return [encoded.mean(axis=1).ravel(), pitch, quality]


@dataclass(frozen=True, eq=False)
class Namer:
    texts: list[str]  # A blank one means that the interval gets no label.
    contexts: list[str]
    classifier: Linear

    @classmethod
    def train(cls, described: Sequence[list[Array]], contexts: Sequence[str], answers: Sequence[str]) -> "Namer":
        """Of several blends of its inputs, it keeps the one that best foretells examples that were held out."""
        texts, classes = np.unique(answers, return_inverse=True)
        known = sorted(set(contexts))
        rows = np.array([_row(each, context, known) for each, context in zip(described, contexts, strict=True)])
        sizes = [*map(len, described[0]), len(known)]

        def fit(blend: Sequence[int], chosen: Array) -> Linear:
            emphasis = np.repeat(np.divide(blend, np.sqrt(sizes)), sizes)
            return fit_classifier(rows[chosen], classes[chosen], len(texts), emphasis)

        def surprise(blend: Sequence[int]) -> float:
            parts = np.argsort(np.argsort(classes, kind="stable")) % _FOLDS
            held = (fit(blend, parts != n).log_probabilities(rows[parts == n]) for n in np.unique(parts))
            return -sum(logs[np.arange(len(logs)), classes[parts == n]].clip(-5).sum() for n, logs in enumerate(held))

        blend = min(_BLENDS, key=surprise) if len(texts) > 1 else _BLENDS[0]
        return cls(texts.tolist(), known, fit(blend, np.ones(len(rows), bool)))

    def name(self, hearer: Hearer, span: Span, context: str) -> tuple[str, float]:
        """The likeliest text, and its probability."""
        if len(self.texts) == 1:
            return self.texts[0], 1.0
        logs = self.classifier.log_probabilities(_row(describe(hearer, span), context, self.contexts)[None])[0]
        return self.texts[logs.argmax()], round(float(np.exp(logs.max())), 3)


def _row(described: list[Array], context: str, known: list[str]) -> Array:
    return np.concatenate([*described, [context == each for each in known]], dtype=np.float32)
