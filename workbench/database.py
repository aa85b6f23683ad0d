"""SQLite files in the user's folder, for what is worth remembering but must never stop the work."""

import os
import sqlite3
import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from workbench.storage import user_folder

_LOCK = threading.RLock()


@lru_cache(maxsize=8)
def _connection(path: Path, schema: str, process: int) -> sqlite3.Connection:
    """A connection for each `process`, since one must not cross a fork. A damaged file is started afresh."""
    path.parent.mkdir(parents=True, exist_ok=True)
    connection = sqlite3.connect(path, timeout=30, check_same_thread=False)
    try:
        connection.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; {schema}")
    except sqlite3.DatabaseError as error:
        connection.close()
        if error.sqlite_errorcode not in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
            raise
        path.unlink()
        return _connection(path, schema, process)
    return connection


class Database:
    """One that cannot be read finds nothing, and one that cannot be written forgets."""

    def __init__(self, name: str, schema: str) -> None:
        self._name, self._schema = name, schema

    def _connect(self) -> sqlite3.Connection:
        return _connection(user_folder() / self._name, self._schema, os.getpid())

    def query(self, statement: str, *values: object) -> list[Any]:
        with _LOCK, suppress(OSError, sqlite3.Error):
            return self._connect().execute(statement, values).fetchall()
        return []

    def change(self, *statements: tuple[str, list[tuple[object, ...]]]) -> None:
        """Run each statement once for each of its rows of values, all in one transaction."""
        with _LOCK, suppress(OSError, sqlite3.Error), self._connect() as connection:
            for statement, rows in statements:
                connection.executemany(statement, rows)
