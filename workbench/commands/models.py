"""Saving and loading models."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TypeVar

from workbench.alignment.phone_model import PhoneModel
from workbench.alignment.shipped import shipped_phone_model
from workbench.commands.inputs import PathLike
from workbench.errors import FileError, UsageError
from workbench.formats.model_file import read_model, write_model
from workbench.storage import MODELS
from workbench.tiers.model import TierModel
from workbench.vowels.recipes import VowelModel

Model = TierModel | VowelModel | PhoneModel
Wanted = TypeVar("Wanted", TierModel, VowelModel, PhoneModel)
KINDS: dict[str, type[Model]] = {"tiers": TierModel, "vowels": VowelModel, "aligner": PhoneModel}


def save_model(model: Model, path: Path) -> None:
    write_model(path, next(kind for kind, wanted in KINDS.items() if isinstance(model, wanted)), model.state())


def load_model(path: PathLike) -> Model:
    kind, state = read_model(Path(path))
    try:
        return KINDS[kind].from_state(state)
    except (KeyError, TypeError) as error:
        raise FileError(Path(path), "holds a model that this release does not know") from error


@cache
def _shipped(kind: str) -> Model:
    if kind == "aligner":
        return shipped_phone_model()
    model = load_model(MODELS / f"english-{kind}.model")
    return replace(model, finder=shipped_phone_model()) if isinstance(model, VowelModel) else model


def as_model(given: PathLike | Wanted | None, wanted: type[Wanted]) -> Wanted:
    kind = next(kind for kind, each in KINDS.items() if each is wanted)
    model = _shipped(kind) if given is None else load_model(given) if isinstance(given, str | Path) else given
    if not isinstance(model, wanted):
        raise UsageError(f"{given} is not a model for {kind}; `workbench train {kind}` makes one.")
    return model
