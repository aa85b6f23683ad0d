"""Training, saving and loading models."""

from pathlib import Path
from typing import TypeVar

from workbench.alignment.phone_model import PhoneModel
from workbench.commands.inputs import PathLike, Source, as_corpus, reporting
from workbench.errors import FileError, UsageError
from workbench.evaluation.material import Material
from workbench.evaluation.plan import FRONT_ENDS, RECIPES_FOR, Plan, check_choice
from workbench.formats.model_file import read_model, write_model
from workbench.progress import Progress
from workbench.tiers.recipes import TierModel, train_tiers
from workbench.vowels.listeners import labels_from
from workbench.vowels.recipes import VowelModel, measure_tokens, train_classifier
from workbench.vowels.tokens import TRANSCRIPTION

Model = TierModel | VowelModel
Wanted = TypeVar("Wanted", TierModel, VowelModel)
KINDS: dict[str, type[Model]] = {"tiers": TierModel, "vowels": VowelModel}


def train(
    kind: str,
    path: Source,
    *,
    recipe: str | None = None,
    features: str | None = None,
    bigram: bool = False,
    labels: str = TRANSCRIPTION,
    out: PathLike | None = None,
    progress: Progress | None = None,
) -> Model:
    """Train a model of `kind` "tiers" or "vowels" on all of `path`. With `out`, write it to that file."""
    check_choice("kind of model", kind, tuple(KINDS))
    recipe = recipe or RECIPES_FOR[kind][0]
    check_choice(f"recipe for {kind} called", recipe, RECIPES_FOR[kind])
    plan = Plan((recipe,), (features,) if features else FRONT_ENDS, bigram)
    with reporting(progress) as progress:
        material, rest = Material.of(as_corpus(path), progress.part(0, 0.05)), progress.part(0.05, 1)
        if not material.by_people:
            progress.note("The training set is model-labelled.")
        model: Model
        if kind == "vowels":
            model = _train_vowels(recipe, material, labels, rest)
        elif material.has_tiers:
            examples = material.examples(rest.part(0, 0.1))
            model = train_tiers(plan.tier_systems()[0], list(examples.values()), rest.part(0.1, 1))
        else:
            raise FileError(material.corpus.path, "only vowels are labelled, so no tiers can be trained")
    if out:
        save_model(model, Path(out))
    return model


def _train_vowels(recipe: str, material: Material, source: str, progress: Progress) -> VowelModel:
    tokens = material.usable(material.tokens()) if source == TRANSCRIPTION else material.tokens()
    labels = labels_from(source, material.corpus, tokens, for_training=True)
    measured = measure_tokens(recipe, list(labels), progress.part(0, 0.4))
    classifier = train_classifier(recipe, labels, measured, progress.part(0.4, 0.55))
    phones = material.phones(progress.part(0.55, 0.6))
    return VowelModel(recipe, classifier, PhoneModel.train("wide", phones, progress.part(0.6, 1)) if phones else None)


def save_model(model: Model, path: Path) -> None:
    write_model(path, next(kind for kind, wanted in KINDS.items() if isinstance(model, wanted)), model.state())


def load_model(path: PathLike) -> Model:
    kind, state = read_model(Path(path))
    try:
        return KINDS[kind].from_state(state)
    except (KeyError, TypeError) as error:
        raise FileError(Path(path), "holds a model that this release does not know") from error


def as_model(given: PathLike | Wanted | None, wanted: type[Wanted]) -> Wanted:
    kind = next(kind for kind, each in KINDS.items() if each is wanted)
    if given is None:
        raise UsageError(f"Give a model; `workbench train {kind}` makes one.")
    model = load_model(given) if isinstance(given, str | Path) else given
    if not isinstance(model, wanted):
        raise UsageError(f"{given} is not a model for {kind}; `workbench train {kind}` makes one.")
    return model
