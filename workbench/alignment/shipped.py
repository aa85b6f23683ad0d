"""The English phone model that comes with the workbench."""

from functools import cache

from workbench.alignment.phone_model import PhoneModel
from workbench.corpus.conventions import Conventions
from workbench.corpus.shelf import Shelf
from workbench.encoders.stored_models import read_trained
from workbench.errors import FileError
from workbench.storage import MODELS

PATH = MODELS / "english-aligner.model"


@cache
def shipped_phone_model() -> PhoneModel:
    return PhoneModel.from_state(read_trained(PATH)[1])


def corpus_model(conventions: Conventions) -> PhoneModel:
    """The aligner that has been chosen for the corpus, or else the shipped one."""
    if not (path := Shelf(conventions.home).in_use("aligner")):
        return shipped_phone_model()
    kind, state = read_trained(path)
    if kind != "aligner":
        raise FileError(path, "is the corpus's aligner, but holds another kind of model")
    return PhoneModel.from_state(state)


def starting_point(front_end: str) -> PhoneModel | None:
    """Heads on the shipped aligner's encoder start from what it knows, so a few corrections go a long way."""
    return shipped_phone_model() if PATH.exists() and front_end == shipped_phone_model().front_end else None
