"""Align recordings with their transcripts."""

import heapq
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from workbench.alignment.phone_model import PhoneModel
from workbench.alignment.recordings import CorpusAligner
from workbench.alignment.shipped import corpus_model
from workbench.annotation.model import Annotation, Role, Tier
from workbench.annotation.results import is_protected, with_results
from workbench.commands.inputs import CorpusLike, PathLike, as_corpus, chosen_model, reporting
from workbench.corpus.batch import Batch
from workbench.corpus.corpus import Corpus
from workbench.corpus.output_folder import Destination, copies_for_alignment
from workbench.corpus.recordings import Recording
from workbench.corpus.review import slipped
from workbench.phonetics.lexicon import Lexicon
from workbench.phonetics.phone_sets import NOISE
from workbench.progress import Progress
from workbench.storage import numbered, write_atomically

_MOST_NAMED = 5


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
    """Return each recording's tiers with `words` and `phones` added, by its relative path.

    With `out`, write them to that folder, which may be the corpus itself. Corrections that are there already stay.
    With `retime`, the existing phone labels are kept and given new times.
    """
    corpus, folder = as_corpus(path, dictionary, language), Path(out) if out else None
    aligner, lexicon = corpus_aligner(corpus, model), corpus.conventions.lexicon
    destination = Destination(corpus.labels, folder, copies=True) if folder else None

    def one(recording: Recording, progress: Progress) -> tuple[list[Tier], Annotation]:
        if destination:
            onto = destination.read(recording)
        else:
            own = corpus.labels.read_fitted(recording)
            onto = own.with_tiers(copies_for_alignment(own))
        result = aligner.retime(recording, progress, onto) if retime else aligner.align(recording, progress, onto)
        progress.complain(result.complaint(recording))
        return result.tiers, onto

    with reporting(progress) as progress:
        if model is None:
            chosen_model(corpus, "aligner", progress)

        def write(recording: Recording, result: tuple[list[Tier], Annotation]) -> None:
            if destination:
                progress.note(*destination.write(recording, result[0], "aligning"))

        options = aligner.model, retime and corpus.conventions.phone_set_name
        with Batch(corpus, options, scheduler) as batch:
            found = batch.each_recording(one, progress, "Aligning", write, folder)
        if not retime:
            native = (tiers for tiers, onto in found.values() if corpus.for_language_of(onto) is corpus)
            note_unknown_words(lexicon, (tier for tiers in native for tier in tiers), progress, folder)
            note_slips({recording: tiers for recording, (tiers, _) in found.items()}, progress)
            note_left_alone([recording for recording, (tiers, _) in found.items() if not has_phones(tiers)], progress)
    return {recording.name: with_results(onto, tiers) for recording, (tiers, onto) in found.items()}


def corpus_aligner(corpus: Corpus, model: PathLike | PhoneModel | None) -> CorpusAligner:
    """An aligner with `model`, or else with the one that the corpus uses."""
    if model is None:
        return CorpusAligner(corpus, corpus_model(corpus.conventions))
    from workbench.commands.models import as_model  # which loads every kind of recogniser

    return CorpusAligner(corpus, as_model(model, PhoneModel))


def propose_alignment(
    corpus: Corpus, recording: Recording, model: PathLike | PhoneModel | None, progress: Progress
) -> list[Tier]:
    """Align one recording, to be looked at before `with_accepted` takes it. Nothing is written.

    The tiers fit round any corrections. Where the phones are not the aligner's at all, they are a fresh second opinion.
    """
    if model is None:
        chosen_model(corpus, "aligner", progress)
    own = corpus.labels.read_fitted(recording)
    is_second_opinion = any(map(is_protected, own.by_speaker(Role.PHONES).values()))
    onto = own.with_tiers(()) if is_second_opinion else own
    result = corpus_aligner(corpus, model).align(recording, progress, onto)
    progress.complain(result.complaint(recording))
    note_unknown_words(corpus.for_language_of(own).conventions.lexicon, result.tiers, progress)
    note_slips({recording: result.tiers}, progress)
    return result.tiers


def has_phones(tiers: Iterable[Tier]) -> bool:
    return any(tier.role is Role.PHONES for tier in tiers)


def note_slips(found: Mapping[Recording, Iterable[Tier]], progress: Progress) -> None:
    """Name the words that are most likely to be in the wrong place."""
    tiers = ((recording, tier) for recording, own in found.items() for tier in own if tier.role is Role.WORDS)
    words = [(recording, word) for recording, tier in tiers for word in slipped(tier)]
    if worst := heapq.nsmallest(_MOST_NAMED, words, key=lambda each: each[1].confidence or 0.0):
        places = ", ".join(f"“{word.text}” at {word.start:.2f} s in {recording.name}" for recording, word in worst)
        more = " …" if len(words) > len(worst) else ""
        progress.note(f"Words that may have slipped, which review lists ({len(words):,}): {places}{more}")


def note_left_alone(recordings: Sequence[Recording], progress: Progress) -> None:
    if recordings:
        progress.note(
            f"Phones that the aligner did not make were left as they are in {len(recordings):,} of the recordings, "
            f"such as {recordings[0].name}. To compare them with its own, align into another folder."
        )


def note_unknown_words(lexicon: Lexicon, tiers: Iterable[Tier], progress: Progress, folder: Path | None = None) -> None:
    """Name the words on the aligner's `tiers` that no dictionary has.

    In `folder`, they are listed as a dictionary, ready to be corrected and used.
    """
    progress.note(*lexicon.entries.problem_report())
    for word in {text for tier in tiers if tier.role is Role.WORDS for text in tier.labels.distinct_texts if text}:
        lexicon.pronunciations(word)
    if not (words := sorted(lexicon.generated)):
        return
    missing = [word for word in words if lexicon.generated[word] == (NOISE,)]
    generated = [word for word in words if lexicon.generated[word] != (NOISE,)]
    for heading, own in (
        ("Not in the dictionary, so given a generated pronunciation", generated),
        ("No pronunciation could be generated, so these are aligned as spn until a dictionary has them", missing),
    ):
        if own:
            progress.note(f"{heading} ({len(own)}): {', '.join(own[:20])}{' …' if len(own) > 20 else ''}")
    if folder:
        text = "".join(f"{word}\t{' '.join(phone.symbol for phone in lexicon.generated[word])}\n" for word in words)
        paths = (folder / f"{name}.dict" for name in numbered("unknown-words", "-"))
        # An earlier list may have been corrected by hand, so it is never replaced.
        write_atomically(next(path for path in paths if not path.exists() or path.read_bytes() == text.encode()), text)
