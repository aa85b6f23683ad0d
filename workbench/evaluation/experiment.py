"""Train and evaluate: every chosen system on one split of a corpus."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product

from workbench.corpus.corpus import Corpus
from workbench.corpus.review import Doubt
from workbench.datasets.splits import Split, cross_validation, held_out
from workbench.datasets.utterances import Utterance
from workbench.errors import UsageError, WorkbenchError
from workbench.evaluation.agreement import ListenerAgreement, listener_agreement
from workbench.evaluation.dictionary_check import departures, is_same_vowel
from workbench.evaluation.material import Material
from workbench.evaluation.monosyllables import corpus_grammar, restricted, single_words
from workbench.evaluation.plan import Plan
from workbench.evaluation.scores import percent
from workbench.evaluation.tier_experiment import TierExperiment, TierOutcome
from workbench.evaluation.vowel_experiment import VowelOutcome, VowelScore, decide, score_vowels
from workbench.evaluation.word_scores import WordTask
from workbench.progress import Progress
from workbench.tiers.reference import Example
from workbench.tiers.system import TierSystem
from workbench.vowels import listeners
from workbench.vowels.recipes import measure_tokens
from workbench.vowels.tokens import TRANSCRIPTION, Token

_UNLIKELY = 0.02


@dataclass(eq=False)
class Evaluation:
    corpus: Corpus  # the one that was tested
    source: str  # "hand-labelled" or "model-labelled"
    split: Split
    notes: list[str]
    problems: Sequence[WorkbenchError]
    examples: dict[Utterance, Example] = field(default_factory=dict)
    tiers: list[TierOutcome] = field(default_factory=list)
    vowels: list[VowelOutcome] = field(default_factory=list)
    pairings: dict[tuple[str, str, str], VowelScore] = field(default_factory=dict)  # recipe, trained on, tested on
    agreement: ListenerAgreement | None = None
    within_grammar: "Evaluation | None" = None  # the run on only the words that the syllable grammar allows

    def suspects(self) -> list[Doubt]:
        """Hand-labelled vowels that a model which never saw them finds very unlikely."""
        found = []
        for outcome in self.vowels[:1] if self.source == "hand-labelled" else ():
            for token, decision in outcome.decisions.items():
                tier, words, middle = token.utterance.phones, token.utterance.words, token.segment.middle
                (best, sure), own = decision.ranking[0], dict(decision.ranking).get(token.category, 1)
                if (
                    tier
                    and own < _UNLIKELY
                    and sure > 0.5
                    and not (label := tier.labels[tier.index_at(middle)]).checked
                ):
                    word = words.text_at(middle) if words else ""
                    found.append(Doubt(own, token.utterance.recording, tier.name, label, f"sounds like {best}", word))
        return found

    @property
    def tested(self) -> list[Utterance]:
        return [utterance for fold in self.split.folds for utterance in fold.test]


def run_experiment(corpus: Corpus, test: Corpus | None, plan: Plan, progress: Progress) -> Evaluation:
    materials = [Material.of(each, progress.part(0, 0.1)) for each in filter(None, (corpus, test))]
    training, testing = materials[0], materials[-1]
    if test:
        split = held_out(training.labelled, testing.labelled, testing.unlabelled)
    else:
        split = cross_validation(training.labelled, training.unlabelled, plan.folds)
    progress.note(*filter(None, [testing.corpus.catalogue.settings.description]), *split.notes)
    if not testing.by_people:
        progress.note("The reference is model-labelled, so the scores measure consistency, not agreement with people.")
    elif not training.by_people:
        progress.note("The training set is model-labelled.")
    evaluation = Evaluation(testing.corpus, testing.source, split, progress.notes, progress.problems)
    groups = plan.tier_systems()
    if groups and not all(material.has_tiers for material in materials):
        progress.note("Only vowels are labelled, so no tiers were trained.")
        groups = []
    jobs: list[tuple[str, Callable[[Progress], None]]] = []
    for target, experiment in (
        _tier_experiments(evaluation, materials, plan, progress.part(0.1, 0.15)) if groups else ()
    ):
        jobs += [(systems[0].name, partial(_add_tiers, target, experiment, systems)) for systems in groups]
    jobs += [(recipe, partial(_add_vowels, evaluation, recipe, plan, materials)) for recipe in plan.vowel_recipes()]
    failure = None
    for number, (name, job) in enumerate(jobs):
        try:
            job(progress.part(0.15, 1).share(number, len(jobs)))
        except UsageError:
            raise
        except WorkbenchError as error:  # the other systems may still have what they need
            failure = error
            progress.note(f"{name} was left out. {error}")
    if not evaluation.tiers and not evaluation.vowels:
        raise failure or WorkbenchError("Only vowels are labelled, so no tiers can be trained.")
    return evaluation


def _tier_experiments(
    evaluation: Evaluation, materials: list[Material], plan: Plan, progress: Progress
) -> list[tuple[Evaluation, TierExperiment]]:
    """One on everything. For Huckvale's tables on monosyllables, one more on just the words inside his grammar."""
    for number, material in enumerate(materials):
        evaluation.examples |= material.examples(progress.share(number, len(materials)))
    corpus = materials[0].corpus
    corpus.conventions.tier_scheme.check_covers(
        unit.text for example in evaluation.examples.values() for unit in example.units
    )
    found = {u: s for m in materials for u, s in m.syllables.items()} if all(m.syllables for m in materials) else {}
    said = single_words([utterance for material in materials for utterance in material.labelled])
    words = WordTask(said, corpus.conventions.lexicon) if len(set(said.values())) > 1 else None
    grammar = corpus_grammar(corpus, found) if found else None
    whole = TierExperiment(
        evaluation.split,
        evaluation.examples,
        corpus.conventions.tier_scheme,
        grammar and grammar.extended(found.values()),
        words,
    )
    if not (grammar and plan.tables):
        return [(evaluation, whole)]
    split = restricted(evaluation.split, found, grammar)
    evaluation.within_grammar = replace(evaluation, split=split, tiers=[], vowels=[])
    outside = sum(not grammar.allows(syllable) for syllable in found.values())
    progress.note(
        f"{outside} of {len(found)} words lie outside the syllable grammar; the second run extends it "
        "and uses them all."
    )
    return [(evaluation.within_grammar, replace(whole, split=split, grammar=grammar, words=None)), (evaluation, whole)]


def _add_tiers(
    evaluation: Evaluation, experiment: TierExperiment, systems: list[TierSystem], progress: Progress
) -> None:
    evaluation.tiers += experiment.run(systems, progress)


def _add_vowels(evaluation: Evaluation, recipe: str, plan: Plan, materials: list[Material], progress: Progress) -> None:
    """With listeners' labels at hand, every pairing of sources is scored as well as the one asked for."""
    tokens = [material.tokens() for material in materials]
    measured = measure_tokens(recipe, [token for own in tokens for token in own], progress.part(0, 0.6))

    def labels(source: str, side: int) -> dict[Token, str]:
        """Side 0 trains and side -1 tests. A listener's label is a person's, whoever transcribed the vowel."""
        usable = materials[side].usable(tokens[side]) if source == TRANSCRIPTION else tokens[side]
        found = listeners.labels_from(source, materials[side].corpus, usable, for_training=side == 0)
        return {t: label for t, label in found.items() if side == 0 or t.utterance in evaluation.split.scored}

    judged = listeners.judgements(evaluation.corpus, tokens[-1])
    heard = [TRANSCRIPTION, listeners.POOLED] if all(listeners.listener_names(m.corpus) for m in materials) else []
    trained_on = list(dict.fromkeys([plan.train_labels, *heard]))
    decisions = {}
    for number, source in enumerate(trained_on):
        try:
            part = progress.part(0.6, 1).share(number, len(trained_on))
            decisions[source] = decide(recipe, evaluation.split, labels(source, 0), measured, part)
        except WorkbenchError:
            if source == plan.train_labels:
                raise
            progress.note(f"The labels from {source} are too few to train on.")
    for trained, tested in product(decisions, dict.fromkeys([plan.test_labels, *heard])) if heard else ():
        evaluation.pairings[recipe, trained, tested] = score_vowels(decisions[trained], labels(tested, -1))
    if judged:
        evaluation.agreement = listener_agreement(judged, {token: token.category for token in tokens[-1]})
    chosen, scored = decisions[plan.train_labels], labels(plan.test_labels, -1)
    listed = departures(tokens[-1], evaluation.corpus.conventions.lexicon) if materials[-1].by_people else {}
    unexpected = {token: label for token, label in scored.items() if token in listed and token in chosen}
    sounds = {token.category: token.segment.ipa for token in tokens[0]}
    pulled = sum(is_same_vowel(sounds.get(chosen[token].best, ""), listed[token]) for token in unexpected)
    scores = score_vowels(chosen, scored), score_vowels(chosen, unexpected)
    evaluation.vowels.append(VowelOutcome(recipe, chosen, scored, *scores, percent(pulled, len(unexpected))))
