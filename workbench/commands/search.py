"""Find labels, measure them, and cut them out."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np

from workbench.annotation.edits import excerpt
from workbench.annotation.model import Annotation
from workbench.commands.inputs import CorpusLike, PathLike, as_corpus, reporting
from workbench.corpus.batch import Batch
from workbench.corpus.corpus import Corpus
from workbench.corpus.search import Hit, Query, find
from workbench.errors import FileError
from workbench.formats.audio import AudioFile
from workbench.formats.labels import write_annotation
from workbench.formats.tables import Cell, Row, write_table
from workbench.progress import Progress
from workbench.storage import safe_name
from workbench.threads import map_readable

COLUMNS = ("file", "start", "end", "label")
_MARGIN = 0.25  # seconds of context for the pitch track
_POINT_WINDOW = 0.02  # seconds measured round a point


def search(
    path: CorpusLike,
    pattern: str,
    *,
    tier: str = "",
    context: str = "",
    context_tier: str = "",
    out: PathLike | None = None,
    audio: PathLike | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> list[Row]:
    """A measured row for each label that matches. `out` names a table to write, and `audio` a folder for excerpts."""
    corpus = as_corpus(path)
    with reporting(progress) as progress, Batch(corpus, (), scheduler) as batch:
        hits = find(corpus, Query(pattern, tier, context, context_tier), progress.part(0, 0.2))
        rows = measure_hits(batch, hits, progress.part(0.2, 0.8))
        if audio:
            export_hits(corpus, hits, Path(audio), progress.part(0.8, 1))
        if out:
            write_table(rows, Path(out), COLUMNS)
    return rows


def _by_recording(hits: Sequence[Hit]) -> list[list[Hit]]:
    return [list(own) for _, own in groupby(hits, key=lambda hit: hit.recording)]


def measure_hits(batch: Batch, hits: Sequence[Hit], progress: Progress) -> list[Row]:
    corpus = batch.corpus

    def one_recording(own: list[Hit], progress: Progress) -> list[Row]:
        audio, speaker, rows = corpus.audio(own[0].recording), corpus.speaker(own[0].recording), list[Row]()
        for number, hit in enumerate(own):
            progress.report(number / len(own), "Measuring")
            source = corpus.audio(hit.recording, hit.speaker) if hit.speaker else audio
            row: dict[str, Cell] = dict(zip(COLUMNS, (hit.recording.name, *hit.label[:3]), strict=True))
            row |= {
                "tier": hit.tier,
                "context": hit.context,
                "speaker": hit.speaker or speaker,
                "duration": hit.label.duration,
            }
            rows.append(row | _acoustics(source, hit.label.start, hit.label.end, audio.peak))
        return rows

    seconds = sum(hit.label.duration + 2 * _MARGIN for hit in hits)
    found = batch.each(
        one_recording, _by_recording(hits), lambda own: own[0].recording.audio, seconds, progress, "Measuring"
    )
    return [row for rows in found.values() for row in rows]


def _acoustics(audio: AudioFile, start: float, end: float, peak: float) -> dict[str, float]:
    from workbench.acoustics.pitch import pitch
    from workbench.acoustics.spectrum import spectrum
    from workbench.acoustics.windows import decibels

    if start == end:
        start, end = start - _POINT_WINDOW / 2, end + _POINT_WINDOW / 2
    around = audio.read(start - _MARGIN, end + _MARGIN)
    sound, track = around.part(start, end), pitch(around, peak=peak)
    f0 = np.ma.masked_invalid(track.frequencies[(track.times >= start) & (track.times <= end)])
    values = {f"f0_{name}": getattr(f0, name)() if f0.count() else np.nan for name in ("mean", "min", "max")}
    contour = np.interp(start + (end - start) * np.array([0.1, 0.3, 0.5, 0.7, 0.9]), track.times, track.frequencies)
    values |= dict(zip(("f0_10", "f0_30", "f0_50", "f0_70", "f0_90"), contour, strict=True))
    values["intensity"] = decibels(sound.samples.var()) if sound.samples.any() else np.nan
    return {name: round(float(value), 3) for name, value in (values | spectrum(sound).moments()._asdict()).items()}


def export_excerpt(audio: AudioFile, annotation: Annotation, start: float, end: float, path: Path) -> None:
    """A span as WAV, with its labels in a TextGrid beside it."""
    if path.resolve().with_suffix("") == audio.path.resolve().with_suffix(""):
        raise FileError(path, "would replace the recording or its labels; choose another name")
    start, end = max(0.0, start), min(end, audio.duration)
    audio.export(start, end, path.with_suffix(".wav"))
    write_annotation(excerpt(annotation, start, end), path.with_suffix(".TextGrid"))


def export_hits(corpus: Corpus, hits: Sequence[Hit], folder: Path, progress: Progress) -> None:
    def one_recording(own: list[Hit]) -> None:
        recording = own[0].recording
        audio, annotation, stem = corpus.audio(recording), corpus.annotation(recording), recording.output(folder)
        for number, hit in enumerate((hit for hit in own if hit.label.duration), 1):
            progress.check()
            path = stem.with_name(f"{stem.stem}_{number:03}_{safe_name(hit.label.text)}.wav")
            export_excerpt(audio, annotation, hit.label.start, hit.label.end, path)

    map_readable(one_recording, _by_recording(hits), progress, "Writing excerpts")
