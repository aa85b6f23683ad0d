"""Writing a trained model with the hashes of its encoders' weights, and reading it only onto those weights."""

from collections.abc import Iterable
from pathlib import Path

from workbench.encoders.registry import ENCODERS
from workbench.errors import FileError
from workbench.formats.model_file import State, read_model_file, write_model


def write_trained(path: Path, kind: str, state: State, front_ends: Iterable[str]) -> None:
    """Write a model that was trained on these front ends, of which only the encoders have weights to name."""
    hashes = {name: ENCODERS[name].weights_hash() for name in front_ends if name in ENCODERS}
    write_model(path, kind, state, hashes)


def read_trained(path: Path) -> tuple[str, State]:
    """Read a model's kind and state, or refuse one whose encoder has other weights here."""
    model = read_model_file(path)
    for name, wanted in model.encoders.items():
        if name not in ENCODERS:
            raise FileError(path, f"was trained on the encoder “{name}”, which this release does not have")
        if (found := ENCODERS[name].weights_hash()) != wanted:
            cause = f"was trained on other weights of the encoder “{name}” ({wanted}) than those here ({found})"
            raise FileError(path, f"{cause}; get those weights, or train it again")
    return model.kind, model.state
