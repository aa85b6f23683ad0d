"""The English phone model that comes with the workbench."""

from functools import cache

from workbench.alignment.phone_model import PhoneModel
from workbench.corpus.conventions import Conventions
from workbench.encoders.stored_models import read_trained
from workbench.storage import MODELS

PATH = MODELS / "english-aligner.model"


@cache
def shipped_phone_model() -> PhoneModel:
    return PhoneModel.from_state(read_trained(PATH)[1])


def corpus_model(conventions: Conventions) -> PhoneModel:
    """The aligner learnt from the corpus's corrections, or else the shipped one."""
    return PhoneModel.from_state(read_trained(path)[1]) if (path := conventions.own_aligner) else shipped_phone_model()


def starting_point(front_end: str) -> PhoneModel | None:
    """Heads on the shipped aligner's encoder start from what it knows, so a few corrections go a long way."""
    return shipped_phone_model() if PATH.exists() and front_end == shipped_phone_model().front_end else None
