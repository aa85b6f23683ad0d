"""From bare recordings to their speakers, words and phones."""

from collections.abc import Sequence
from pathlib import Path

from workbench.alignment.shipped import corpus_model
from workbench.annotation.model import Annotation, Role
from workbench.annotation.results import is_protected
from workbench.commands.align import note_unknown_words
from workbench.commands.inputs import CorpusLike, PathLike, as_corpus, chosen_model, reporting
from workbench.corpus.batch import Batch
from workbench.corpus.corpus import Corpus
from workbench.corpus.output_folder import Destination
from workbench.corpus.recordings import Recording
from workbench.progress import Progress
from workbench.transcription import published
from workbench.transcription.recordings import Request, parts
from workbench.transcription.results import Part


def transcribe(
    path: CorpusLike,
    *,
    model: PathLike = published.DEFAULT,
    language: str | None = None,
    speakers: int | None = None,
    names: Sequence[str] = (),
    dictionary: PathLike | None = None,
    out: PathLike | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> dict[str, Annotation]:
    """Return each recording's model-labelled turns, words and phones, by its relative path.

    `model` is a size of Whisper, which is downloaded if need be, or a folder that holds one; or "phones" for a draft
    by our own phone model, or "none" for turns that are to be typed. The language and the number of speakers are
    detected unless they are given. With `out`, write to that folder, which may be the corpus itself. Turns there that
    hold a person's work stay.
    """
    corpus, folder = as_corpus(path, dictionary, language), Path(out) if out else None
    request = Request(str(model), speakers, (names,) if isinstance(names, str) else tuple(names))
    destination = Destination(corpus.labels, folder) if folder else None

    def one(recording: Recording, progress: Progress) -> tuple[list[Part], Annotation] | None:
        audio = corpus.catalogue.audio(recording)
        onto = destination.read(recording) if destination else Annotation((), 0.0, audio.duration)
        if destination and (reason := _reason_to_leave(corpus, recording, onto, destination)):
            progress.note(f"{recording.name} {reason}, so it was left as it is.")
            return None
        progress.note(*audio.track_notes(recording.name))
        is_alone = not scheduler and len(corpus.catalogue.recordings) == 1
        return _united(list(parts(corpus, recording, onto, (0, audio.duration), request, progress, is_alone))), onto

    def write(recording: Recording, result: tuple[list[Part], Annotation] | None) -> None:
        if destination and result:
            destination.change(recording, lambda annotation: _applied(result[0], annotation), "transcribing")

    with reporting(progress) as progress:
        _ = corpus.catalogue.recordings
        chosen_model(corpus, "aligner", progress)
        work = prepared(request, progress)
        with Batch(corpus, [request, corpus_model(corpus.conventions), str(folder)], scheduler) as batch:
            # Threads share one copy of Whisper, where processes would each need their own.
            found = batch.each_recording(one, work, "Transcribing", write, folder, 10.0 * bool(scheduler))
        done = {recording.name: _applied(*result) for recording, result in found.items() if result}
        if corpus.catalogue.settings.dictionary:
            native = (own for own in done.values() if corpus.for_language_of(own) is corpus)
            note_unknown_words(corpus.conventions.lexicon, (tier for own in native for tier in own.tiers), progress)
    return done


def _reason_to_leave(corpus: Corpus, recording: Recording, onto: Annotation, destination: Destination) -> str:
    is_in_place = destination.is_in_place(recording)
    if is_in_place and recording.place in corpus.labels.unsaved:
        return "has unsaved edits"
    is_labelled = any(is_protected(t) for t in onto.tiers if t.role in (Role.UTTERANCES, Role.WORDS, Role.PHONES))
    if is_labelled or (is_in_place and recording.transcript().passages):
        return "has a transcript or labels already (to compare, transcribe into another folder)"
    return ""


def _united(found: list[Part]) -> list[Part]:
    """Each floor's parts as one."""
    groups: dict[tuple[str, ...], list[Part]] = {}
    for part in found:
        groups.setdefault(tuple(part.speakers), []).append(part)
    return [
        own[0]._replace(span=(own[0].span[0], own[-1].span[1]), turns=[turn for part in own for turn in part.turns])
        for own in groups.values()
    ]


def _applied(found: Sequence[Part], annotation: Annotation) -> Annotation:
    for part in found:
        annotation = part.applied_to(annotation)
    return annotation


def prepared(request: Request, progress: Progress) -> Progress:
    """Fetch the models that a request needs, and return the progress of the work that follows."""
    share = 0.3 * bool(published.megabytes_to_fetch(request.model))
    published.prepare(request.model, progress.part(0, share))
    return progress.part(share, 1)
