"""The ways to train a vowel classifier, and the trained model."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol, Self

import numpy as np

from workbench.acoustics.sound import Array
from workbench.alignment.phone_model import PhoneModel
from workbench.datasets.splits import FEWEST
from workbench.datasets.utterances import Utterance
from workbench.encoders.frames import sampled
from workbench.encoders.registry import ENCODERS
from workbench.errors import WorkbenchError
from workbench.formats.audio import AudioFile
from workbench.formats.model_file import State
from workbench.progress import Progress
from workbench.threads import map_readable
from workbench.vowels.encoded import LinearClassifier, encode_vowels
from workbench.vowels.measurements import Span, is_silent, measure_vowels
from workbench.vowels.network import Arc, ranking, segment_network
from workbench.vowels.pairwise import PairwiseClassifier
from workbench.vowels.tokens import Token, by_utterance, learnable

_MOST_TOKENS, _AT_ONCE = 20_000, 5000  # to train on, and to classify at a time


class Classifier(Protocol):
    @property
    def categories(self) -> list[str]: ...
    @classmethod
    def train(cls, measurements: Array, labels: Sequence[str], groups: Sequence[str], progress: Progress) -> Self: ...
    def probabilities(self, measurements: Array) -> Array: ...
    def state(self) -> State: ...
    @classmethod
    def from_state(cls, state: State) -> Self: ...


def _classifier_type(recipe: str) -> type[Classifier]:
    return PairwiseClassifier if recipe == "pairwise" else LinearClassifier


def measure(recipe: str, audio: AudioFile, spans: Sequence[Span], progress: Progress) -> Array:
    """What a recipe's classifier sees of each span."""
    return (
        measure_vowels(audio, spans, progress)
        if recipe == "pairwise"
        else encode_vowels(recipe, audio, spans, progress)
    )


def training_sample(labels: Mapping[Token, str]) -> dict[Token, str]:
    """All of them, or from a large corpus, those of a random choice of half-minutes."""

    def half_minute(token: Token) -> tuple[Utterance, float]:
        return token.utterance, token.segment.start // 30

    sizes = Counter(map(half_minute, labels))
    chosen = set(sampled(list(sizes), list(sizes.values()), _MOST_TOKENS))
    return {token: labels[token] for token in labels if half_minute(token) in chosen}


def fetch_weights(recipe: str, progress: Progress) -> None:
    """Get the recipe's encoder, if it has one, where the user can see that and cancel."""
    if recipe in ENCODERS:
        ENCODERS[recipe].fetch(progress.part(0, 0.02))


def measure_utterance(recipe: str, tokens: Sequence[Token], progress: Progress) -> dict[Token, Array]:
    """Measure the tokens of one utterance, leaving out any that are digital silence."""
    if not tokens:
        return {}
    rows = measure(recipe, tokens[0].utterance.audio, [token.span for token in tokens], progress)
    return {token: row for token, row in zip(tokens, rows, strict=True) if not is_silent(row)}


def measure_tokens(recipe: str, tokens: Sequence[Token], progress: Progress) -> dict[Token, Array]:
    fetch_weights(recipe, progress)
    one = partial(measure_utterance, recipe, progress=progress.silent())
    found = map_readable(one, by_utterance(tokens).values(), progress, "Measuring vowels")
    return {token: row for rows in found for token, row in rows.items()}


def train_classifier(
    recipe: str, labels: Mapping[Token, str], measured: Mapping[Token, Array], progress: Progress
) -> Classifier:
    tokens = learnable(training_sample({t: label for t, label in labels.items() if t in measured}), progress)
    if len({labels[token] for token in tokens}) < 2:
        raise WorkbenchError(f"Too few vowels to train on: two categories need at least {FEWEST} examples each.")
    measurements, speakers = np.array([measured[token] for token in tokens]), [t.utterance.speaker for t in tokens]
    return _classifier_type(recipe).train(measurements, [labels[token] for token in tokens], speakers, progress)


@dataclass(frozen=True, eq=False)
class VowelModel:
    recipe: str
    classifier: Classifier
    finder: PhoneModel | None  # None if it was trained where only vowels are labelled
    training_audio: list[str] | None = None  # This holds the identity of each recording, if that is on record.

    def probabilities(self, audio: AudioFile, spans: Sequence[Span], progress: Progress) -> Array:
        """(spans, categories) probabilities; NaN for a span of digital silence, which is no vowel."""
        if not spans:
            return np.zeros((0, len(self.classifier.categories)))
        firsts = range(0, len(spans), _AT_ONCE)
        parts = ((spans[first : first + _AT_ONCE], progress.share(n, len(firsts))) for n, first in enumerate(firsts))
        return np.vstack([self._probabilities(measure(self.recipe, audio, *part)) for part in parts])

    def _probabilities(self, rows: Array) -> Array:
        return np.where(is_silent(rows)[:, None], np.nan, self.classifier.probabilities(rows))

    def network(self, audio: AudioFile, progress: Progress) -> list[Arc]:
        """The decoder's segments, with the classifier's list on each vowel."""
        arcs = segment_network(self.finder, audio, progress.part(0, 0.4)) if self.finder else []
        rows = iter(self.probabilities(audio, [arc[:2] for arc in arcs if arc.is_vowel], progress.part(0.4, 1)))
        categories = self.classifier.categories

        def classified(arc: Arc, row: Array) -> Arc:
            if np.isnan(row).any():
                return arc._replace(labels=[("", 1.0)], is_vowel=False)
            return arc._replace(labels=ranking(categories, row))

        return [classified(arc, next(rows)) if arc.is_vowel else arc for arc in arcs]

    def state(self) -> State:
        return {
            "recipe": self.recipe,
            "classifier": self.classifier.state(),
            "finder": self.finder and self.finder.state(),
            "training_audio": self.training_audio,
        }

    @classmethod
    def from_state(cls, state: State) -> "VowelModel":
        classifier = _classifier_type(state["recipe"]).from_state(state["classifier"])
        finder = state["finder"] and PhoneModel.from_state(state["finder"])
        return cls(state["recipe"], classifier, finder, state.get("training_audio"))
