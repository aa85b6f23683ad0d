"""The results of a run that has not ended, so that the same command can take it up again."""

import hashlib
import json
import pickle
import sqlite3
import time
from contextlib import closing, suppress
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pydantic

from workbench.formats.audio import AudioFile
from workbench.storage import user_folder

_KEPT = 30 * 24 * 3600  # seconds


def fingerprint(*parts: object) -> str:
    """Changes with any value in `parts`, and with any file that they name."""
    return hashlib.sha256(json.dumps(parts, default=_described).encode()).hexdigest()


def _described(part: Any) -> object:
    if isinstance(part, Path):
        try:
            return str(part.absolute()), (status := part.stat()).st_mtime_ns, status.st_size
        except OSError:
            return str(part.absolute())
    if isinstance(part, AudioFile):
        return part.path, part.channel
    if isinstance(part, np.ndarray):
        return hashlib.sha256(part.tobytes()).hexdigest()
    if isinstance(part, pydantic.BaseModel):
        return part.model_dump()
    if is_dataclass(part):
        return [getattr(part, field.name) for field in fields(part)]
    raise TypeError(f"no fingerprint for {type(part)}")


def _checksum(key: str, value: bytes) -> bytes:
    return hashlib.sha256(key.encode() + value).digest()


def _is_damaged(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(path)) as store:
            return store.execute("PRAGMA quick_check").fetchall() != [("ok",)]
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        return getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY  # another run is using it


class Checkpoint:
    """Results by key. A checkpoint that cannot be read or written only costs the time to compute them again."""

    def __init__(self, name: str) -> None:
        self._path = user_folder() / "interrupted" / f"{name}.sqlite"
        self._store = sqlite3.connect(":memory:")
        self.is_resumed = False
        with suppress(OSError, sqlite3.Error):
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            for old in self._path.parent.iterdir():
                if old.stat().st_mtime < time.time() - _KEPT:
                    old.unlink()
            if self._path.exists() and _is_damaged(self._path):
                self._path.unlink()
            self.is_resumed = self._path.exists()
            self._store.close()
            self._store = sqlite3.connect(self._path, isolation_level=None)
            self._store.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                "CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, value BLOB, checksum BLOB)"
            )

    def get(self, key: str) -> Any:
        """What was put under `key`, or None if nothing was, or it is no longer as it was put."""
        with suppress(Exception):  # unpickling what other code wrote can raise anything
            for value, checksum in self._store.execute("SELECT value, checksum FROM results WHERE key = ?", [key]):
                if checksum == _checksum(key, value):
                    return pickle.loads(value)
        return None

    def put(self, key: str, value: object) -> None:
        pickled = pickle.dumps(value)
        with suppress(sqlite3.Error):
            self._store.execute("REPLACE INTO results VALUES (?, ?, ?)", [key, pickled, _checksum(key, pickled)])

    def close(self, keep: bool) -> None:
        self._store.close()
        with suppress(OSError):
            if not keep:
                self._path.unlink()
