"""Writing tables, reports, figures and other outputs without destroying a file that the workbench did not make.

A digest of each output is remembered. A file that still has such a digest holds nobody's work, and may be replaced.
"""

import hashlib
import os
from pathlib import Path

from workbench.database import Database
from workbench.errors import FileError, blaming
from workbench.storage import keep_beside, write_atomically

_MADE = Database(
    "outputs.sqlite",
    "CREATE TABLE IF NOT EXISTS made (path BLOB PRIMARY KEY, digest BLOB);"
    "CREATE INDEX IF NOT EXISTS made_digest ON made (digest)",
)


def _digest(path: Path) -> bytes:
    """The digest of a file's content and extension, so that no kind of output is replaced by another."""
    with blaming(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest() + os.fsencode(path.suffix.lower())


def _key(path: Path) -> bytes:
    return os.fsencode(path.resolve())


def remember_output(path: Path) -> None:
    _MADE.change(("REPLACE INTO made VALUES (?, ?)", [(_key(path), _digest(path))]))


def is_free(path: Path) -> bool:
    """Whether nothing is at `path` but an empty file, or an output that has not changed since it was written."""
    with blaming(path):
        if not path.exists() or (path.is_file() and not path.stat().st_size):
            return True
    return bool(_MADE.query("SELECT 1 FROM made WHERE digest = ?", _digest(path)))


def is_own_output(path: Path) -> bool:
    """Whether the file is the very one that the workbench last wrote at `path`."""
    return bool(_MADE.query("SELECT 1 FROM made WHERE path = ? AND digest = ?", _key(path), _digest(path)))


def check_output(path: Path, opening: bytes = b"") -> bool:
    """Refuse a path whose file may hold someone's work, and return whether it must first be kept beside the new one.

    That is so for a file that starts with `opening`, as ours of its kind do, but of which nothing is remembered.
    It may have been written on another computer, and may or may not have been edited since.
    """
    if is_free(path):
        return False
    if _MADE.query("SELECT 1 FROM made WHERE path = ?", _key(path)):
        raise FileError(path, "has been changed since the workbench wrote it; choose another name, or delete it first")
    with blaming(path), path.open("rb") as file:
        if opening and file.read(len(opening)) == opening:
            return True
    raise FileError(
        path, "is there already, and the workbench did not make it; choose another name, or delete it first"
    )


def write_output(path: Path, content: str | bytes, opening: bytes = b"") -> None:
    """Write an output, as far as `check_output` allows. A file that holds the same already is left as it is."""
    data = content.encode() if isinstance(content, str) else content
    with blaming(path):
        is_same = path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data
    if not is_same:
        if check_output(path, opening):
            keep_beside(path)
        write_atomically(path, data)
    remember_output(path)
