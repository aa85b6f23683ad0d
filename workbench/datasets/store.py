"""Keeping values in a temporary file, so that memory does not grow with the corpus."""

import pickle
import sqlite3
import threading
import weakref
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

from cachetools import LRUCache

from workbench.errors import WorkbenchError

Key = TypeVar("Key")
Value = TypeVar("Value")
RECENT_BYTES = 4_000_000  # So many bytes of the values last used, as they are stored, are also held in memory.
_FEWEST_RECENT = 16  # So many values are held however large they are, since a long recording's are asked for often.


class TemporaryStore:
    """Values by number, for any thread. The file is private to this process, and is deleted with the store."""

    def __init__(self) -> None:
        # With no path, SQLite makes a file that nothing else can open, on a disk rather than in /tmp if it can.
        self._database = sqlite3.connect("", check_same_thread=False, isolation_level=None)
        weakref.finalize(self, self._database.close)
        self._database.executescript("PRAGMA journal_mode = OFF; CREATE TABLE kept (value BLOB)")
        largest = RECENT_BYTES // _FEWEST_RECENT
        self._recent: LRUCache[int, tuple[Any, int]] = LRUCache(RECENT_BYTES, lambda kept: min(kept[1], largest))
        self._lock = threading.Lock()

    def put(self, value: object) -> int:
        """Keep a value that will not be changed, and return its number."""
        data = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
        with self._lock:
            try:
                number = self._database.execute("INSERT INTO kept VALUES (?)", (data,)).lastrowid
            except sqlite3.Error as error:
                raise WorkbenchError(f"Results could not be kept in a temporary file: {error}.") from error
            assert number is not None
            self._recent[number] = value, len(data)
        return number

    def get(self, number: int) -> Any:
        with self._lock:
            if (kept := self._recent.get(number)) is None:
                (data,) = self._database.execute("SELECT value FROM kept WHERE rowid = ?", (number,)).fetchone()
                kept = self._recent[number] = pickle.loads(data), len(data)
        return kept[0]


class StoredMapping(Mapping[Key, Value]):
    """A mapping whose keys are in memory, and whose values are in a store."""

    def __init__(self, store: TemporaryStore) -> None:
        self._store = store
        self._numbers: dict[Key, int] = {}

    def __setitem__(self, key: Key, value: Value) -> None:
        self._numbers[key] = self._store.put(value)

    def __getitem__(self, key: Key) -> Value:
        return self._store.get(self._numbers[key])

    def __contains__(self, key: object) -> bool:
        return key in self._numbers

    def __iter__(self) -> Iterator[Key]:
        return iter(self._numbers)

    def __len__(self) -> int:
        return len(self._numbers)

    def put_in_order(self, keys: list[Key]) -> None:
        """Arrange what threads have added in the order of `keys`, which must hold all of them."""
        self._numbers = {key: self._numbers[key] for key in keys if key in self._numbers}
