"""Align recordings with their transcripts."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from workbench.alignment.phone_model import PhoneModel
from workbench.alignment.recordings import Aligned, CorpusAligner
from workbench.alignment.shipped import corpus_model
from workbench.annotation.edits import is_personal, with_results
from workbench.annotation.model import Annotation, Tier
from workbench.commands.inputs import CorpusLike, PathLike, as_corpus, reporting
from workbench.commands.outputs import write_result
from workbench.corpus.batch import Batch
from workbench.corpus.corpus import Corpus
from workbench.corpus.recordings import Recording
from workbench.phonetics.lexicon import Lexicon
from workbench.progress import Progress
from workbench.storage import numbered, write_atomically


def align(
    path: CorpusLike,
    *,
    model: PathLike | PhoneModel | None = None,
    retime: bool = False,
    dictionary: PathLike | None = None,
    language: str | None = None,
    out: PathLike | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> dict[str, Annotation]:
    """Each recording's tiers with `words` and `phones` added, by its relative path. With `out`, write them there.

    With `retime`, the existing phone labels are kept and given new times.
    """
    corpus, folder = as_corpus(path, dictionary, language), Path(out) if out else None
    aligner, lexicon = corpus_aligner(corpus, model), corpus.lexicon
    if retime:
        corpus.understand_labels()

    def one(recording: Recording, progress: Progress) -> tuple[list[Tier], Annotation]:
        result = aligner.retime(recording, progress) if retime else aligner.align(recording, progress)
        progress.complain(result.complaint(recording))
        return result.tiers, _making_room(result)

    def write(recording: Recording, result: tuple[list[Tier], Annotation]) -> None:
        if folder:
            write_result(corpus, recording, result[0], folder, result[1])

    with reporting(progress) as progress, Batch(corpus, (aligner.model, retime), scheduler) as batch:
        found = batch.each_recording(one, progress, "Aligning", write, folder)
        if not retime:
            note_unknown_words(lexicon, (tier for tiers, _ in found.values() for tier in tiers), progress, folder)
    return {recording.name: with_results(kept, tiers) for recording, (tiers, kept) in found.items()}


def corpus_aligner(corpus: Corpus, model: PathLike | PhoneModel | None) -> CorpusAligner:
    """With `model`, or else the one that the corpus uses."""
    if model is None:
        return CorpusAligner(corpus, corpus_model(corpus))
    from workbench.commands.models import as_model  # which loads every kind of recogniser

    return CorpusAligner(corpus, as_model(model, PhoneModel))


def _making_room(result: Aligned) -> Annotation:
    """The recording's own tiers, for a copy in which the results have the plain names."""
    names = {tier.name.casefold() for tier in result.tiers}
    tiers = result.original.tiers
    renamed = (
        replace(t, name=f"{t.name} (original)") if t.name.casefold() in names and is_personal(t) else t for t in tiers
    )
    return replace(result.original, tiers=tuple(renamed))


def note_unknown_words(lexicon: Lexicon, tiers: Iterable[Tier], progress: Progress, folder: Path | None = None) -> None:
    """Of those on the aligner's `tiers`.

    In `folder`, they are listed as a dictionary, ready to be corrected and used.
    """
    for word in {label.text for tier in tiers if tier.name.endswith("words") for label in tier.labelled}:
        lexicon.pronunciations(word)
    if not (words := sorted(lexicon.generated)):
        return
    listed = ", ".join(words[:20]) + " …" * (len(words) > 20)
    progress.note(f"Not in the dictionary, so given a generated pronunciation ({len(words)}): {listed}")
    if folder:
        text = "".join(f"{word}\t{' '.join(phone.symbol for phone in lexicon.generated[word])}\n" for word in words)
        paths = (folder / f"{name}.dict" for name in numbered("unknown-words", "-"))
        # An earlier list may have been corrected by hand, so it is never replaced.
        write_atomically(next(path for path in paths if not path.exists() or path.read_bytes() == text.encode()), text)
