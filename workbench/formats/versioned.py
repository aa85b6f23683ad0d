"""What all of the product's own files share: a format version, and one way to say that they cannot be read."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from workbench.errors import FileError
from workbench.storage import read_bytes


class _Heading(msgspec.Struct):
    version: int


def to_json(content: object) -> bytes:
    """Many times faster than the standard library's, which counts when labels come by the hundred thousand."""
    return msgspec.json.encode(content, enc_hook=lambda number: number.item())  # NumPy's numbers


def check_version(path: Path, found: int, known: int) -> None:
    if found > known:
        raise FileError(path, "written by a newer release of the workbench")


@contextmanager
def blaming_damage(path: Path, cause: str = "damaged") -> Iterator[None]:
    """Turn the errors of taking unexpected JSON apart into one that names `path`."""
    try:
        yield
    except (msgspec.DecodeError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise FileError(path, f"{cause} ({error})") from error


@contextmanager
def reading_json(path: Path, known: int, shape: Any = dict, cause: str = "damaged") -> Iterator[dict[str, Any]]:
    with blaming_damage(path, cause):
        data = read_bytes(path)
        check_version(path, msgspec.json.decode(data, type=_Heading).version, known)
        yield msgspec.json.decode(data, type=shape)
