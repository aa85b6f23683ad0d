"""Reading any span of a soundtrack, which is decoded in order, only as far as is asked, into a bounded cache on disk.

Seeking in compressed sound is not exact to the sample, so a chunk always comes from a decoder that began at the start.
"""

import hashlib
import io
import os
import threading
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from functools import lru_cache
from pathlib import Path

import numpy as np
from cachetools import LRUCache, cached

from workbench.acoustics.sound import Array
from workbench.errors import FileError
from workbench.formats.soundtrack import Soundtrack
from workbench.storage import cache_folder, prune, write_atomically

DISK_BYTES = 4_000_000_000
CHUNK = 1 << 20  # samples of each channel
_VERSION = 2  # of the rules by which samples are placed
_OPEN_DECODERS = 16


class Decoded:
    """A file's soundtrack, as it is at this moment."""

    def __init__(self, path: Path) -> None:
        status = path.stat()
        identity = _VERSION, CHUNK, str(path.resolve()), status.st_mtime_ns, status.st_ctime_ns, status.st_size
        self._key = hashlib.sha256(repr(identity).encode()).hexdigest()[:32]
        self._track = track = _soundtrack(path.absolute(), self._key)
        self.rate, self.length, self.channels, self.subtype = track.rate, track.length, track.channels, track.subtype
        self.track, self.tracks = track.track, track.tracks

    def blocks(self, spans: list[tuple[int, int]]) -> Iterator[tuple[int, int, Array]]:
        """Yield the (samples, channels) blocks in spans of sample numbers, each after its span's index and start."""
        decoder, held, chunk = _decoder(self._track, self._key), -1, np.zeros(0)
        for index, (at, stop) in enumerate(spans):
            while at < stop:
                number, offset = divmod(at, CHUNK)
                if number != held:
                    held, chunk = number, decoder.chunk(number)
                yield index, at, (block := np.array(chunk[offset : offset + stop - at]))
                at += len(block)

    def glimpses(self, firsts: Array, size: int) -> Iterator[Array]:
        if self._track.can_seek and self.length > CHUNK:
            return self._track.glimpses(firsts, size)
        spans = [(first, min(first + size, self.length)) for first in firsts.tolist()]
        return (block for _, _, block in self.blocks(spans))


@lru_cache(maxsize=4096)
def _soundtrack(path: Path, key: str) -> Soundtrack:
    return Soundtrack.of(path)


class _Decoder:
    """One file's chunks. A cache that cannot be read or written only costs time."""

    def __init__(self, track: Soundtrack, key: str) -> None:
        self._track, self._key, self._lock = track, key, threading.Lock()
        self._coming = _chunks(track)
        self._number, self._latest = -1, np.zeros(0)

    def chunk(self, number: int) -> Array:
        if (stored := self._stored(number)) is not None:
            return stored
        with self._lock:
            if (stored := self._stored(number)) is not None:  # Another thread has just decoded it.
                return stored
            if number < self._number:
                self._restart()
            try:
                while self._number < number:
                    self._latest, self._number = next(self._coming), self._number + 1
                    self._store()
            except BaseException:
                self._restart()
                raise
            if (number + 1) * CHUNK >= self._track.length:
                self._coming.close()
            return self._latest

    def _restart(self) -> None:
        self._coming, self._number = _chunks(self._track), -1

    def _path(self, number: int) -> Path:
        return cache_folder() / "sound" / f"{self._key}-{number}.npy"

    def _stored(self, number: int) -> Array | None:
        with suppress(OSError, ValueError, EOFError):
            os.utime(self._path(number))
            stored = np.load(self._path(number), mmap_mode="r")
            if stored.shape == (min(CHUNK, self._track.length - number * CHUNK), self._track.channels):
                return stored
        return None

    def _store(self) -> None:
        """A recording of one chunk stays in memory, since decoding it again takes no longer than writing it."""
        if self._track.length > CHUNK and self._stored(self._number) is None:
            np.save(buffer := io.BytesIO(), self._latest)
            with suppress(FileError, OSError):
                write_atomically(path := self._path(self._number), buffer.getvalue())
                prune(path.parent, DISK_BYTES)


@cached(LRUCache(_OPEN_DECODERS), lock=threading.Lock())
def _decoder(track: Soundtrack, key: str) -> _Decoder:
    return _Decoder(track, key)


def _chunks(track: Soundtrack) -> Generator[Array]:
    """Cut the whole of a soundtrack into chunks, with silence wherever nothing was decoded."""
    with closing(track.decode()) as blocks:
        waiting = next(blocks, None)
        for first in range(0, track.length, CHUNK):
            chunk = np.zeros((min(CHUNK, track.length - first), track.channels), np.float32)
            while waiting:
                position, block = waiting
                inside = block[max(0, first - position) : max(0, first + len(chunk) - position)]
                chunk[max(0, position - first) :][: len(inside)] = inside
                if position + len(block) > first + len(chunk):
                    break
                waiting = next(blocks, None)
            yield chunk
