"""A model is one safetensors file: arrays, and JSON that says how they fit together. Nothing in it is executed."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors
import safetensors.numpy

from workbench.acoustics.sound import Array
from workbench.errors import FileError, blaming
from workbench.formats.versioned import check_version
from workbench.storage import write_atomically

VERSION = 2
State = dict[str, Any]  # nested dicts and lists of JSON values and arrays
# The front ends of version 1 have been replaced, and are kept under these names.
_VERSION_1_NAMES = {"compact": "compact-0.2", "large": "large-0.2", "vocoder": "vocoder-0.2"}
# It named no weights. These are the hashes of those that its releases shipped and downloaded.
_VERSION_1_WEIGHTS = {"compact-0.2": "ec07106c7b5d4ac7", "large-0.2": "08e636884812dd0e+ec07106c7b5d4ac7"}


class ModelFile(NamedTuple):
    kind: str
    state: State
    encoders: dict[str, str]  # the hash of the weights of each encoder that the model was trained on


def write_model(path: Path, kind: str, state: State, encoders: dict[str, str] | None = None) -> None:
    arrays: dict[str, Array] = {}

    def store(array: Array) -> dict[str, str]:
        arrays[name := str(len(arrays))] = np.array(array, order="C")
        return {"$array": name}

    content = {"version": VERSION, "kind": kind, "encoders": encoders or {}, "state": state}
    description = json.dumps(content, default=store)
    write_atomically(path, safetensors.numpy.save(arrays, {"workbench": description}))


def read_model(path: Path) -> tuple[str, State]:
    """Read a model's kind and state, whatever weights it was trained on."""
    model = read_model_file(path)
    return model.kind, model.state


def read_model_file(path: Path) -> ModelFile:
    """Read a model of this version or an earlier one."""
    with blaming(path):
        path.open("rb").close()
    try:
        with safetensors.safe_open(path, "numpy") as file:

            def fetch(item: State) -> Any:
                return file.get_tensor(item["$array"]) if "$array" in item else item

            content = json.loads((file.metadata() or {})["workbench"], object_hook=fetch)
        check_version(path, content["version"], VERSION)
        kind, state = content["kind"], content["state"]
        if content["version"] > 1:
            return ModelFile(kind, state, dict(content["encoders"]))
        state = _with_earlier_names(state)
        return ModelFile(kind, state, _version_1_encoders(state))
    except (safetensors.SafetensorError, KeyError, ValueError, TypeError, AttributeError) as error:
        raise FileError(path, "not a workbench model, or damaged") from error


def _with_earlier_names(state: State) -> State:
    def renamed(key: str, value: Any) -> Any:
        if isinstance(value, dict):
            return _with_earlier_names(value)
        is_name = key in ("front_end", "recipe") and isinstance(value, str)
        return _VERSION_1_NAMES.get(value, value) if is_name else value

    return {key: renamed(key, value) for key, value in state.items()}


def _version_1_encoders(state: State) -> dict[str, str]:
    """An aligner named its encoder as its front end, a vowel model as its recipe, and a tier model in its system."""
    name = state.get("front_end") or state.get("recipe") or state.get("system", {}).get("front_end")
    return {name: _VERSION_1_WEIGHTS[name]} if name in _VERSION_1_WEIGHTS else {}
