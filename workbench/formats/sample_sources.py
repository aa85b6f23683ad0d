"""Where a file's samples come from: libsndfile if it can seek exactly in the file, and otherwise FFmpeg."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Protocol

import numpy as np
import soundfile

from workbench.acoustics.sound import Array
from workbench.errors import ContentError
from workbench.formats.long_wav import WRAP, LongWav

_BLOCK = 1 << 18


class SampleSource(Protocol):
    rate: int
    length: int
    channels: int
    subtype: str  # This is libsndfile's name for the kind of sample.
    track: int  # This says which of the file's audio tracks is read, counting from 0.
    tracks: int

    def blocks(self, spans: list[tuple[int, int]]) -> Iterator[tuple[int, int, Array]]:
        """Yield the (samples, channels) blocks in spans of sample numbers, each after its span's index and start."""

    def glimpses(self, firsts: Array, size: int) -> Iterator[Array]:
        """Yield blocks for a survey: about `size` samples from near each of the sample numbers `firsts`."""


def open_source(path: Path) -> SampleSource:
    # libsndfile only guesses the length of an MP3 file, and gives wrong samples after seeking in one.
    with suppress(soundfile.LibsndfileError, TypeError), soundfile.SoundFile(path) as file:
        if file.seekable() and not file.subtype.startswith("MPEG"):
            return Seekable(path, file)
    from workbench.formats.decoded import Decoded  # Loading FFmpeg would slow every start.

    return Decoded(path)


class Seekable:
    """A file that libsndfile reads. It is only open while being read."""

    track, tracks = 0, 1

    def __init__(self, path: Path, header: soundfile.SoundFile) -> None:
        self._path, self._long_wav = path, None
        self.rate: int = header.samplerate
        self.length: int = header.frames
        self.channels: int = header.channels
        self.subtype: str = header.subtype
        if header.format in ("WAV", "WAVEX") and path.stat().st_size > WRAP:
            self._long_wav = LongWav.of(path, header)
            with self._open() as file:
                self.length = file.frames

    @contextmanager
    def _open(self) -> Iterator[soundfile.SoundFile]:
        try:
            with self._long_wav.open() if self._long_wav else soundfile.SoundFile(self._path) as file:
                yield file
        except soundfile.LibsndfileError as error:
            self._path.stat()  # If the file has gone, this says so more plainly.
            raise ContentError(f"cannot be read as audio ({error.error_string.rstrip('.')})") from error

    def blocks(self, spans: list[tuple[int, int]]) -> Iterator[tuple[int, int, Array]]:
        with self._open() as file:
            for index, (at, stop) in enumerate(spans):
                if at < stop and file.tell() != at:
                    file.seek(at)
                while at < stop and len(block := file.read(min(_BLOCK, stop - at), "float32", always_2d=True)):
                    if self.subtype in ("FLOAT", "DOUBLE"):
                        np.nan_to_num(block, copy=False, posinf=0, neginf=0)
                    yield index, at, block
                    at += len(block)

    def glimpses(self, firsts: Array, size: int) -> Iterator[Array]:
        return (block for _, _, block in self.blocks([(first, first + size) for first in firsts.tolist()]))
