"""The English phone model that comes with the workbench."""

from functools import cache

from workbench.alignment.phone_model import PhoneModel
from workbench.corpus.conventions import Conventions
from workbench.formats.model_file import read_model
from workbench.storage import MODELS

PATH = MODELS / "english-aligner.model"


@cache
def shipped_phone_model() -> PhoneModel:
    return PhoneModel.from_state(read_model(PATH)[1])


def corpus_model(conventions: Conventions) -> PhoneModel:
    """The aligner learnt from the corpus's corrections, or else the shipped one."""
    return PhoneModel.from_state(read_model(path)[1]) if (path := conventions.own_aligner) else shipped_phone_model()


def starting_point(front_end: str) -> PhoneModel | None:
    """Heads on the compact encoder start from what the shipped one knows, so a few corrections go a long way."""
    return shipped_phone_model() if front_end == "compact" and PATH.exists() else None
