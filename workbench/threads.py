"""Mapping a function over items on every core, in threads, with progress reports."""

from collections.abc import Callable, Iterable
from itertools import count
from typing import TypeVar

from workbench.cores import parallel
from workbench.errors import FileError
from workbench.progress import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")


def map_all(
    function: Callable[[Item], Result], items: Iterable[Item], progress: Progress, message: str
) -> list[Result]:
    """Return every item's result, in order. The first error ends the work."""
    items, done = list(items), count(1)

    def step(item: Item) -> Result:
        progress.check()
        result = function(item)
        progress.report(next(done) / len(items), message)
        return result

    progress.report(0, message)
    return parallel(step, items)


def map_readable(
    function: Callable[[Item], Result], items: Iterable[Item], progress: Progress, message: str
) -> list[Result]:
    """Return the results in order, without those of items that raise `FileError`, which are reported as problems."""

    def attempt(item: Item) -> Result | FileError:
        try:
            return function(item)
        except FileError as error:
            return error

    outcomes = map_all(attempt, items, progress, message)
    progress.complain(outcome for outcome in outcomes if isinstance(outcome, FileError))
    return [outcome for outcome in outcomes if not isinstance(outcome, FileError)]
