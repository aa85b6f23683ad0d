"""Find labels, measure them, and cut them out."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np

from workbench.commands.excerpts import export_hits
from workbench.commands.inputs import CorpusLike, PathLike, as_corpus, reporting
from workbench.corpus.batch import Batch
from workbench.corpus.search import Hit, Query, find
from workbench.corpus.speaker_channels import speech_in
from workbench.datasets.utterances import read_speakers
from workbench.formats.audio import AudioFile
from workbench.formats.tables import TOKEN_COLUMNS, Cell, Row, check_table, write_table
from workbench.progress import Progress

PITCH_RANGE = (75.0, 600.0)  # These are Praat's floor and ceiling.
_MARGIN = 0.25  # seconds of context for the pitch track
_POINT_WINDOW = 0.02  # seconds measured round a point


def search(
    path: CorpusLike,
    pattern: str,
    *,
    tier: str = "",
    context: str = "",
    context_tier: str = "",
    pitch_range: tuple[float, float] = PITCH_RANGE,
    out: PathLike | None = None,
    audio: PathLike | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> list[Row]:
    """A measured row for each label that matches. `out` names a table to write, and `audio` a folder for excerpts."""
    corpus = as_corpus(path)
    with reporting(progress) as progress, Batch(corpus, pitch_range, scheduler) as batch:
        progress.note(*check_table(Path(out), TOKEN_COLUMNS) if out else ())
        hits = find(corpus, Query(pattern, tier, context, context_tier), progress.part(0, 0.2))
        rows = measure_hits(batch, hits, progress.part(0.2, 0.8), pitch_range)
        if audio:
            export_hits(corpus, hits, Path(audio), progress.part(0.8, 1))
        if out:
            write_table(rows, Path(out), TOKEN_COLUMNS)
    return rows


def _by_recording(hits: Sequence[Hit]) -> list[list[Hit]]:
    return [list(own) for _, own in groupby(hits, key=lambda hit: hit.recording)]


def measure_hits(
    batch: Batch, hits: Sequence[Hit], progress: Progress, pitch_range: tuple[float, float] = PITCH_RANGE
) -> list[Row]:
    """A row for each hit. `pitch_range` is in Hz, and must be among the batch's options."""
    corpus, groups = batch.corpus, _by_recording(hits)
    speaker_of = read_speakers(corpus, progress.part(0, 0.3))

    def one_recording(own: list[Hit], progress: Progress) -> list[Row]:
        recording, rows = own[0].recording, list[Row]()
        channels = {}
        if any(hit.speaker for hit in own) and corpus.catalogue.audio(recording).channels > 1:
            channels = corpus.catalogue.found_channels(recording, speech_in(corpus.labels.read(recording)), progress)
        voices = {name: corpus.catalogue.audio(recording, name, channels) for name in {hit.speaker for hit in own}}
        own_speaker = corpus.catalogue.speaker(recording)
        for number, hit in enumerate(own):
            progress.report(number / len(own), "Measuring")
            row: dict[str, Cell] = dict(
                zip(TOKEN_COLUMNS, (hit.recording.name, *hit.label.span, hit.label.text), strict=True)
            )
            row |= {
                "tier": hit.tier,
                "context": hit.context,
                "speaker": hit.speaker or own_speaker,
                "duration": hit.label.duration,
            }
            rows.append(row | _acoustics(voices[hit.speaker], hit.label.start, hit.label.end, pitch_range))
        return rows

    seconds = sum(hit.label.duration + 2 * _MARGIN for hit in hits)
    found = batch.each(
        one_recording, groups, lambda own: own[0].recording.audio, seconds, progress.part(0.3, 1), "Measuring"
    )
    return [
        {**row, "speaker": speaker_of(hit.recording, hit.speaker)}
        for number, rows in found.items()
        for hit, row in zip(groups[number], rows, strict=True)
    ]


def _acoustics(audio: AudioFile, start: float, end: float, pitch_range: tuple[float, float]) -> dict[str, float]:
    from workbench.acoustics.pitch import pitch
    from workbench.acoustics.spectrum import spectrum
    from workbench.acoustics.windows import decibels

    if start == end:
        start, end = start - _POINT_WINDOW / 2, end + _POINT_WINDOW / 2
    around = audio.read(start - _MARGIN, end + _MARGIN)
    sound, track = around.part(start, end), pitch(around, floor=pitch_range[0], ceiling=pitch_range[1], peak=audio.peak)
    f0 = np.ma.masked_invalid(track.frequencies[(track.times >= start) & (track.times <= end)])
    values = {f"f0_{name}": getattr(f0, name)() if f0.count() else np.nan for name in ("mean", "min", "max")}
    contour = np.interp(start + (end - start) * np.array([0.1, 0.3, 0.5, 0.7, 0.9]), track.times, track.frequencies)
    values |= dict(zip(("f0_10", "f0_30", "f0_50", "f0_70", "f0_90"), contour, strict=True))
    values["intensity"] = decibels(sound.samples.var()) if sound.samples.any() else np.nan
    return {name: round(float(value), 3) for name, value in (values | spectrum(sound).moments()._asdict()).items()}
