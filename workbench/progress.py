"""The one channel from long work back to its caller: how far it is, what it has to say, and whether to stop."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from workbench.errors import FileError


class Cancelled(Exception):
    """Raised inside long work once its `Progress` has been cancelled."""


@dataclass(frozen=True)
class Remarks:
    """The files that could not be used, and what the user should know though nothing failed. Each is kept once."""

    problems: list[FileError] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    _said: set[str] = field(default_factory=set)

    def add(self, remark: FileError | str) -> None:
        if str(remark) in self._said:
            return
        self._said.add(str(remark))
        if isinstance(remark, FileError):
            self.problems.append(remark)
        else:
            self.notes.append(remark)


@dataclass(frozen=True)
class Progress:
    """Passed to long work, which calls `listener(fraction, message)` and adds to `remarks`."""

    listener: Callable[[float, str], None] = lambda fraction, message: None
    cancelled: threading.Event = field(default_factory=threading.Event)
    remarks: Remarks = field(default_factory=Remarks)
    start: float = 0.0
    end: float = 1.0

    @property
    def problems(self) -> list[FileError]:
        return self.remarks.problems

    @property
    def notes(self) -> list[str]:
        return self.remarks.notes

    def complain(self, problems: Iterable[FileError]) -> None:
        for problem in problems:
            self.remarks.add(problem)

    def note(self, *notes: str) -> None:
        for note in notes:
            self.remarks.add(note)

    def cancel(self) -> None:
        self.cancelled.set()

    def check(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled

    def report(self, fraction: float, message: str) -> None:
        self.check()
        self.listener(self._overall(fraction), message)

    def part(self, start: float, end: float) -> "Progress":
        """The progress of a step that takes this share of the whole."""
        return replace(self, start=self._overall(start), end=self._overall(end))

    def share(self, index: int, count: int) -> "Progress":
        """The progress of one among equal steps."""
        return self.part(index / count, (index + 1) / count)

    def titled(self, title: str) -> "Progress":
        """The same progress, with `title` before each message."""
        return replace(self, listener=lambda fraction, message: self.listener(fraction, f"{title}: {message}"))

    def silent(self) -> "Progress":
        """The progress of steps that run side by side: they can be cancelled, but do not move the bar."""
        return replace(self, listener=lambda fraction, message: None)

    def apart(self, listener: Callable[[float, str], None]) -> "Progress":
        """The progress of one file's work: it is cancelled with the whole, but keeps its own remarks."""
        return Progress(listener, self.cancelled)

    def _overall(self, fraction: float) -> float:
        return self.start + fraction * (self.end - self.start)
