"""Everything that the microphone hears, written to a WAV file that is complete after every block."""

import wave
from contextlib import suppress
from pathlib import Path

import numpy as np

from workbench.acoustics.sound import Array
from workbench.errors import FileError, blaming

_MOST_BYTES = 4_000_000_000  # a WAV file can hold little more


class StreamFile:
    def __init__(self, path: Path, rate: int, bits: int) -> None:
        self.path, self.rate, self.length, self._width = path, rate, 0, bits // 8
        with blaming(path):
            self._file = path.open("xb")
        self._wave = wave.open(self._file, "wb")  # noqa: SIM115
        self._wave.setparams((1, self._width, rate, 0, "NONE", ""))

    @property
    def duration(self) -> float:
        return self.length / self.rate

    def write(self, samples: Array) -> None:
        if (self.length + len(samples)) * self._width > _MOST_BYTES:
            raise FileError(self.path, "has reached the 4 GB that a WAV file can hold; resume the session to go on")
        top = 1 << (8 * self._width - 1)
        steps = np.clip(np.rint(samples.astype(float) * top), -top, top - 1).astype("<i4")
        with blaming(self.path):
            self._wave.writeframes(
                steps.view(np.uint8).reshape(-1, 4)[:, : self._width].tobytes()
            )  # and updates the header
            self._file.flush()
        self.length += len(samples)

    def close(self) -> None:
        """A disk that is full has been reported by `write` already."""
        for part in (self._wave, self._file):
            with suppress(OSError):
                part.close()
