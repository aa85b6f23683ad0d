"""Measure the vowels in recordings."""

from pathlib import Path

from workbench.commands.inputs import PathLike, Source, as_corpus, reporting
from workbench.errors import FileError
from workbench.formats.tables import Row, write_table
from workbench.progress import Progress
from workbench.vowels.survey import Survey


def measure(
    path: Source, *, tracks: bool = False, out: PathLike | None = None, progress: Progress | None = None
) -> list[Row]:
    """A row for each labelled vowel, or with `tracks`, for each 5% of it. With `out`, write the table to that file."""
    with reporting(progress) as progress:
        rows = survey(path, progress).rows(tracks)
    if out:
        write_table(rows, Path(out))
    return rows


def survey(path: Source, progress: Progress) -> Survey:
    found = Survey.of(as_corpus(path), progress)
    if not found.vowels:
        cause = "no labelled vowels were found; check the phone tier and the phone set in the corpus settings"
        raise FileError(found.corpus.path, cause)
    return found
