"""Train and evaluate: every chosen system on one split of a corpus."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product

from workbench.corpus.corpus import Corpus
from workbench.corpus.splits import Split, cross_validation, held_out
from workbench.corpus.utterances import Utterance
from workbench.errors import UsageError, WorkbenchError
from workbench.evaluation.agreement import ListenerAgreement, listener_agreement
from workbench.evaluation.material import Material
from workbench.evaluation.plan import Plan
from workbench.evaluation.tier_experiment import TierOutcome, run_tier_system
from workbench.evaluation.vowel_experiment import VowelOutcome, VowelScore, decide, score_vowels
from workbench.progress import Progress
from workbench.tiers.reference import Example
from workbench.tiers.system import TierSystem
from workbench.vowels import listeners
from workbench.vowels.recipes import measure_tokens
from workbench.vowels.tokens import TRANSCRIPTION, Token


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

    @property
    def tested(self) -> list[Utterance]:
        return [utterance for fold in self.split.folds for utterance in fold.test]


def run_experiment(corpus: Corpus, test: Corpus | None, plan: Plan, progress: Progress) -> Evaluation:
    materials = [Material.of(each, progress.part(0, 0.03)) for each in filter(None, (corpus, test))]
    training, testing = materials[0], materials[-1]
    if test:
        split = held_out(training.labelled, testing.labelled, testing.unlabelled)
    else:
        split = cross_validation(training.labelled, training.unlabelled, plan.folds)
    progress.note(*filter(None, [testing.corpus.settings.description]), *split.notes)
    if not testing.by_people:
        progress.note("The reference is model-labelled, so the scores measure consistency, not agreement with people.")
    elif not training.by_people:
        progress.note("The training set is model-labelled.")
    evaluation = Evaluation(testing.corpus, testing.source, split, progress.notes, progress.problems)
    systems = plan.tier_systems()
    if systems and not all(material.has_tiers for material in materials):
        progress.note("Only vowels are labelled, so no tiers were trained.")
        systems = []
    for material in materials if systems else ():
        evaluation.examples |= material.examples(progress.part(0.03, 0.05))
    jobs: list[TierSystem | str] = [*systems, *plan.vowel_recipes()]
    failure = None
    for number, system in enumerate(jobs):
        part = progress.part(0.05, 1).share(number, len(jobs))
        try:
            if isinstance(system, str):
                _add_vowels(evaluation, system, plan, materials, part)
            else:
                evaluation.tiers.append(run_tier_system(system, split, evaluation.examples, corpus.tier_scheme, part))
        except UsageError:
            raise
        except WorkbenchError as error:  # the other systems may still have what they need
            failure = error
            progress.note(f"{system if isinstance(system, str) else system.name} was left out. {error}")
    if not evaluation.tiers and not evaluation.vowels:
        raise failure or WorkbenchError("Only vowels are labelled, so no tiers can be trained.")
    return evaluation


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
    evaluation.vowels.append(VowelOutcome(recipe, chosen, scored, score_vowels(chosen, scored)))
