"""Playing spans of audio through one output stream, which stays open so that no start or end is lost."""

import atexit
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.acoustics.sound import Array
from workbench.errors import WorkbenchError
from workbench.formats.audio import AudioFile
from workbench.playback.devices import DeviceError, portaudio
from workbench.playback.stretch import blocks

_BLOCK = 0.01  # seconds written at a time, and so the delay in stopping
_LATENCY = 0.06
_WARM_UP = 0.5  # seconds of silence for a device that has just been opened
_IDLE = 300  # seconds after which the device is let go, so that the computer may sleep


@dataclass
class Playing:
    audio: AudioFile
    spans: Sequence[tuple[float, float]]
    speed: float = 1.0
    loop: bool = False
    gap: float = 0.0  # silence between spans
    heard_at: float | None = None  # by the monotonic clock, when the first sample reached the loudspeaker

    def samples(self, rate: int) -> Iterator[Array]:
        import soxr

        while True:
            for number, (start, end) in enumerate(self.spans):
                yield np.zeros(round(self.gap * rate) if number else 0, np.float32)
                resampler = soxr.ResampleStream(self.audio.rate, rate, 1)
                for block in blocks(self.audio, start, end, self.speed):
                    yield block if rate == self.audio.rate else resampler.resample_chunk(block)
                yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)
            if not self.loop:
                return

    def position(self) -> float | None:
        """The time in the recording that is being heard; None once it is all over."""
        lengths = [(end - start) / self.speed + self.gap for start, end in self.spans]
        elapsed = max(0.0, time.monotonic() - self.heard_at) if self.heard_at else 0.0
        elapsed = elapsed % sum(lengths) if self.loop else elapsed
        for (start, end), length in zip(self.spans, lengths, strict=True):
            if elapsed < length:
                return min(end, start + elapsed * self.speed)
            elapsed -= length
        return None


class Player:
    """`complain` is called, from another thread, when something that was asked for cannot be played."""

    def __init__(self, complain: Callable[[WorkbenchError], None]) -> None:
        self.playing: Playing | None = None
        self._complain = complain
        self._wanted, self._closed = threading.Event(), False
        self._device, self._is_suspended = threading.Lock(), False
        self._thread = threading.Thread(target=self._serve, name="playback", daemon=True)
        self._thread.start()

    def warm_up(self) -> None:
        self._wanted.set()

    def play(self, playing: Playing) -> None:
        if sum(end - start for start, end in playing.spans) * playing.audio.rate >= 1:
            self.playing = playing
            self._wanted.set()

    def stop(self) -> None:
        self.playing = None

    def position(self) -> float | None:
        return playing.position() if (playing := self.playing) else None

    @contextmanager
    def suspended(self) -> Iterator[None]:
        """With the device let go, as PortAudio needs before it looks for new ones."""
        self.playing, self._is_suspended = None, True
        with self._device:
            self._is_suspended = False
            yield

    def close(self) -> None:
        self._closed = True
        self._wanted.set()
        self._thread.join(2)

    def _serve(self) -> None:
        while not self._closed and self._wanted.wait() and not self._closed:
            try:
                self._run_stream()
            except WorkbenchError as error:
                self._wanted.clear()
                if self.playing:
                    self.playing = None
                    self._complain(error)

    def _run_stream(self) -> None:
        sounddevice = portaudio()
        atexit.register(self.close)  # runs before PortAudio's own shutdown, which a stream in use does not survive
        try:
            with self._device, sounddevice.OutputStream(channels=1, dtype="float32", latency=_LATENCY) as stream:
                self._feed(stream)
        except sounddevice.PortAudioError as error:
            raise DeviceError(f"No sound output can be used ({error.args[0]}).") from error
        finally:
            atexit.unregister(self.close)

    def _feed(self, stream: Any) -> None:
        rate = int(stream.samplerate)
        silence = np.zeros(round(_BLOCK * rate), np.float32)
        played, idle, warm = None, 0.0, time.monotonic() + _WARM_UP
        while not (self._closed or self._is_suspended) and (idle < _IDLE or self._wanted.is_set()):
            self._wanted.clear()
            playing = self.playing
            if playing is None or playing is played or time.monotonic() < warm:
                stream.write(silence)
                idle += _BLOCK
                continue
            played, idle = playing, 0.0
            parts = (
                block[at : at + len(silence)]
                for block in playing.samples(rate)
                for at in range(0, len(block), len(silence))
            )
            for part in parts:
                if self.playing is not playing or self._closed:
                    break
                playing.heard_at = playing.heard_at or time.monotonic() + stream.latency
                stream.write(np.ascontiguousarray(part))
