"""Find labels, measure them, and cut them out."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from workbench.annotation.model import Role
from workbench.commands.excerpts import export_hits
from workbench.commands.inputs import CorpusLike, PathLike, as_corpus, reporting
from workbench.corpus.batch import Batch
from workbench.corpus.search import Hit, Query, find
from workbench.corpus.speaker_channels import speech_in
from workbench.datasets.utterances import Segment, Utterance, read_speakers
from workbench.errors import UsageError
from workbench.formats.tables import TOKEN_COLUMNS, Row
from workbench.measurements.corrections import Corrections
from workbench.measurements.measure_set import Options, Site
from workbench.measurements.methods import check_outputs, write_with_methods
from workbench.measurements.registry import OwnMeasure, measure_set
from workbench.measurements.selection import measured_span
from workbench.measurements.survey import Survey
from workbench.progress import Progress
from workbench.vowels.tokens import Token

_ALWAYS, _POINTS = ("pitch", "spectrum"), 5


def search(
    path: CorpusLike,
    pattern: str,
    *,
    tier: str = "",
    context: str = "",
    context_tier: str = "",
    sets: Sequence[str | OwnMeasure] = (),
    out: PathLike | None = None,
    audio: PathLike | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> list[Row]:
    """A measured row for each label that matches. `out` names a table to write, and `audio` a folder for excerpts.

    Each has its pitch, intensity and spectral moments, and the measures of any further `sets`, as for `measure`.
    """
    corpus = as_corpus(path)
    with reporting(progress) as progress, Batch(corpus, (), scheduler) as batch:
        progress.note(*check_outputs(Path(out), TOKEN_COLUMNS) if out else ())
        hits = find(corpus, Query(pattern, tier, context, context_tier), progress.part(0, 0.2))
        rows = measure_hits(batch, hits, progress.part(0.2, 0.8), sets, Path(out) if out else None)
        if audio:
            export_hits(corpus, hits, Path(audio), progress.part(0.8, 1))
    return rows


def measure_hits(
    batch: Batch,
    hits: Sequence[Hit],
    progress: Progress,
    sets: Sequence[str | OwnMeasure] = (),
    out: Path | None = None,
) -> list[Row]:
    """A row for each hit. With `out`, write the table there."""
    corpus, chosen = batch.corpus, {each.name: each for each in map(measure_set, [*_ALWAYS, *sets])}
    if "stops" in chosen:
        raise UsageError("The set stops needs each phone's neighbours. Use `measure --set stops`.")
    tokens = _tokens(batch, hits, progress.part(0, 0.3))
    survey = Survey(corpus, list(chosen.values()), Options(_POINTS), Corrections(corpus))
    survey.measure(
        batch, [(token, Site(*measured_span(*token.span), tuple(chosen))) for token in tokens], progress.part(0.3, 1)
    )
    rows: list[Row] = []
    for each in survey.measured:
        hit, row = tokens[each.token], survey.row(each)
        head = {name: row[name] for name in TOKEN_COLUMNS} | {"label": hit.label.text}
        head |= {"tier": hit.tier, "context": hit.context, "speaker": row["speaker"], "duration": row["duration"]}
        rows.append(
            head | {name: cell for name, cell in row.items() if name not in head and name not in each.description}
        )
    if out:
        methods = [each.method for each in chosen.values()]
        write_with_methods(rows, out, TOKEN_COLUMNS, corpus, methods, {"sets": list(chosen), "points": _POINTS})
    return rows


def _tokens(batch: Batch, hits: Sequence[Hit], progress: Progress) -> dict[Token, Hit]:
    """Each hit as a token of the speaker whose tier it is on, and on their channel."""
    corpus, tokens = batch.corpus, {}
    speaker_of = read_speakers(corpus, progress)
    for recording, group in groupby(hits, key=lambda hit: hit.recording):
        own, annotation = list(group), corpus.labels.read_fitted(recording)
        names, channels = {hit.speaker for hit in own}, {}
        if any(names) and corpus.catalogue.audio(recording).channels > 1:
            channels = corpus.catalogue.found_channels(recording, speech_in(annotation), progress)
        voices = {
            name: Utterance(
                recording,
                corpus.catalogue.audio(recording, name, channels),
                speaker_of(recording, name),
                name,
                annotation,
                None,
                None,
            )
            for name in names
        }
        for hit in own:
            # A phone is known by no tier's name, so that its corrections and exclusions are those of `measure`.
            tier = "" if annotation.tiers[hit.tier_index].role is Role.PHONES else hit.tier
            segment = Segment(*hit.label.span, hit.label.text, "", "", hit.label.trusted)
            tokens[Token(voices[hit.speaker], segment, hit.label.text, tier)] = hit
    return tokens
