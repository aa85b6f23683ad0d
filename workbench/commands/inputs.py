"""What every command does with its arguments."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from warnings import warn

from workbench.corpus.corpus import Corpus
from workbench.progress import Progress

PathLike = str | Path
Source = PathLike | Corpus


def as_corpus(source: Source) -> Corpus:
    return source if isinstance(source, Corpus) else Corpus(source)


@contextmanager
def reporting(progress: Progress | None) -> Iterator[Progress]:
    """A caller who gives no `Progress` to collect failed files hears of them as warnings."""
    own = progress or Progress()
    try:
        yield own
    finally:
        for problem in own.problems if progress is None else ():
            warn(str(problem), stacklevel=4)
