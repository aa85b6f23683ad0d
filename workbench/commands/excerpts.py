"""Cutting spans out of recordings, with their labels."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby
from pathlib import Path

from workbench.annotation.model import Annotation
from workbench.annotation.spans import excerpt
from workbench.corpus.corpus import Corpus
from workbench.corpus.label_store import LabelStore
from workbench.corpus.search import Hit
from workbench.errors import FileError
from workbench.formats.audio import AudioFile
from workbench.outputs import write_output
from workbench.progress import Progress
from workbench.storage import safe_name
from workbench.threads import map_readable


def export_excerpt(audio: AudioFile, annotation: Annotation, start: float, end: float, path: Path) -> None:
    """Write a span as WAV, with its labels in a TextGrid beside it. An excerpt that has been corrected is refused."""
    if path.resolve().with_suffix("") == audio.path.resolve().with_suffix(""):
        raise FileError(path, "would replace the recording or its labels; choose another name")
    start, end, grid = max(0.0, start), min(end, audio.duration), path.with_suffix(".TextGrid")
    write_audio = partial(write_output, path.with_suffix(".wav"), audio.excerpt(start, end))
    LabelStore.around(grid).export_excerpt(excerpt(annotation, start, end), grid, write_audio)


def export_hits(corpus: Corpus, hits: Sequence[Hit], folder: Path, progress: Progress) -> None:
    def one_recording(own: list[Hit]) -> None:
        recording = own[0].recording
        audio, annotation = corpus.catalogue.audio(recording), corpus.labels.read_fitted(recording)
        stem = recording.output(folder)
        for number, hit in enumerate((hit for hit in own if hit.label.duration), 1):
            progress.check()
            path = stem.with_name(f"{stem.stem}_{number:03}_{safe_name(hit.label.text)}.wav")
            try:
                export_excerpt(audio, annotation, hit.label.start, hit.label.end, path)
            except FileError as error:
                progress.complain([error])

    by_recording = (list(own) for _, own in groupby(hits, key=lambda hit: hit.recording))
    map_readable(one_recording, by_recording, progress, "Writing excerpts")
