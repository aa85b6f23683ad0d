"""Measure the tokens in recordings, and propose their VOTs for correction."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from workbench.commands.classify import classified, decoded_network
from workbench.commands.inputs import CorpusLike, PathLike, as_corpus, chosen_model, reporting
from workbench.commands.models import as_model
from workbench.corpus.batch import Batch
from workbench.corpus.corpus import Corpus
from workbench.datasets.utterances import Segment, Utterance, read_utterances
from workbench.errors import FileError, UsageError
from workbench.formats.tables import TOKEN_COLUMNS, Row
from workbench.measurements import summary as summaries
from workbench.measurements.corrections import Corrections
from workbench.measurements.engine import Memory
from workbench.measurements.measure_set import MeasureSet, Options, Site
from workbench.measurements.methods import check_outputs, write_with_methods
from workbench.measurements.registry import OwnMeasure, measure_set
from workbench.measurements.selection import found_token, only_tier, phone_tokens, tier_tokens
from workbench.measurements.survey import Survey
from workbench.measurements.vot_tier import learnt_finder
from workbench.phonetics.phone_sets import built_in
from workbench.progress import Progress
from workbench.vowels.recipes import VowelModel
from workbench.vowels.tokens import Token

MOST_POINTS = 200


@dataclass(frozen=True)
class Request:
    """What is to be measured. With no `tier`, each set takes the phones that it suits."""

    sets: Sequence[MeasureSet]
    tier: str = ""
    points: int = 0
    unlabelled: bool = False

    @classmethod
    def of(
        cls,
        sets: str | OwnMeasure | Sequence[str | OwnMeasure],
        tier: str = "",
        points: int = 0,
        unlabelled: bool = False,
    ) -> "Request":
        wanted = [sets] if isinstance(sets, str) or callable(sets) else sets or ["vowels"]
        request = cls(list({each.name: each for each in map(measure_set, wanted)}.values()), tier, points, unlabelled)
        if not 0 <= points <= MOST_POINTS:
            raise UsageError(f"The number of points must be from 1 to {MOST_POINTS}.")
        if tier and request.has("stops"):
            raise UsageError("The set stops measures phones, so it goes with no other tier.")
        return request

    def has(self, name: str) -> bool:
        return any(each.name == name for each in self.sets)


def measure(
    path: CorpusLike,
    *,
    sets: str | OwnMeasure | Sequence[str | OwnMeasure] = (),
    tier: str = "",
    points: int = 0,
    unlabelled: bool = False,
    tracks: bool = False,
    out: PathLike | None = None,
    summary: PathLike | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> list[Row]:
    """A row for each token, or with `tracks`, for each 5% of each vowel. With `out`, write the table to that file.

    `sets` names the measures, by default "vowels"; a function of a sound, a start and an end is one too. They are
    taken of the phones that they suit, or of each label on `tier`. `points` is the number in a contour. With
    `unlabelled`, vowels are found in recordings that have no phones. `summary` names a table of each speaker's vowels.
    """
    corpus, request = as_corpus(path), Request.of(sets, tier, points, unlabelled)
    if (tracks or summary) and not request.has("vowels"):
        raise UsageError("Tracks and summaries are of the set vowels.")
    if out and summary and Path(out).resolve() == Path(summary).resolve():
        raise UsageError("The table and its summary need different names.")
    with reporting(progress) as progress, Batch(corpus, (), scheduler) as batch:
        progress.note(*check_outputs(Path(out), TOKEN_COLUMNS) if out else ())
        progress.note(*check_outputs(Path(summary), summaries.COLUMNS) if summary else ())
        found = surveyed(batch, request, progress)
        rows = found.rows(tracks)
        if out:
            write_survey(found, rows, Path(out))
        if summary:
            write_summary(found, Path(summary))
    return rows


def _settings(survey: Survey) -> dict[str, object]:
    own = {"sets": [each.name for each in survey.sets], "tier": survey.tier, "points": survey.options.points or ""}
    corrected, excluded = sum(m.is_edited for m in survey.measured), sum(m.excluded for m in survey.measured)
    return own | {"tokens": len(survey.measured), "corrected": corrected, "excluded": excluded}


def write_survey(survey: Survey, rows: Sequence[Row], path: Path) -> None:
    methods = [each.method for each in survey.sets]
    if survey.options.finder:
        methods.append("The models of bursts and voicing onsets were adapted to the VOTs that had been marked by hand.")
    write_with_methods(rows, path, TOKEN_COLUMNS, survey.corpus, methods, _settings(survey))


def write_summary(survey: Survey, path: Path) -> None:
    methods = [measure_set("vowels").method, summaries.METHOD]
    write_with_methods(
        summaries.summary_rows(survey.measured), path, summaries.COLUMNS, survey.corpus, methods, _settings(survey)
    )


def surveyed(batch: Batch, request: Request, progress: Progress, memory: Memory | None = None) -> Survey:
    """Measure a corpus. With the `memory` of an earlier run, only what has changed since is measured again."""
    corpus = batch.corpus
    corrections, utterances = Corrections(corpus), read_utterances(corpus, progress.part(0, 0.1))
    tier, has_phones = request.tier, any(each.segments for each in utterances)
    if not (tier or has_phones or request.unlabelled or request.has("stops")) and (tier := only_tier(utterances)):
        progress.note(f"There are no phones, so the intervals of “{tier}” are measured.")
    if tier:
        chosen = list(tier_tokens(utterances, tier, request.sets))
    else:
        chosen = [pair for each in utterances for pair in phone_tokens(corpus, each, request.sets)]
        bare = [each for each in utterances if not each.segments]
        if bare and (request.unlabelled or not has_phones) and any(each.suits("a") for each in request.sets):
            chosen += _found_vowels(batch, bare, request, progress.part(0.1, 0.5))
            progress = progress.part(0.5, 1)
        elif bare and has_phones:
            progress.note(f"{len(bare):,} of the recordings have no phones, and were left out, such as {bare[0].name}.")
    if not chosen:
        raise FileError(corpus.catalogue.path, _nothing_found(request, utterances))
    finder, count = learnt_finder(utterances, corpus.conventions.phone_set) if request.has("stops") else (None, 0)
    if finder:
        progress.note(
            f"Bursts and voicing onsets follow what was learnt from the tier “vot”, where people marked {count:,}."
        )
    survey = Survey(corpus, request.sets, Options(request.points, finder), corrections, tier=tier)
    survey.measure(batch, chosen, progress.part(0.1, 1), memory)
    return survey


def _nothing_found(request: Request, utterances: Sequence[Utterance]) -> str:
    if request.tier:
        names = sorted({tier.bare_name for each in utterances for tier in each.annotation.tiers})
        return f"no recording has labels on a tier “{request.tier}”; there are {', '.join(names[:12]) or 'no tiers'}"
    kinds = " or ".join(dict.fromkeys(s.name if s.name in ("stops", "fricatives") else "vowels" for s in request.sets))
    return f"no labelled {kinds} were found; align it first, or check the phone tier and set in its settings"


def _found_vowels(
    batch: Batch, bare: list[Utterance], request: Request, progress: Progress
) -> list[tuple[Token, Site]]:
    """The vowels that the classifier finds, under its own labels."""
    corpus: Corpus = batch.corpus
    model = as_model(chosen_model(corpus, "vowels", progress), VowelModel)

    def find(utterance: Utterance, progress: Progress) -> list[Segment]:
        vowels = classified(model, utterance, decoded_network(model, utterance, progress), progress)
        named = ((vowel, vowel.labels[0][0]) for vowel in vowels if vowel.labels[0][0])
        phones = ((vowel, name, built_in("timit").phone(name)) for vowel, name in named)
        return [Segment(v.start, v.end, name, phone.ipa if phone else "ə", "", False) for v, name, phone in phones]

    seconds, state = 3 * sum(each.audio.duration for each in bare), model.classifier.state()
    found = batch.each(
        find,
        bare,
        lambda each: each.recording.audio,
        seconds,
        progress,
        "Finding vowels",
        depends_on=lambda each: (each.audio, state),
    )
    progress.note(
        "In recordings with no phones, the vowels and their labels are a model's, and have “found” in `doubtful`."
    )
    return [found_token(bare[number], segment, request.sets) for number, own in found.items() for segment in own]
