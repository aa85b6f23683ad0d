"""Training tier systems on each fold, and comparing what they recognise with the reference."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from workbench.annotation.model import Tier
from workbench.datasets.splits import Fold, Split
from workbench.datasets.utterances import Utterance
from workbench.encoders.frames import frame_count
from workbench.evaluation.scores import Confusion
from workbench.evaluation.tier_scores import TierScore, frame_pairs, score_tier
from workbench.evaluation.word_scores import WordScore, WordTask
from workbench.formats.audio import stretches
from workbench.phonetics.syllables import SyllableGrammar
from workbench.phonetics.tier_schemes import SILENCE, TierScheme
from workbench.progress import Progress
from workbench.threads import map_readable
from workbench.tiers.model import TierModel
from workbench.tiers.reference import MONOPHONES, Example
from workbench.tiers.system import TierSystem
from workbench.tiers.training import bigrams_of, train_tiers
from workbench.vowels.network import Ranking


@dataclass(eq=False)
class TierOutcome:
    system: TierSystem
    recognised: dict[Utterance, dict[str, Tier]] = field(default_factory=dict)
    scores: dict[str, TierScore] = field(default_factory=dict)
    by_monophone: dict[str, Confusion] = field(default_factory=dict)  # rows are the reference's monophones
    rankings: dict[str, dict[Utterance, Ranking]] = field(default_factory=lambda: defaultdict(dict))  # by streams
    words: dict[str, WordScore] = field(default_factory=dict)


@dataclass(frozen=True)
class TierExperiment:
    split: Split
    examples: Mapping[Utterance, Example]
    scheme: TierScheme
    grammar: SyllableGrammar | None
    words: WordTask | None  # where each recording is one word

    def run(self, systems: Sequence[TierSystem], progress: Progress) -> list[TierOutcome]:
        """`systems` differ only in their bigrams, so one training serves them all."""
        outcomes, count = [TierOutcome(system) for system in systems], len(self.split.folds)
        for number, fold in enumerate(self.split.folds):
            title = systems[0].name + f", fold {number + 1} of {count}" * (count > 1)
            self._run_fold(fold, outcomes, progress.share(number, count).titled(title))
        for outcome in outcomes:
            self._score(outcome)
        return outcomes

    def _run_fold(self, fold: Fold, outcomes: list[TierOutcome], progress: Progress) -> None:
        training, tested = ([self.examples[u] for u in side if u in self.examples] for side in (fold.train, fold.test))
        trained = train_tiers(outcomes[0].system, training, self.scheme, self.grammar, progress.part(0, 0.7))

        def variant(system: TierSystem) -> TierModel:
            bigrams = bigrams_of([*training, *tested], trained.elements) if system.bigram_sees_test else trained.bigrams
            return replace(trained, system=system, bigrams=bigrams)

        models, ranker = [variant(outcome.system) for outcome in outcomes], self.words and self.words.ranker(trained)

        def recognise(utterance: Utterance) -> None:
            scores = {} if stretches(utterance.audio) else trained.scorer.scores(utterance.audio, progress.silent())
            for model, outcome in zip(models, outcomes, strict=True):
                outcome.recognised[utterance] = model.recognise(utterance.audio, progress.silent(), scores)
            if self.words and ranker and utterance in self.words.said:
                for streams, ranking in self.words.rankings(ranker, scores).items():
                    outcomes[0].rankings[streams][utterance] = ranking

        map_readable(recognise, fold.test, progress.part(0.7, 1), "Recognising")

    def _score(self, outcome: TierOutcome) -> None:
        ordered = (utterance for fold in self.split.folds for utterance in fold.test)
        outcome.recognised = {u: outcome.recognised[u] for u in ordered if u in outcome.recognised}
        scored = {u: tiers for u, tiers in outcome.recognised.items() if u in self.split.scored and u in self.examples}
        for tier in (*self.scheme.tiers, MONOPHONES):
            pairs = {u: (self.examples[u].stream(tier), tiers[tier]) for u, tiers in scored.items() if tier in tiers}
            if pairs:
                outcome.scores[tier] = score_tier(
                    pairs, SILENCE if tier == MONOPHONES else self.scheme.silent_element(tier)
                )
            if pairs and tier != MONOPHONES:
                counts: Counter[tuple[str, str]] = Counter()
                for utterance, (_, found) in pairs.items():
                    counts.update(
                        frame_pairs(self.examples[utterance].stream(MONOPHONES), found, frame_count(utterance.audio))
                    )
                outcome.by_monophone[tier] = Confusion.across(counts)
        for streams, rankings in outcome.rankings.items() if self.words else ():
            assert self.words
            outcome.words[streams] = self.words.score({u: own for u, own in rankings.items() if u in self.split.scored})
