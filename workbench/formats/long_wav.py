"""WAV files of over 4 GB, whose 32-bit size fields have wrapped round or stuck at their highest value."""

import io
import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import soundfile

from workbench.errors import ContentError

WRAP = 1 << 32
_MOST_METADATA = 1 << 24  # More bytes than this after the samples are taken to be samples too.
_RAW_SUBTYPES = ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW", "ALAW")


@dataclass(frozen=True)
class LongWav:
    """Where the samples of such a file lie, in bytes, and how they are coded."""

    path: Path
    start: int
    size: int
    rate: int
    channels: int
    subtype: str

    @classmethod
    def of(cls, path: Path, header: soundfile.SoundFile) -> "LongWav":
        with path.open("rb") as file:
            if file.read(12)[:4] != b"RIFF" or header.subtype not in _RAW_SUBTYPES:
                raise ContentError("its header is shorter than the file; convert it to RF64 or FLAC")
            declared = _seek_samples(file)
            start = file.tell()
        rest = path.stat().st_size - start
        metadata = (rest - declared) % WRAP
        has_wrapped = metadata <= _MOST_METADATA and declared != WRAP - 1
        size = rest - metadata if has_wrapped else rest
        return cls(path, start, size, header.samplerate, header.channels, header.subtype)

    @contextmanager
    def open(self) -> Iterator[soundfile.SoundFile]:
        """The samples, as a file without a header."""
        with (
            _Slice(self.path, self.start, self.size) as samples,
            soundfile.SoundFile(samples, "r", self.rate, self.channels, self.subtype, "LITTLE", "RAW") as file,
        ):
            yield file


def _seek_samples(file: BinaryIO) -> int:
    """Move from one of a file's chunks to its first sample, and return the size that the samples are said to have."""
    while len(header := file.read(8)) == 8:
        name, size = struct.unpack("<4sI", header)
        if name == b"data":
            return size
        file.seek(size + size % 2, os.SEEK_CUR)
    raise ContentError("holds no samples")


class _Slice(io.FileIO):
    """Part of a file, whose positions are counted as if it were the whole."""

    def __init__(self, path: Path, start: int, size: int) -> None:
        super().__init__(path)
        self._start, self._size = start, size
        self.seek(0)

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        origin = {os.SEEK_SET: 0, os.SEEK_CUR: self.tell(), os.SEEK_END: self._size}[whence]
        return super().seek(self._start + origin + offset) - self._start

    def tell(self) -> int:
        return super().tell() - self._start
