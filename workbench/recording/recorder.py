"""Running a session.

One thread moves samples from the microphone to disk; another finds takes and obeys the operator.
"""

import math
import queue
import threading
from collections import deque
from collections.abc import Callable
from functools import partial

import numpy as np

from workbench.acoustics.endpoints import Detection, Detector
from workbench.acoustics.sound import Array
from workbench.errors import FileError, WorkbenchError
from workbench.formats.audio import AudioFile
from workbench.recording import checks
from workbench.recording.microphone import Microphone
from workbench.recording.session import Session
from workbench.recording.stream_file import StreamFile
from workbench.recording.take import Take

_WARM_UP = 0.5  # seconds; a cold device may lose or spoil them
_SHOWN = 4.0  # seconds kept for the live display


def _listen(samples: Array) -> Array:
    """The phone model is imported here, in the recorder's own thread, so that the window does not wait for it."""
    from workbench.alignment.listening import speech_and_vowels

    return speech_and_vowels(samples)


class Recorder:
    """`changed` is called from another thread after anything that a display should show; `took` with each accepted
    take.
    """

    def __init__(self, session: Session, changed: Callable[[], object], took: Callable[[Take], object]) -> None:
        self.session, self._changed, self._took = session, changed, took
        self.message, self.failure = "", ""
        self.last: Take | None = None
        self.recent: deque[Array] = deque(maxlen=round(_SHOWN / 0.025))
        self.is_paused = False
        self.begun: float | None = None  # when a manual take started
        self._now, self._deaf_until, self._has_sound = 0.0, _WARM_UP, False
        self._overflows: list[float] = []
        self._waiting: list[Detection] = []  # for their post-roll
        self._jobs: queue.SimpleQueue[Callable[[], object] | None] = queue.SimpleQueue()
        self._stopping = threading.Event()
        self._microphone = Microphone(session.setup)
        self.rate = self._microphone.rate
        if session.setup.rate not in (0, self.rate):
            self.message = f"The device refuses {session.setup.rate} Hz, so its own {self.rate} Hz is used."
        self._stream = StreamFile(session.new_stream(), self.rate, session.setup.bits)
        self._detector = Detector(self.rate, session.setup.pause, _listen)
        if session.setup.mode == "hands-free":  # The phone model is loaded before the first word needs it.
            self._jobs.put(partial(_listen, np.zeros(1600, np.float32)))
        self._threads = [threading.Thread(target=work, name="recording") for work in (self._capture, self._serve)]
        for thread in self._threads:
            thread.start()

    @property
    def is_running(self) -> bool:
        return self._threads[1].is_alive()

    @property
    def is_ready(self) -> bool:
        """Whether what is said now will become a take."""
        if self.session.setup.mode != "hands-free":
            return self.begun is not None and not self._stopping.is_set()
        return (
            bool(self.session.prompt)
            and not (self.is_paused or self._stopping.is_set())
            and self._now >= self._deaf_until
        )

    # The operator's commands, from any thread

    def start_or_stop(self) -> None:
        """Pause or go on, when hands-free."""
        self._jobs.put(self._start_or_stop)

    def reject(self) -> None:
        self._jobs.put(self._reject)

    def move(self, by: int) -> None:
        self._jobs.put(lambda: self._go_to(self.session.position + by))

    def rename_slipped(self) -> None:
        self._jobs.put(self._rename_slipped)

    def ignore(self, seconds: float) -> None:
        """While a take is replayed, which the microphone may hear."""
        self._jobs.put(lambda: setattr(self, "_deaf_until", self._stream.duration + seconds))

    def stop(self) -> None:
        self._stopping.set()
        for thread in self._threads:
            thread.join()

    # The two threads

    def _capture(self) -> None:
        try:
            with self._microphone:
                while not self._stopping.is_set():
                    samples, overflowed = self._microphone.read(self._stopping)
                    self._stream.write(samples)
                    self.recent.append(samples)
                    self._jobs.put(partial(self._hear, samples, overflowed))
        except WorkbenchError as error:
            self._fail(error)
        finally:
            self._stopping.set()
            self._stream.close()
            self._jobs.put(self._finish)
            self._jobs.put(None)

    def _serve(self) -> None:
        try:
            while job := self._jobs.get():
                before = self._state()
                try:
                    job()
                except WorkbenchError as error:
                    self._fail(error)
                if self._state() != before:
                    self._changed()
        finally:
            self._stopping.set()
            self._changed()

    def _state(self) -> tuple[object, ...]:
        return self.is_ready, self.session.position, self.last, self.message, self.failure, self.is_paused

    def _fail(self, error: WorkbenchError) -> None:
        cause = "The disk is full." if isinstance(error, FileError) and "No space" in error.cause else str(error)
        self.failure = (
            self.failure or f"Recording has stopped. {cause} What was captured is kept, and the session can be resumed."
        )
        self._stopping.set()

    def _hear(self, samples: Array, overflowed: bool, last: bool = False) -> None:
        self._overflows += [self._now] * overflowed
        self._now += len(samples) / self.rate
        self._has_sound = self._has_sound or bool(samples.any())
        if self.message == checks.SILENT_MICROPHONE or (self._now > 3 and not self._has_sound):
            self.message = "" if self._has_sound else checks.SILENT_MICROPHONE
        if self.session.setup.mode == "hands-free":
            self._waiting += self._detector.feed(samples, last)
        while self._waiting and (last or self._waiting[0].end + self.session.setup.post_roll <= self._now):
            word = self._waiting.pop(0)
            if self.session.setup.mode != "hands-free":
                self._take_between(word.start, word.end)
            elif self.session.prompt and not self.is_paused and word.start >= self._deaf_until - 0.1:
                self._take(word, "interrupted" if last and word.end > self._now - 0.1 else "")

    def _finish(self) -> None:
        if self.begun is not None:
            self._start_or_stop()
        self._hear(np.zeros(0, np.float32), False, last=True)

    def _start_or_stop(self) -> None:
        if self.session.setup.mode == "hands-free":
            self.is_paused = not self.is_paused
            self._deaf_until = max(self._deaf_until, self._now)
        elif self.begun is not None:
            self._waiting.append(Detection(self.begun, self._now, math.inf))
            self.begun = None
        elif not self._waiting and (self.session.prompt or self.session.setup.mode == "continuous"):
            self.session.begin(self._stream.path, self._now)
            self.begun = self._now

    def _take_between(self, start: float, end: float) -> None:
        """Between a manual start and stop. A whisper, in which no word is found, is kept from one to the other."""
        word = Detection(start, end, math.inf)
        if self.session.setup.mode == "manual":
            sound = AudioFile(self._stream.path).read(max(0.0, start - 2), end)
            found = [
                w
                for w in Detector(self.rate, listen=_listen).feed(sound.samples, last=True)
                if sound.start + w.end > start
            ]
            word = (
                Detection(sound.start + found[0].start, sound.start + found[-1].end, found[0].signal_to_noise)
                if found
                else word
            )
        self._take(word)

    def _take(self, word: Detection, rejected: str = "") -> None:
        stream, flags = AudioFile(self._stream.path, keep_offset=True), []
        overflowed = any(word.start - 0.1 <= time <= word.end for time in self._overflows)
        if self.session.setup.mode != "continuous":
            spoken = stream.read(word.start, word.end)
            rejected = rejected or checks.rejection(spoken, self.session.setup)
            flags = checks.flags(spoken, word.signal_to_noise, False)
        self.last = self.session.add_take(
            stream, word.start, word.end, rejected, tuple(dict.fromkeys(flags + ["dropout"] * overflowed))
        )
        self.message = f"Once more, please ({rejected})." if rejected else ""
        if not rejected:
            self._took(self.last)

    def _reject(self) -> None:
        if self.last and not self.last.rejected:
            self.session.reject(self.last, "by the operator")
            self.last = self.session.takes[self.last.number]
            if self.last.prompt is not None:
                self._go_to(self.last.prompt)

    def _rename_slipped(self) -> None:
        """A manual take that is under way keeps its prompt."""
        position, is_under_way = self.session.position, self._is_taking
        for take in self.session.rename_slipped():
            self.last = take
            self._took(take)
        if self.last:
            self.last = self.session.takes[self.last.number]
        if is_under_way:
            self.session.go_to(position)

    @property
    def _is_taking(self) -> bool:
        """Whether a manual take has begun and is not filed yet."""
        return self.begun is not None or bool(self._waiting and self.session.setup.mode != "hands-free")

    def _go_to(self, position: int) -> None:
        """What was begun under the old prompt must not be named after the new one."""
        if not self._is_taking:
            self.session.go_to(position)
            self._deaf_until, self.message = max(self._deaf_until, self._now + 0.1), ""
