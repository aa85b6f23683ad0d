"""Progress reports and cancellation."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import count
from typing import TypeVar

from workbench.cores import parallel
from workbench.errors import FileError

Item = TypeVar("Item")
Result = TypeVar("Result")


class Cancelled(Exception):
    """Raised inside long work once its `Progress` has been cancelled."""


@dataclass(frozen=True)
class Progress:
    """Passed to long work, which calls `listener(fraction, message)` and collects the files that failed."""

    listener: Callable[[float, str], None] = lambda fraction, message: None
    cancelled: threading.Event = field(default_factory=threading.Event)
    problems: list[FileError] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what the user should know, though nothing failed
    start: float = 0.0
    end: float = 1.0
    _said: set[str] = field(default_factory=set)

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
        """With `title` before each message."""
        return replace(self, listener=lambda fraction, message: self.listener(fraction, f"{title}: {message}"))

    def silent(self) -> "Progress":
        """For steps that run side by side: they can be cancelled, but do not move the bar."""
        return replace(self, listener=lambda fraction, message: None)

    def each(self, function: Callable[[Item], Result], items: Iterable[Item], message: str) -> list[Result]:
        """Run on every core, in threads."""
        items, done = list(items), count(1)

        def step(item: Item) -> Result:
            self.check()
            result = function(item)
            self.report(next(done) / len(items), message)
            return result

        self.report(0, message)
        return parallel(step, items)

    def map(self, function: Callable[[Item], Result], items: Iterable[Item], message: str) -> list[Result]:
        """As `each`, but an item that raises `FileError` joins `problems` and is left out of the results."""

        def attempt(item: Item) -> Result | FileError:
            try:
                return function(item)
            except FileError as error:
                return error

        outcomes = self.each(attempt, items, message)
        self.complain(outcome for outcome in outcomes if isinstance(outcome, FileError))
        return [outcome for outcome in outcomes if not isinstance(outcome, FileError)]

    def complain(self, problems: Iterable[FileError]) -> None:
        """Record problems, each once."""
        self.problems.extend(problem for problem in problems if self._is_new(str(problem)))

    def note(self, *notes: str) -> None:
        self.notes.extend(filter(self._is_new, notes))

    def apart(self, listener: Callable[[float, str], None]) -> "Progress":
        """For one file's work: it is cancelled with the whole, but keeps its own problems and notes."""
        return Progress(listener, self.cancelled)

    def _is_new(self, text: str) -> bool:
        is_new = text not in self._said
        self._said.add(text)
        return is_new

    def _overall(self, fraction: float) -> float:
        return self.start + fraction * (self.end - self.start)
