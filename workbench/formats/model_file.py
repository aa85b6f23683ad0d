"""A model is one safetensors file: arrays, and JSON that says how they fit together. Nothing in it is executed."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from workbench.acoustics.sound import Array
from workbench.errors import FileError, blaming
from workbench.formats.versioned import check_version
from workbench.storage import write_atomically

VERSION = 1
State = dict[str, Any]  # nested dicts and lists of JSON values and arrays


def write_model(path: Path, kind: str, state: State) -> None:
    arrays: dict[str, Array] = {}

    def store(array: Array) -> dict[str, str]:
        arrays[name := str(len(arrays))] = np.array(array, order="C")
        return {"$array": name}

    description = json.dumps({"version": VERSION, "kind": kind, "state": state}, default=store)
    write_atomically(path, safetensors.numpy.save(arrays, {"workbench": description}))


def read_model(path: Path) -> tuple[str, State]:
    """A model's kind and state."""
    with blaming(path):
        path.open("rb").close()
    try:
        with safetensors.safe_open(path, "numpy") as file:

            def fetch(item: State) -> Any:
                return file.get_tensor(item["$array"]) if "$array" in item else item

            content = json.loads((file.metadata() or {})["workbench"], object_hook=fetch)
        check_version(path, content["version"], VERSION)
        return content["kind"], content["state"]
    except (safetensors.SafetensorError, KeyError, ValueError) as error:
        raise FileError(path, "not a workbench model, or damaged") from error
