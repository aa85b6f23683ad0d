"""What every command does with its arguments."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from warnings import warn

from workbench.corpus.corpus import Corpus
from workbench.corpus.shelf import Shelf
from workbench.progress import Progress

PathLike = str | Path
CorpusLike = PathLike | Corpus


def as_corpus(source: CorpusLike, dictionary: PathLike | None = None, language: str | None = None) -> Corpus:
    """`dictionary` and `language` take the place of the corpus's own settings."""
    corpus = source if isinstance(source, Corpus) else Corpus(source)
    changes = {"dictionary": dictionary and str(Path(dictionary).absolute()), "language": language}
    changes = {name: value for name, value in changes.items() if value}
    return (
        corpus.with_changes(corpus.catalogue.settings.model_copy(update=changes), corpus.labels.unsaved)
        if changes
        else corpus
    )


def chosen_model(corpus: Corpus, job: str, progress: Progress) -> Path | None:
    """The corpus's own model for a job, if it has one, which is then named in a note."""
    if path := Shelf(corpus.catalogue.home).in_use(job):
        progress.note(f"The corpus's own model for {job} is used, and not the shipped one: {path}")
    return path


@contextmanager
def reporting(progress: Progress | None) -> Iterator[Progress]:
    """A caller who gives no `Progress` to collect failed files hears of them as warnings."""
    own = progress or Progress()
    try:
        yield own
    finally:
        for problem in own.problems if progress is None else ():
            warn(str(problem), stacklevel=4)
