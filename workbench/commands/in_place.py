"""Aligning a corpus's own TextGrids, without touching what a person made or checked."""

from collections.abc import Callable
from itertools import groupby

from workbench.alignment.phone_model import PhoneModel
from workbench.alignment.recordings import CorpusAligner
from workbench.annotation.edits import is_personal, with_results
from workbench.annotation.model import Annotation
from workbench.annotation.tiling import fitted
from workbench.commands.align import corpus_aligner, note_unknown_words
from workbench.commands.inputs import PathLike
from workbench.corpus.batch import Batch
from workbench.corpus.corpus import Corpus
from workbench.corpus.document import Document
from workbench.corpus.recordings import Recording
from workbench.progress import Progress
from workbench.storage import Stamp, place_to_write

Change = Callable[[Recording, Annotation, Progress], Annotation]


def _update(aligner: CorpusAligner, change: Change, progress: Progress, message: str) -> list[Annotation]:
    """Save and return the labels that change. A recording with unsaved edits in the window is left alone."""
    corpus = aligner.corpus
    corpus.understand_labels()

    def one(recording: Recording, progress: Progress) -> tuple[Stamp, Annotation] | None:
        if recording.audio in corpus.edited:
            progress.note(f"{recording.name} has unsaved edits, so it was left as it is.")
            return None
        document = Document.for_batch(corpus, recording)
        changed = fitted(change(recording, document.annotation, progress), document.audio.duration)[0]
        return (document.stamp, changed) if changed != document.annotation else None

    def write(recording: Recording, result: tuple[Stamp, Annotation] | None) -> None:
        if result:
            document = Document.for_batch(corpus, recording)
            document.stamp = result[0]  # so that a save made in the meantime is noticed
            document.edit(result[1], "aligning")
            document.save()

    with Batch(corpus, [aligner.model]) as batch:
        return [result[1] for result in batch.each_recording(one, progress, message, write).values() if result]


def align_in_place(corpus: Corpus, model: PathLike | PhoneModel | None, progress: Progress) -> int:
    """Give words and phones to each recording in which no person has made or checked any phone, and count them."""
    aligner, lexicon = corpus_aligner(corpus, model), corpus.lexicon

    def change(recording: Recording, annotation: Annotation, progress: Progress) -> Annotation:
        if any(map(is_personal, corpus.phone_tiers(annotation).values())):
            return annotation
        result = aligner.align(recording, progress)
        progress.complain(result.complaint(recording))
        return with_results(annotation, result.tiers)

    changed = _update(aligner, change, progress, "Aligning")
    made = (tier for annotation in changed for tier in annotation.tiers if not is_personal(tier))
    note_unknown_words(lexicon, made, progress, place_to_write(corpus.home / "-").parent)
    return len(changed)


def redo_unchecked(corpus: Corpus, model: PhoneModel, progress: Progress) -> int:
    """Realign each run of words in which no person has made or checked a word or a phone."""
    aligner = corpus_aligner(corpus, model)

    def change(recording: Recording, before: Annotation, progress: Progress) -> Annotation:
        annotation, quiet = before, progress.silent()
        for speaker, phones in corpus.phone_tiers(annotation).items():
            tier = corpus.word_tiers(before).get(speaker, phones)
            index = next(n for n, each in enumerate(before.tiers) if each is tier)
            # A long pause ends a run too, since another speaker may have the floor.
            free = [
                not (a.trusted or any(b.trusted for b in phones.between(*a[:2])) or (not a.text and a.duration > 1))
                for a in tier.labels
            ]
            for is_free, run in groupby(zip(tier.labels, free, strict=True), key=lambda pair: pair[1]):
                labels = [label for label, _ in run]
                if is_free and any(label.text for label in labels):
                    audio = corpus.audio(recording, speaker)
                    annotation = aligner.realign(audio, annotation, index, labels[0].start, labels[-1].end, quiet)
        return annotation

    return len(_update(aligner, change, progress, "Realigning"))
