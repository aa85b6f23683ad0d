"""Recognise tiers in recordings."""

from pathlib import Path

from workbench.annotation.model import Annotation
from workbench.commands.inputs import PathLike, Source, as_corpus, reporting
from workbench.commands.models import as_model
from workbench.commands.outputs import write_result
from workbench.corpus.recordings import Recording
from workbench.progress import Progress
from workbench.tiers.recipes import TierModel


def recognise(
    path: Source,
    *,
    model: PathLike | TierModel | None = None,
    out: PathLike | None = None,
    progress: Progress | None = None,
) -> dict[str, Annotation]:
    """Each recording's recognised tiers, by its relative path. With `out`, write them as TextGrids in that folder."""
    corpus, recogniser = as_corpus(path), as_model(model, TierModel)
    with reporting(progress) as progress:
        quiet = progress.silent()

        def one(recording: Recording) -> tuple[str, Annotation]:
            tiers = list(recogniser.recognise(corpus.audio(recording), quiet).values())
            if out:
                write_result(recording, tiers, Path(out))
            return recording.name, Annotation.of(tiers)

        return dict(corpus.map(one, progress, "Recognising"))
