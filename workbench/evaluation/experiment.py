"""Train and evaluate: every chosen system on one split of a corpus."""

from collections import ChainMap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, cast

from workbench.corpus.corpus import Corpus
from workbench.corpus.review import Doubt
from workbench.datasets.dataset import Dataset
from workbench.datasets.splits import Split, cross_validation, held_out
from workbench.datasets.trust import has_trusted_text
from workbench.datasets.utterances import Utterance
from workbench.errors import UsageError, WorkbenchError
from workbench.evaluation.agreement import ListenerAgreement, listener_agreement
from workbench.evaluation.examples import has_tiers, tier_examples
from workbench.evaluation.monosyllables import corpus_grammar, restricted, single_words, syllables
from workbench.evaluation.plan import Plan
from workbench.evaluation.reading import read_dataset
from workbench.evaluation.tier_experiment import TierExperiment, TierOutcome
from workbench.evaluation.vowel_experiment import VowelExperiment, VowelOutcome
from workbench.evaluation.vowel_labels import all_tokens, usable_tokens
from workbench.evaluation.vowel_scores import VowelScore
from workbench.evaluation.word_scores import WordTask
from workbench.progress import Progress
from workbench.tiers.reference import Example
from workbench.tiers.system import TierSystem
from workbench.vowels import listeners

_UNLIKELY, _SURE = 0.02, 0.5  # A label is suspect if its probability is below the one, and another's above the other.


@dataclass(eq=False)
class Evaluation:
    """Scores are in memory. Each recording's labels and results are read from a temporary file when asked for."""

    corpus: Corpus  # This is the one that was tested.
    source: str  # This is "hand-labelled" or "model-labelled".
    split: Split
    notes: list[str]
    problems: Sequence[WorkbenchError]
    examples: Mapping[Utterance, Example] = field(default_factory=dict)
    tiers: list[TierOutcome] = field(default_factory=list)
    vowels: list[VowelOutcome] = field(default_factory=list)
    agreement: ListenerAgreement | None = None
    within_grammar: "Evaluation | None" = None  # This is the run on only the words that the syllable grammar allows.

    def suspects(self) -> list[Doubt]:
        """Hand-labelled vowels that a model which never saw them finds very unlikely."""
        if self.source != "hand-labelled" or not self.vowels:
            return []
        found = []
        for token, decision in self.vowels[0].decisions.items():
            (best, sure), own = decision.ranking[0], dict(decision.ranking).get(token.category, 1)
            if token.segment.trusted and own < _UNLIKELY and sure > _SURE and (tier := token.utterance.phones):
                words, middle = token.utterance.words, token.segment.middle
                if not (label := tier.labels[tier.index_at(middle)]).checked:
                    word = words.labels[words.index_at(middle)] if words and words.text_at(middle) else None
                    found.append(Doubt(own, token.utterance.recording, tier.name, label, f"sounds like {best}", word))
        return found

    @property
    def tested(self) -> list[Utterance]:
        return [utterance for fold in self.split.folds for utterance in fold.test]

    @property
    def pairings(self) -> dict[tuple[str, str, str], VowelScore]:
        """Vowel scores by recipe, and by the sources of the labels that were trained on and tested on."""
        return {(each.recipe, *sources): score for each in self.vowels for sources, score in each.pairings.items()}


def run_experiment(corpus: Corpus, test: Corpus | None, plan: Plan, progress: Progress) -> Evaluation:
    """Cross-validate on `corpus`, or train on it and test on `test`."""
    corpora = [corpus, test] if test else [corpus]
    reading = progress.part(0, 0.09)
    datasets = [read_dataset(each, reading.share(number, len(corpora))) for number, each in enumerate(corpora)]
    training, testing = datasets[0], datasets[-1]
    split = _split(training, testing, plan, progress.part(0.09, 0.1))
    evaluation = Evaluation(testing.corpus, testing.source, split, progress.notes, progress.problems)
    groups = plan.tier_systems()
    if groups and not all(map(has_tiers, datasets)):
        progress.note("Only vowels are labelled, so no tiers were trained.")
        groups = []
    jobs: list[tuple[str, Callable[[Progress], None]]] = []
    if groups:
        for target, experiment in _tier_experiments(evaluation, datasets, plan, progress.part(0.1, 0.15)):
            jobs += [(systems[0].name, partial(_add_tiers, target, experiment, systems)) for systems in groups]
    vowels = VowelExperiment(split, training, testing, plan)
    jobs += [(recipe, partial(_add_vowels, evaluation, vowels, recipe)) for recipe in plan.vowel_recipes()]
    failure = None
    for number, (name, job) in enumerate(jobs):
        try:
            job(progress.part(0.15, 1).share(number, len(jobs)))
        except UsageError:
            raise
        except WorkbenchError as error:  # The other systems may still have what they need.
            failure = error
            progress.note(f"{name} was left out. {error}")
    if not evaluation.tiers and not evaluation.vowels:
        raise failure or WorkbenchError("Only vowels are labelled, so no tiers can be trained.")
    if evaluation.vowels:
        evaluation.agreement = _listener_agreement(testing)
    return evaluation


def _split(training: Dataset, testing: Dataset, plan: Plan, progress: Progress) -> Split:
    """Divide the utterances, and note what the scores will hold for."""

    def categories(utterance: Utterance) -> list[str]:
        return [token.category for token in usable_tokens(training, utterance)]

    if training is testing:
        split = cross_validation(training.labelled, training.unlabelled, plan.folds, categories)
    else:
        split = held_out(training.labelled, testing.labelled, testing.unlabelled, progress)
    progress.note(*filter(None, [testing.corpus.catalogue.settings.description]), *split.notes)
    if not testing.by_people:
        progress.note("The reference is model-labelled, so the scores measure consistency, not agreement with people.")
    elif not training.by_people:
        progress.note("The training set is model-labelled.")
    return split


def _tier_experiments(
    evaluation: Evaluation, datasets: list[Dataset], plan: Plan, progress: Progress
) -> list[tuple[Evaluation, TierExperiment]]:
    """One on everything. For Huckvale's tables on monosyllables, one more on just the words inside his grammar."""
    each_found = [syllables(dataset.labelled) for dataset in datasets]
    examples = [
        tier_examples(dataset, own, progress.share(number, len(datasets)))
        for number, (dataset, own) in enumerate(zip(datasets, each_found, strict=True))
    ]
    evaluation.examples = ChainMap(*cast(list[Any], examples))  # Nothing is written through it.
    corpus = datasets[0].corpus
    found = each_found[0] | each_found[-1] if all(each_found) else {}
    grammar = corpus_grammar(corpus, found) if found else None
    whole = TierExperiment(
        evaluation.split,
        evaluation.examples,
        corpus.conventions.tier_scheme,
        grammar and grammar.extended(found.values()),
        _word_task(datasets),
        datasets[-1].store,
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


def _word_task(datasets: list[Dataset]) -> WordTask | None:
    """Word recognition, if each recording is one word. A hand-labelled reference holds no word that a model chose."""
    said = single_words([utterance for dataset in datasets for utterance in dataset.labelled])
    if datasets[-1].by_people:
        tested = set(datasets[-1].labelled)
        said = {each: word for each, word in said.items() if each not in tested or has_trusted_text(each)}
    return WordTask(said, datasets[0].corpus.conventions.lexicon) if len(set(said.values())) > 1 else None


def _add_tiers(
    evaluation: Evaluation, experiment: TierExperiment, systems: list[TierSystem], progress: Progress
) -> None:
    evaluation.tiers += experiment.run(systems, progress)


def _add_vowels(evaluation: Evaluation, experiment: VowelExperiment, recipe: str, progress: Progress) -> None:
    evaluation.vowels.append(experiment.run(recipe, progress))


def _listener_agreement(dataset: Dataset) -> ListenerAgreement | None:
    """How far the dataset's listeners agree, with each other and with the transcription that may be scored."""
    if not listeners.listener_names(dataset.corpus):
        return None
    judged = listeners.judgements(dataset.corpus, all_tokens(dataset))
    heard = (token for own in judged.values() for token in own)
    return listener_agreement(judged, {token: token.category for token in heard if dataset.may_use(token.segment)})
