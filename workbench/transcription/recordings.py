"""Transcribing one recording, with the model that suits its language, round whatever a person has done."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np

from workbench.alignment.recordings import CorpusAligner
from workbench.alignment.shipped import corpus_model
from workbench.annotation.label import Span
from workbench.annotation.model import Annotation
from workbench.cores import CORES, one_blas_thread, thread_pool
from workbench.corpus.corpus import Corpus
from workbench.corpus.recordings import Recording
from workbench.corpus.roles import TRANSCRIBER, transcribed_language
from workbench.errors import FileError, UsageError
from workbench.phonetics.languages import base_language, language_code, language_names
from workbench.progress import Progress
from workbench.transcription import published
from workbench.transcription.drafts import Drafter
from workbench.transcription.embeddings import STEP
from workbench.transcription.excerpts import packed, stretches_of
from workbench.transcription.naming import named_floors
from workbench.transcription.results import Part, whole_words
from workbench.transcription.speakers import MOST_SPEAKERS
from workbench.transcription.spelling import own_words
from workbench.transcription.transcriber import Job, Listener, Transcriber
from workbench.transcription.turn_edits import speakers_in
from workbench.transcription.turn_tiers import Sparing, held_spans
from workbench.transcription.whisper import loaded_whisper

_MOST_LANES, _MOST_THREADS = 2, 8  # Whisper hears so many excerpts at once, which bounds the memory.
_WHISPERS_CODES = {"cmn": "zh", "nb": "no", "jv": "jw", "fil": "tl"}
_BRIEF = 10.0  # Recordings of fewer seconds come by the hundred, and are not named one by one.
_UNSURE, _SURE = 0.6, 0.85  # A language that is less probable than the first is named as a guess.


@dataclass(frozen=True)
class Request:
    model: str = published.DEFAULT
    speakers: int | None = None
    names: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.speakers is not None and not 1 <= self.speakers <= MOST_SPEAKERS:
            raise UsageError(f"The number of speakers must be from 1 to {MOST_SPEAKERS}.")


def parts(
    corpus: Corpus,
    recording: Recording,
    onto: Annotation,
    span: Span,
    request: Request,
    progress: Progress,
    is_alone: bool = True,
) -> Iterator[Part]:
    """Transcribe a span, an excerpt at a time. Unless `is_alone`, other recordings share the cores."""
    published.prepare(request.model, progress.silent())
    is_selection = span[1] - span[0] < onto.end - onto.start - 1
    sparing = Sparing.TEXT if request.model == published.NO_WORDS else Sparing.TYPED if is_selection else Sparing.WORK
    span = whole_words(onto, span)
    span = math.floor(span[0] / STEP) * STEP, span[1]
    found, names, lone_name = named_floors(corpus, recording, onto, span, request.speakers, progress.part(0, 0.1))
    is_wanted = np.ones(len(found[0].is_open), bool)
    for start, end in held_spans(onto, span, sparing):
        is_wanted[max(0, int((start - span[0]) / STEP)) : max(0, math.ceil((end - span[0]) / STEP))] = False
    jobs = [
        Job(own, speakers, stretches)
        for own, speakers in zip(found, names, strict=True)
        for stretches in packed(own, stretches_of(own.is_speech, own.is_open & is_wanted))
    ]
    jobs.sort(key=lambda job: job.stretches[0])
    lanes = min(CORES, _MOST_LANES) if len(jobs) > 1 or not is_alone else 1
    transcriber, name = _transcriber(
        corpus, recording, jobs, request, lanes, transcribed_language(onto) * is_selection, progress
    )
    models, reached = (name, transcriber.aligner.model.name), dict[int, float]()
    # Whoever is no longer found is counted with the first floor, so that their turns are cleared.
    former = [each or lone_name for each in speakers_in(onto) if not any((each or lone_name) in own for own in names)]
    cleared = {id(own): [*speakers, *former * (own is found[0])] for own, speakers in zip(found, names, strict=True)}
    is_empty, pool = True, thread_pool(lanes)
    try:
        with one_blas_thread():
            results = pool.map(lambda job: transcriber.turns(job, progress.silent()), jobs)
            for number, (job, turns) in enumerate(zip(jobs, results, strict=True)):
                progress.report(0.1 + 0.9 * (number + 1) / len(jobs), "Transcribing")
                start, end = reached.get(id(job.floor), span[0]), span[0] + job.stretches[-1][1] * STEP
                reached[id(job.floor)], is_empty = end, is_empty and not turns
                yield Part((start, end), cleared[id(job.floor)], turns, models, sparing, lone_name)
    finally:
        pool.shutdown(cancel_futures=True)
    for floor_id, speakers in cleared.items():
        yield Part((min(reached.get(floor_id, span[0]), span[1]), span[1]), speakers, [], models, sparing, lone_name)
    if not is_wanted.all():
        why = "have words already" if sparing is Sparing.TEXT else "hold corrections"
        progress.note(f"In {recording.name}, {(~is_wanted).sum() * STEP:.1f} s {why}, and were left as they are.")
    elif is_empty:
        progress.note(f"No speech was found in {recording.name}.")


def _transcriber(
    corpus: Corpus,
    recording: Recording,
    jobs: Sequence[Job],
    request: Request,
    lanes: int,
    usual: str,
    progress: Progress,
) -> tuple[Transcriber, str]:
    """The transcriber for a recording's language, and the name by which its tiers record the two.

    The language is `usual`, if there is one, unless the settings give another or Whisper is sure of another.
    """
    settings, phone_model = corpus.catalogue.settings, corpus_model(corpus.conventions)
    language = language_code(settings.language) if settings.has_language else ""

    def made(make: Callable[[CorpusAligner], Transcriber], model: str, language: str) -> tuple[Transcriber, str]:
        return make(CorpusAligner(corpus.in_language(language), phone_model)), f"{TRANSCRIBER}{model}, {language}"

    if request.model == published.NO_WORDS or not jobs:
        return made(lambda aligner: Transcriber(aligner, None), published.NO_WORDS, language)
    if request.model != published.PHONES and (language or not settings.spelling):
        folder = published.whisper_folder(request.model)
        whisper = loaded_whisper(folder, lanes, min(_MOST_THREADS, max(1, CORES // lanes)))
        listener, code = Listener(whisper, folder.name), _whispers_code(language)
        if not language:
            code, probability = listener.language(jobs)
            if usual and (probability < _SURE or code == _whispers_code(usual)):
                code, language = _whispers_code(usual), usual
            else:
                language = _detected(corpus, recording, code, probability, progress)
        if code in whisper.languages:
            own = own_words([*request.names, *settings.names], corpus.in_language(language).conventions.lexicon)
            return made(lambda aligner: Transcriber.with_whisper(aligner, listener, code, own), folder.name, language)
        _refuse_misspelt(language)
        progress.note(f"Whisper does not know the language “{language}”.")
    drafter = Drafter.for_corpus(corpus.conventions)
    progress.note(f"The transcripts are rough drafts by the phone model, held to {drafter.description}.")
    return made(
        lambda aligner: Transcriber(aligner, lambda _, cache: drafter.recognise(cache)), "phones", drafter.language
    )


def _whispers_code(language: str) -> str:
    return _WHISPERS_CODES.get(base_language(language), base_language(language))


def _refuse_misspelt(language: str) -> None:
    names = {name.partition(" (")[0].lower() for name in language_names().values()}
    if len(language) > 3 and language not in language_names() and (near := get_close_matches(language, names, 1, 0.8)):
        raise UsageError(
            f"There is no language “{language}”. Is {near[0].title()} meant? If not, draft it with the model “phones”."
        )


def _detected(corpus: Corpus, recording: Recording, code: str, probability: float, progress: Progress) -> str:
    """Our code for the language that Whisper has heard."""
    language, settings = language_code(code), corpus.catalogue.settings
    if language not in language_names() and not settings.dictionary:
        raise FileError(
            recording.audio,
            f"seems to be in the language “{code}”, of which no pronunciations are known. Give the language if it is "
            "another, or a dictionary or a spelling table, or draft its phones with the model “phones”",
        )
    name = language_names().get(language, code).partition(" (")[0]
    if probability < _UNSURE:
        where = recording.name if corpus.catalogue.audio(recording).duration > _BRIEF else "some brief recordings"
        progress.note(f"{name} is only a guess at the language of {where}. Give the language if it is another.")
    else:
        progress.note(f"Speech was heard in {name}.")
    return language
