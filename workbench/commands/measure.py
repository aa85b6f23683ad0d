"""Measure the vowels in recordings."""

from pathlib import Path

from workbench.commands.inputs import CorpusLike, PathLike, as_corpus, reporting
from workbench.corpus.batch import Batch
from workbench.formats.tables import TOKEN_COLUMNS, Row, check_table, write_table
from workbench.progress import Progress
from workbench.vowels.survey import Survey


def measure(
    path: CorpusLike,
    *,
    tracks: bool = False,
    out: PathLike | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> list[Row]:
    """A row for each labelled vowel, or with `tracks`, for each 5% of it. With `out`, write the table to that file."""
    with reporting(progress) as progress, Batch(as_corpus(path), (), scheduler) as batch:
        progress.note(*check_table(Path(out), TOKEN_COLUMNS) if out else ())
        rows = Survey.of(batch, progress).rows(tracks)
        if out:
            write_table(rows, Path(out))
    return rows
