"""Features remembered by the content of the audio: in memory, and if they are slow to compute, on disk.

Both are bounded.
"""

import hashlib
import io
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
from cachetools import LRUCache

from workbench.acoustics.sound import Array, Sound
from workbench.errors import FileError
from workbench.storage import cache_folder, prune, write_atomically

MEMORY_BYTES, DISK_BYTES = 400_000_000, 4_000_000_000
_VERSION = 1  # of what the front ends compute
_MEMORY: LRUCache[str, Array] = LRUCache(MEMORY_BYTES, getsizeof=lambda array: array.nbytes)
_LOCK = threading.Lock()


def cached_features(name: str, sound: Sound, compute: Callable[[Sound], Array], on_disk: bool = False) -> Array:
    key = f"{name}-{_VERSION}-{sound.rate:g}-{hashlib.sha1(sound.samples.data, usedforsecurity=False).hexdigest()}"
    with _LOCK:
        features = _MEMORY.get(key)
    if features is None:
        features = _from_disk(cache_folder() / f"{key}.npy", lambda: compute(sound)) if on_disk else compute(sound)
        with _LOCK, suppress(ValueError):  # raised for what is larger than the whole cache
            _MEMORY[key] = features
    return features


def _from_disk(path: Path, compute: Callable[[], Array]) -> Array:
    """A cache that cannot be read or written only costs time."""
    with suppress(OSError, ValueError, EOFError):
        os.utime(path)
        return np.load(path)
    features, buffer = compute(), io.BytesIO()
    np.save(buffer, features)
    with suppress(FileError, OSError):
        write_atomically(path, buffer.getvalue())
        prune(path.parent, DISK_BYTES)
    return features
