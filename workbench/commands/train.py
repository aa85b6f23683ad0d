"""Train a model."""

from dataclasses import replace
from pathlib import Path

from workbench.alignment.fine_tuning import trained_aligner
from workbench.alignment.firm_boundaries import some_firm, with_habits_of
from workbench.alignment.phone_model import PhoneModel
from workbench.alignment.shipped import starting_point
from workbench.commands.inputs import CorpusLike, PathLike, as_corpus, reporting
from workbench.commands.models import Model, check_model_target, save_model
from workbench.commands.teach import read_lessons, taught_model
from workbench.datasets.dataset import Dataset, counted_once
from workbench.datasets.training_audio import training_audio
from workbench.errors import FileError, UsageError
from workbench.evaluation.examples import has_tiers, phone_examples, tier_examples
from workbench.evaluation.monosyllables import corpus_grammar, syllables
from workbench.evaluation.plan import FRONT_ENDS, RECIPES_FOR, Plan, check_choice
from workbench.evaluation.reading import aligned_dataset, read_dataset
from workbench.evaluation.vowel_labels import vowel_labels
from workbench.progress import Progress
from workbench.tiers.model import TierModel
from workbench.tiers.system import TierSystem
from workbench.tiers.training import sampled_examples, train_tiers
from workbench.vowels.recipes import VowelModel, measure_tokens, train_classifier, training_sample
from workbench.vowels.tokens import TRANSCRIPTION, by_utterance

_BOOTSTRAP_ROUNDS = 2


def train(
    kind: str,
    path: CorpusLike,
    *,
    tier: str | None = None,
    recipe: str | None = None,
    features: str | None = None,
    bigram: bool = False,
    labels: str = TRANSCRIPTION,
    dictionary: PathLike | None = None,
    language: str | None = None,
    out: PathLike | None = None,
    progress: Progress | None = None,
) -> Model:
    """Train a model of `kind` "tiers", "vowels" or "aligner" on all of `path`. With `out`, write it to that file.

    With `tier`, the model of tiers learns that one of the user's own, from its finished stretches.
    """
    check_choice("kind of model", kind, tuple(RECIPES_FOR))
    if tier is not None and (kind != "tiers" or recipe not in (None, "compact") or features or bigram):
        raise UsageError(
            "A tier of your own is taught by `train tiers --tier NAME`, with no recipe, features or bigram."
        )
    recipe = recipe or RECIPES_FOR[kind][0]
    check_choice(f"recipe for {kind} called", recipe, RECIPES_FOR[kind])
    plan = Plan((recipe,), (features,) if features else FRONT_ENDS, bigram)
    if out:
        check_model_target(Path(out), kind)
    with reporting(progress) as progress:
        corpus, reading, rest = as_corpus(path, dictionary, language), progress.part(0, 0.15), progress.part(0.15, 1)
        if tier is not None:
            model: Model = taught_model(read_lessons(corpus, tier, reading), rest)
        else:
            model = _trained(kind, plan, read_dataset(corpus, reading), labels, rest)
    if out:
        save_model(model, Path(out))
    return model


def _trained(kind: str, plan: Plan, dataset: Dataset, labels: str, progress: Progress) -> Model:
    if not dataset.by_people:
        progress.note("The training set is model-labelled.")
    if kind == "vowels":
        return _train_vowels(plan.recipes[0], dataset, labels, progress)
    if kind == "aligner":
        return train_aligner(plan.recipes[0], dataset, progress)
    return _train_tiers(plan.tier_systems()[0][0], dataset, progress)


def _train_tiers(system: TierSystem, dataset: Dataset, progress: Progress) -> TierModel:
    corpus = dataset.corpus
    if not has_tiers(dataset):
        raise FileError(corpus.catalogue.path, "only vowels are labelled, so no tiers can be trained")
    found = syllables(dataset.labelled)
    examples = sampled_examples(tier_examples(dataset, found, progress.part(0, 0.1)), dataset.labelled)
    grammar = corpus_grammar(corpus, found).extended(found.values()) if found else None
    model = train_tiers(system, examples, corpus.conventions.tier_scheme, grammar, progress.part(0.1, 1))
    if model.grammar:
        progress.note("This model takes every recording to be one syllable, as in its training.")
    return replace(model, training_audio=training_audio(dataset.labelled, progress.silent()))


def _train_vowels(recipe: str, dataset: Dataset, source: str, progress: Progress) -> VowelModel:
    utterances = dataset.labelled if source == TRANSCRIPTION else counted_once(dataset.utterances)
    labels = training_sample(vowel_labels(dataset, source, utterances, for_training=True))
    measured = measure_tokens(recipe, list(labels), progress.part(0, 0.4))
    classifier = train_classifier(recipe, labels, measured, progress.part(0.4, 0.55))
    front_end, language = "cepstra" if recipe == "pairwise" else recipe, dataset.corpus.conventions.lexicon.language
    finder = None
    if phones := phone_examples(dataset, progress.part(0.55, 0.6)):
        finder = PhoneModel.train(front_end, phones, language, progress.part(0.6, 1), starting_point(front_end))
    heard = training_audio([*dataset.labelled, *by_utterance(labels)], progress.silent())
    return VowelModel(recipe, classifier, finder, heard)


def train_aligner(recipe: str, dataset: Dataset, progress: Progress) -> PhoneModel:
    """Train on phone labels; or where there is only text, on its own alignments, made again after each round."""
    corpus, rounds = dataset.corpus, _BOOTSTRAP_ROUNDS if dataset.is_from_text else 1
    if not (examples := phone_examples(dataset, progress.part(0, 0.05))):
        raise FileError(corpus.catalogue.path, "only vowels are labelled, so no aligner can be trained")
    for number in range(rounds):
        part = progress.part(0.05, 1).share(number, rounds)
        model = trained_aligner(recipe, examples, corpus.conventions.lexicon.language, part.part(0, 0.8))
        if number + 1 < rounds:
            realigned = aligned_dataset(corpus, dataset.labelled, model, part.part(0.8, 1).silent())
            examples = phone_examples(realigned, part.part(1, 1))
    if model.features and not dataset.is_from_text:  # A head of its own has learnt the habits with all the rest.
        model = with_habits_of(model, some_firm(dataset.labelled), corpus.conventions, progress.silent())
    return replace(model, training_audio=training_audio(dataset.labelled, progress.silent()))
