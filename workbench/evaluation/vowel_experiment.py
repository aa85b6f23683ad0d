"""Training vowel classifiers on each fold, and ranking their answers against the labels."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from workbench.acoustics.sound import Array
from workbench.datasets.dataset import Dataset
from workbench.datasets.splits import Split
from workbench.datasets.store import StoredMapping
from workbench.datasets.utterances import Segment, Utterance
from workbench.errors import WorkbenchError
from workbench.evaluation.dictionary_check import departures, is_same_vowel
from workbench.evaluation.plan import Plan
from workbench.evaluation.scores import percent
from workbench.evaluation.vowel_labels import ByToken, vowel_labels
from workbench.evaluation.vowel_scores import VowelScore, VowelTally
from workbench.progress import Progress
from workbench.threads import map_readable
from workbench.vowels import listeners
from workbench.vowels.network import Ranking, ranking
from workbench.vowels.recipes import Classifier, fetch_weights, measure_utterance, train_classifier, training_sample
from workbench.vowels.tokens import TRANSCRIPTION, Token, vowel_tokens

# When more than these per cents of the scored vowels are of categories that training lacked,
_WORTH_SAYING = 5  # the report says so,
_MEANINGLESS = 50  # or the score would say more about the split than about the classifier, and there is none.
_AT_ONCE = 1000  # About so many vowels are classified at a time.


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
        """A label's place from 1, or infinity if it was not learnt. A tie counts against the label."""
        if label not in self.classifier.categories:
            return np.inf
        return float((self.probabilities >= self.probabilities[self.classifier.categories.index(label)]).sum())


@dataclass(frozen=True, eq=False)
class VowelOutcome:
    recipe: str
    decisions: ByToken[Decision]
    labels: ByToken[str]  # These are of the tokens that are scored.
    score: VowelScore
    against_dictionary: VowelScore  # This is on the tokens whose label differs from the dictionary's vowel.
    heard_dictionary: float  # In so many per cent of those, it heard the dictionary's vowel.
    pairings: dict[tuple[str, str], VowelScore]  # These are by the sources of the labels trained on and tested on.


@dataclass(frozen=True)
class VowelExperiment:
    split: Split
    training: Dataset
    testing: Dataset  # In cross-validation, this is `training`.
    plan: Plan

    def run(self, recipe: str, progress: Progress) -> VowelOutcome:
        """With listeners' labels at hand, every pairing of sources is scored as well as the one asked for."""
        has_listeners = all(listeners.listener_names(each.corpus) for each in (self.training, self.testing))
        heard = [TRANSCRIPTION, listeners.POOLED] if has_listeners else []
        scored = [utterance for fold in self.split.folds for utterance in fold.test if utterance in self.split.scored]
        labels = {
            source: vowel_labels(self.testing, source, scored, for_training=False)
            for source in (self.plan.test_labels, *heard)
        }
        measured, sounds = self._measure(recipe, progress.part(0, 0.6))
        trained_on, decisions = list(dict.fromkeys([self.plan.train_labels, *heard])), {}
        for number, source in enumerate(trained_on):
            try:
                part = progress.part(0.6, 1).share(number, len(trained_on))
                decisions[source] = self._decide(recipe, source, measured, part)
            except WorkbenchError:
                if source == self.plan.train_labels:
                    raise
                progress.note(f"The labels from {source} are too few to train on.")
        chosen, wanted = decisions[self.plan.train_labels], labels[self.plan.test_labels]
        score = score_vowels(chosen, wanted)
        _check_learnable(score, progress)
        pairs = product(decisions, labels) if heard else ()
        pairings = {(trained, tested): score_vowels(decisions[trained], labels[tested]) for trained, tested in pairs}
        unexpected, pulled = self._against_dictionary(scored, chosen, wanted, sounds)
        return VowelOutcome(recipe, chosen, wanted, score, unexpected, pulled, pairings)

    def _measure(self, recipe: str, progress: Progress) -> tuple[ByToken[Array], dict[str, str]]:
        """What the recipe sees of every vowel, and the IPA of each category in training."""
        kept: StoredMapping[Utterance, tuple[list[tuple[Segment, str]], Array]] = StoredMapping(self.testing.store)
        sounds: set[tuple[str, str]] = set()
        corpora = {each: dataset.corpus for dataset in (self.training, self.testing) for each in dataset.utterances}
        trained_on = {utterance for fold in self.split.folds for utterance in fold.train}
        needed = [each for each in self.training.labelled if each in trained_on and self.training is not self.testing]

        def measure(utterance: Utterance) -> None:
            rows = measure_utterance(recipe, vowel_tokens(corpora[utterance], [utterance]), progress.silent())
            if rows:
                kept[utterance] = [(token.segment, token.category) for token in rows], np.array(list(rows.values()))
            if utterance in trained_on:
                sounds.update((token.category, token.segment.ipa) for token in rows)

        def find(utterance: Utterance) -> dict[Token, Array]:
            vowels, rows = kept[utterance]
            return {Token(utterance, *vowel): row for vowel, row in zip(vowels, rows, strict=True)}

        fetch_weights(recipe, progress)
        map_readable(measure, [*needed, *self.testing.utterances], progress, "Measuring vowels")
        return ByToken(kept, find), dict(sorted(sounds, reverse=True))

    def _decide(self, recipe: str, source: str, measured: ByToken[Array], progress: Progress) -> ByToken[Decision]:
        """Classify each tested vowel with a model trained on `source`'s labels from the other side of its fold."""
        probabilities: StoredMapping[Utterance, Array] = StoredMapping(self.testing.store)
        classifiers: dict[Utterance, Classifier] = {}
        for number, fold in enumerate(self.split.folds):
            count = len(self.split.folds)
            part = progress.share(number, count).titled(f"{recipe}, fold {number + 1} of {count}")
            labels = training_sample(vowel_labels(self.training, source, fold.train, for_training=True))
            classifier = train_classifier(recipe, labels, measured, part)
            for batch in _batches(fold.test, measured):
                part.check()
                rows = classifier.probabilities(np.vstack(list(batch.values())))
                ends = np.cumsum([len(own) for own in batch.values()])
                for utterance, own in zip(batch, np.split(rows, ends[:-1]), strict=True):
                    probabilities[utterance], classifiers[utterance] = own.copy(), classifier

        def find(utterance: Utterance) -> dict[Token, Decision]:
            pairs = zip(measured.of(utterance).items(), probabilities[utterance], strict=True)
            return {token: Decision(classifiers[utterance], row, shares) for (token, row), shares in pairs}

        return ByToken(probabilities, find)

    def _against_dictionary(
        self, scored: Sequence[Utterance], decisions: ByToken[Decision], labels: ByToken[str], sounds: dict[str, str]
    ) -> tuple[VowelScore, float]:
        """The score on vowels that a person labelled unlike the dictionary, and how often it heard the dictionary's."""
        tally, pulled, corpus = VowelTally(), 0, self.testing.corpus
        for utterance in scored if self.testing.by_people else ():
            for token, listed in departures(vowel_tokens(corpus, [utterance]), corpus.conventions.lexicon).items():
                if token.segment.trusted and token in labels and token in decisions:
                    _count(tally, token, labels[token], decisions[token])
                    pulled += is_same_vowel(sounds.get(decisions[token].best, ""), listed)
        score = tally.score()
        return score, percent(pulled, score.confusion.total)


def _batches(utterances: Sequence[Utterance], measured: ByToken[Array]) -> Iterator[dict[Utterance, Array]]:
    """The measurements of a few utterances at a time, since a classifier is slow to call for each word."""
    batch, size = dict[Utterance, Array](), 0
    for utterance in utterances:
        if rows := measured.of(utterance):
            batch[utterance], size = np.array(list(rows.values())), size + len(rows)
        if size >= _AT_ONCE:
            yield batch
            batch, size = {}, 0
    if batch:
        yield batch


def _count(tally: VowelTally, token: Token, label: str, decision: Decision) -> None:
    tally.add(token.utterance, label, decision.best, decision.rank_of(label), float(decision.probabilities.max()))


def score_vowels(decisions: Mapping[Token, Decision], labels: Mapping[Token, str]) -> VowelScore:
    """Score the tokens that have both a decision and a label."""
    tally = VowelTally()
    for token, label in labels.items():
        if decision := decisions.get(token):
            _count(tally, token, label, decision)
    return tally.score()


def _check_learnable(score: VowelScore, progress: Progress) -> None:
    share = percent(score.unlearnt.total(), score.confusion.total)
    names = ", ".join(name for name, _ in score.unlearnt.most_common(10))
    lack = f"{share:.0f}% of the tested vowels are of categories that training had too few of to learn ({names})"
    if share > _MEANINGLESS:
        raise WorkbenchError(
            f"Vowels cannot be scored: {lack}. Add speakers who say them, or have three tokens of each vowel or more."
        )
    if share > _WORTH_SAYING:
        progress.note(f"{lack}. They count as errors.")
