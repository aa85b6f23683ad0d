"""Saving and loading models."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TypeVar

from workbench.alignment.phone_model import PhoneModel
from workbench.alignment.shipped import shipped_phone_model
from workbench.commands.inputs import PathLike
from workbench.commands.outputs import check_writable
from workbench.encoders.stored_models import read_trained, write_trained
from workbench.errors import FileError, UsageError, blaming
from workbench.formats.model_file import read_model_file
from workbench.storage import MODELS
from workbench.teaching.model import TaughtModel
from workbench.tiers.model import TierModel
from workbench.vowels.recipes import VowelModel

Model = TierModel | VowelModel | PhoneModel | TaughtModel
Wanted = TypeVar("Wanted", TierModel, VowelModel, PhoneModel)
KINDS: dict[str, type[Model]] = {"tiers": TierModel, "vowels": VowelModel, "aligner": PhoneModel, "taught": TaughtModel}


def check_model_target(path: Path, kind: str) -> None:
    """Refuse a path that cannot be written, or that holds anything but a workbench model of this kind."""
    check_writable(path)
    with blaming(path):
        if not path.exists() or not path.stat().st_size:
            return
    try:
        found = read_model_file(path).kind
    except FileError as error:
        cause = "is there already, and is no model that this release reads; choose another name, or delete it first"
        raise FileError(path, cause) from error
    if found != kind and {found, kind} != {"tiers", "taught"}:
        raise FileError(path, f"holds another kind of model ({found}); choose another name, or delete it first")


def save_model(model: Model, path: Path) -> None:
    """Write a model, in place of nothing but another of its kind."""
    kind = next(kind for kind, wanted in KINDS.items() if isinstance(model, wanted))
    check_model_target(path, kind)
    write_trained(path, kind, model.state(), _front_ends(model))


def _front_ends(model: Model) -> list[str]:
    if isinstance(model, VowelModel):
        return [model.recipe, model.finder.front_end] if model.finder else [model.recipe]
    return [model.system.front_end if isinstance(model, TierModel) else model.front_end]


def load_model(path: PathLike) -> Model:
    """Read a model of tiers, of vowels or for aligning. One that was trained on other encoder weights is refused."""
    kind, state = read_trained(Path(path))
    try:
        return KINDS[kind].from_state(state)
    except (KeyError, TypeError) as error:
        raise FileError(Path(path), "holds a model that this release does not know") from error


@cache
def shipped_model(kind: str) -> Model:
    if kind == "aligner":
        return shipped_phone_model()
    model = load_model(MODELS / f"english-{kind}.model")
    return replace(model, finder=shipped_phone_model()) if isinstance(model, VowelModel) else model


def as_model(given: PathLike | Wanted | None, wanted: type[Wanted]) -> Wanted:
    kind = next(kind for kind, each in KINDS.items() if each is wanted)
    model = shipped_model(kind) if given is None else load_model(given) if isinstance(given, str | Path) else given
    if not isinstance(model, wanted):
        raise UsageError(f"{given} is not a model for {kind}; `workbench train {kind}` makes one.")
    return model
