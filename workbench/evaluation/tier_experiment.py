"""Training tier systems on each fold, and comparing what they recognise with the reference."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from workbench.annotation.model import Tier
from workbench.datasets.splits import Fold, Split
from workbench.datasets.store import StoredMapping, TemporaryStore
from workbench.datasets.utterances import Utterance
from workbench.encoders.frames import frame_count
from workbench.evaluation.scores import Confusion
from workbench.evaluation.tier_scores import TierScore, TierTally, frame_pairs
from workbench.evaluation.word_scores import WordScore, WordTask
from workbench.formats.audio import stretches
from workbench.phonetics.syllables import SyllableGrammar
from workbench.phonetics.tier_schemes import SILENCE, TierScheme
from workbench.progress import Progress
from workbench.threads import map_readable
from workbench.tiers.model import TierModel
from workbench.tiers.reference import MONOPHONES, Example
from workbench.tiers.system import TierSystem
from workbench.tiers.training import bigrams_of, sampled_examples, train_tiers
from workbench.vowels.network import Ranking


@dataclass(eq=False)
class TierOutcome:
    system: TierSystem
    recognised: Mapping[Utterance, dict[str, Tier]]
    scores: dict[str, TierScore] = field(default_factory=dict)
    by_monophone: dict[str, Confusion] = field(default_factory=dict)  # Their rows are the reference's monophones.
    rankings: dict[str, Mapping[Utterance, Ranking]] = field(default_factory=dict)  # These are by streams.
    words: dict[str, WordScore] = field(default_factory=dict)


@dataclass(frozen=True)
class _Found:
    """What one system has recognised so far."""

    system: TierSystem
    tiers: StoredMapping[Utterance, dict[str, Tier]]
    rankings: dict[str, StoredMapping[Utterance, Ranking]] = field(default_factory=dict)


@dataclass(frozen=True)
class TierExperiment:
    split: Split
    examples: Mapping[Utterance, Example]
    scheme: TierScheme
    grammar: SyllableGrammar | None
    words: WordTask | None  # There is one where each recording is one word.
    store: TemporaryStore  # What is recognised goes here, recording by recording.

    def run(self, systems: Sequence[TierSystem], progress: Progress) -> list[TierOutcome]:
        """`systems` differ only in their bigrams, so one training serves them all."""
        found, count = [_Found(system, StoredMapping(self.store)) for system in systems], len(self.split.folds)
        for number, fold in enumerate(self.split.folds):
            title = f"{systems[0].name}, fold {number + 1} of {count}" if count > 1 else systems[0].name
            self._run_fold(fold, found, progress.share(number, count).titled(title))
        return [self._score(each, progress) for each in found]

    def _train(self, fold: Fold, systems: Sequence[TierSystem], progress: Progress) -> list[TierModel]:
        training = sampled_examples(self.examples, fold.train)
        trained = train_tiers(systems[0], training, self.scheme, self.grammar, progress)

        def variant(system: TierSystem) -> TierModel:
            if not system.bigram_sees_test:
                return replace(trained, system=system)
            both = [*training, *sampled_examples(self.examples, fold.test)]
            return replace(trained, system=system, bigrams=bigrams_of(both, trained.elements))

        return [variant(system) for system in systems]

    def _run_fold(self, fold: Fold, found: list[_Found], progress: Progress) -> None:
        models = self._train(fold, [each.system for each in found], progress.part(0, 0.7))
        ranker = self.words and self.words.ranker(models[0])

        def recognise(utterance: Utterance) -> None:
            scores = {} if stretches(utterance.audio) else models[0].scorer.scores(utterance.audio, progress.silent())
            for model, each in zip(models, found, strict=True):
                each.tiers[utterance] = model.recognise(utterance.audio, progress.silent(), scores)
            if self.words and ranker and utterance in self.words.said:
                for streams, ranking in self.words.rankings(ranker, scores).items():
                    found[0].rankings.setdefault(streams, StoredMapping(self.store))[utterance] = ranking

        map_readable(recognise, fold.test, progress.part(0.7, 1), "Recognising")

    def _score(self, found: _Found, progress: Progress) -> TierOutcome:
        """Sum the counts of one recording after another."""
        tested = [utterance for fold in self.split.folds for utterance in fold.test]
        found.tiers.put_in_order(tested)
        for ranked in found.rankings.values():
            ranked.put_in_order(tested)
        outcome = TierOutcome(found.system, found.tiers, rankings=dict(found.rankings))
        tallies: dict[str, TierTally] = defaultdict(TierTally)
        by_monophone: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        for utterance in outcome.recognised:
            if utterance not in self.split.scored or utterance not in self.examples:
                continue
            progress.check()
            example = self.examples[utterance]
            monophones, count = example.stream(MONOPHONES), frame_count(utterance.audio)
            for name, tier in outcome.recognised[utterance].items():
                tallies[name].add(utterance, example.stream(name), tier)
                if name != MONOPHONES:
                    by_monophone[name].update(frame_pairs(monophones, tier, count))
        for name in self.scheme.tiers:
            if name in tallies:
                outcome.scores[name] = tallies[name].score(self.scheme.silent_element(name))
                outcome.by_monophone[name] = Confusion.across(by_monophone[name])
        if MONOPHONES in tallies:
            outcome.scores[MONOPHONES] = tallies[MONOPHONES].score(SILENCE)
        if self.words:
            for streams, rankings in outcome.rankings.items():
                outcome.words[streams] = self.words.score(rankings, self.split.scored)
        return outcome
