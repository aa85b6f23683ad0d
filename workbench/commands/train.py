"""Train a model."""

from pathlib import Path

from workbench.alignment.phone_model import PhoneModel
from workbench.alignment.shipped import starting_point
from workbench.commands.inputs import CorpusLike, PathLike, as_corpus, reporting
from workbench.commands.models import Model, save_model
from workbench.errors import FileError
from workbench.evaluation.material import Material
from workbench.evaluation.monosyllables import corpus_grammar
from workbench.evaluation.plan import FRONT_ENDS, RECIPES_FOR, Plan, check_choice
from workbench.progress import Progress
from workbench.tiers.training import train_tiers
from workbench.vowels.listeners import labels_from
from workbench.vowels.recipes import VowelModel, measure_tokens, train_classifier, training_sample
from workbench.vowels.tokens import TRANSCRIPTION

_BOOTSTRAP_ROUNDS = 2


def train(
    kind: str,
    path: CorpusLike,
    *,
    recipe: str | None = None,
    features: str | None = None,
    bigram: bool = False,
    labels: str = TRANSCRIPTION,
    dictionary: PathLike | None = None,
    language: str | None = None,
    out: PathLike | None = None,
    progress: Progress | None = None,
) -> Model:
    """Train a model of `kind` "tiers", "vowels" or "aligner" on all of `path`. With `out`, write it to that file."""
    check_choice("kind of model", kind, tuple(RECIPES_FOR))
    recipe = recipe or RECIPES_FOR[kind][0]
    check_choice(f"recipe for {kind} called", recipe, RECIPES_FOR[kind])
    plan = Plan((recipe,), (features,) if features else FRONT_ENDS, bigram)
    with reporting(progress) as progress:
        material = Material.of(as_corpus(path, dictionary, language), progress.part(0, 0.15))
        rest = progress.part(0.15, 1)
        if not material.by_people:
            progress.note("The training set is model-labelled.")
        model: Model
        if kind == "vowels":
            model = _train_vowels(recipe, material, labels, rest)
        elif kind == "aligner":
            model = train_aligner(recipe, material, rest)
        elif material.has_tiers:
            examples = material.examples(rest.part(0, 0.1))
            found, system = material.syllables, plan.tier_systems()[0][0]
            grammar = corpus_grammar(material.corpus, found).extended(found.values()) if found else None
            model = train_tiers(
                system, list(examples.values()), material.corpus.conventions.tier_scheme, grammar, rest.part(0.1, 1)
            )
            progress.note(
                *["This model takes every recording to be one syllable, as in its training."] * bool(model.grammar)
            )
        else:
            raise FileError(material.corpus.catalogue.path, "only vowels are labelled, so no tiers can be trained")
    if out:
        save_model(model, Path(out))
    return model


def _train_vowels(recipe: str, material: Material, source: str, progress: Progress) -> VowelModel:
    tokens = material.usable(material.tokens()) if source == TRANSCRIPTION else material.tokens()
    labels = training_sample(labels_from(source, material.corpus, tokens, for_training=True))
    measured = measure_tokens(recipe, list(labels), progress.part(0, 0.4))
    classifier = train_classifier(recipe, labels, measured, progress.part(0.4, 0.55))
    phones = material.phones(progress.part(0.55, 0.6))
    front_end, language = "cepstra" if recipe == "pairwise" else recipe, material.corpus.conventions.lexicon.language
    finder = (
        PhoneModel.train(front_end, phones, language, progress.part(0.6, 1), starting_point(front_end))
        if phones
        else None
    )
    return VowelModel(recipe, classifier, finder)


def train_aligner(recipe: str, material: Material, progress: Progress) -> PhoneModel:
    """From phone labels; or where there is only text, from its own alignments, made again after each round."""
    corpus, rounds = material.corpus, _BOOTSTRAP_ROUNDS if material.is_from_text else 1
    if not (examples := material.phones(progress.part(0, 0.05))):
        raise FileError(corpus.catalogue.path, "only vowels are labelled, so no aligner can be trained")
    for number in range(rounds):
        part = progress.part(0.05, 1).share(number, rounds)
        model = PhoneModel.train(
            recipe, examples, corpus.conventions.lexicon.language, part.part(0, 0.8), starting_point(recipe)
        )
        if number + 1 < rounds:
            examples = Material.from_text(corpus, material.labelled, model, part.part(0.8, 1).silent()).phones(
                part.part(1, 1)
            )
    return model
