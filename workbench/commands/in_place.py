"""Aligning a corpus's own TextGrids, round whatever people have made, corrected or checked in them."""

from collections.abc import Callable, Collection
from dataclasses import replace

from workbench.alignment.phone_model import PhoneModel
from workbench.alignment.recordings import CorpusAligner
from workbench.alignment.splicing import only_around
from workbench.annotation.model import Annotation, Role, Tier
from workbench.annotation.results import is_protected
from workbench.commands.align import corpus_aligner, has_phones, note_left_alone, note_slips, note_unknown_words
from workbench.commands.inputs import CorpusLike, PathLike, as_corpus, chosen_model, reporting
from workbench.commands.propose_vot import vot_proposals
from workbench.commands.refresh import with_proposals
from workbench.commands.teach import proposals
from workbench.corpus.batch import Batch
from workbench.corpus.corpus import Corpus
from workbench.corpus.label_files import Stored
from workbench.corpus.recordings import Recording
from workbench.corpus.turns import turns
from workbench.datasets.utterances import read_utterances
from workbench.measurements.vot_tier import learnt_finder
from workbench.progress import Progress
from workbench.storage import place_to_write
from workbench.teaching.model import TaughtModel

Work = Callable[[Recording, Annotation, Progress], list[Tier]]


def _update(
    aligner: CorpusAligner, work: Work, progress: Progress, message: str, *options: object
) -> dict[Recording, list[Tier]]:
    """Save and return each recording's new tiers. One with unsaved edits in the window is left alone."""
    labels = aligner.corpus.labels

    def one(recording: Recording, progress: Progress) -> list[Tier] | None:
        if recording.place in labels.unsaved:
            progress.note(f"{recording.name} has unsaved edits, so it was left as it is.")
            return None
        return work(recording, labels.read_fitted(recording), progress)

    def write(recording: Recording, tiers: list[Tier] | None) -> None:
        if tiers:
            labels.add_results(recording, tiers, "aligning")

    with Batch(aligner.corpus, [aligner.model, *options]) as batch:
        found = batch.each_recording(one, progress, message, write)
    return {recording: tiers for recording, tiers in found.items() if tiers is not None}


def align_in_place(corpus: Corpus, model: PathLike | PhoneModel | None, progress: Progress) -> int:
    """Give words and phones to each recording, or bring them up to date, and return how many that was."""
    aligner = corpus_aligner(corpus, model or chosen_model(corpus, "aligner", progress))

    def work(recording: Recording, annotation: Annotation, progress: Progress) -> list[Tier]:
        if (phones := annotation.by_speaker(Role.PHONES).values()) and all(map(is_protected, phones)):
            return []
        result = aligner.align(recording, progress, annotation)
        progress.complain(result.complaint(recording))
        return result.tiers

    found = _update(aligner, work, progress, "Aligning")
    native = (recording for recording in found if corpus.for_language_of(corpus.labels.read(recording)) is corpus)
    made = (tier for recording in native for tier in found[recording])
    note_unknown_words(corpus.conventions.lexicon, made, progress, place_to_write(corpus.catalogue.home / "-").parent)
    note_slips(found, progress)
    note_left_alone([recording for recording, tiers in found.items() if not has_phones(tiers)], progress)
    return sum(map(has_phones, found.values()))


def propose_in_place(corpus: Corpus, model: TaughtModel, progress: Progress) -> int:
    """Fill the unfinished parts of a taught tier in every recording, and return in how many that was."""
    return _propose(corpus, lambda recording, part: proposals(corpus, recording, model, part), model.state(), progress)


def propose_vots(path: CorpusLike, *, progress: Progress | None = None) -> int:
    """Put each stop's VOT on a tier `vot` in place, round what people have marked; return in how many recordings."""
    corpus = as_corpus(path)
    with reporting(progress) as progress:
        finder, _ = learnt_finder(read_utterances(corpus, progress.part(0, 0.1)), corpus.conventions.phone_set)
        return _propose(
            corpus, lambda each, part: vot_proposals(corpus, each, finder, part), finder, progress.part(0.1, 1)
        )


def _propose(
    corpus: Corpus, propose: Callable[[Recording, Progress], list[Tier]], model: object, progress: Progress
) -> int:
    """`model` stands for all that the proposals depend on."""

    def one(recording: Recording, progress: Progress) -> list[Tier]:
        if recording.place in corpus.labels.unsaved:
            progress.note(f"{recording.name} has unsaved edits, so it was left as it is.")
            return []
        return propose(recording, progress)

    def write(recording: Recording, tiers: list[Tier]) -> None:
        def change(stored: Stored) -> Stored:
            return replace(stored, annotation=with_proposals(stored.annotation, tiers))

        if tiers:
            corpus.labels.update(recording, change, "recognising")

    with Batch(corpus, [model]) as batch:
        return sum(map(bool, batch.each_recording(one, progress, "Labelling", write).values()))


def redo_unchecked(corpus: Corpus, model: PhoneModel, progress: Progress) -> int:
    """Realign the phones that a model made and nobody has touched, and return how many recordings have any."""
    aligner = corpus_aligner(corpus, model)

    def work(recording: Recording, annotation: Annotation, progress: Progress) -> list[Tier]:
        if not any(tier.is_untouched.any() for tier in annotation.by_speaker(Role.PHONES).values()):
            return []
        if turns(corpus.conventions, recording, annotation):
            return aligner.align(recording, progress, annotation).tiers
        return aligner.retime(recording, progress, annotation).tiers

    return sum(map(bool, _update(aligner, work, progress, "Realigning").values()))


def realign_words(
    corpus: Corpus, words: Collection[str], model: PathLike | PhoneModel | None, progress: Progress
) -> int:
    """Realign some words wherever the aligner has been at work, and return in how many recordings that was.

    Other labels stay as they are, except that a neighbour follows a boundary that it shares with such a word.
    """
    aligner, lexicon = corpus_aligner(corpus, model), corpus.conventions.lexicon

    def is_wanted(text: str) -> bool:
        return any(word in words for word in lexicon.words(text))

    def work(recording: Recording, annotation: Annotation, progress: Progress) -> list[Tier]:
        if not any(tier.model for tier in annotation.by_speaker(Role.PHONES).values()):
            return []
        if not any(word in words for turn in turns(corpus.conventions, recording, annotation) for word in turn.words):
            return []
        return only_around(is_wanted, annotation, aligner.align(recording, progress, annotation).tiers)

    return sum(map(bool, _update(aligner, work, progress, "Realigning words", sorted(words)).values()))
