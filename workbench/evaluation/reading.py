"""Reading a corpus as a dataset, by aligning its transcripts if it has no phones."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from workbench.alignment.phone_model import PhoneExample, PhoneModel
from workbench.alignment.recordings import CorpusAligner
from workbench.alignment.shipped import corpus_model
from workbench.annotation.label import Label
from workbench.annotation.model import Annotation, Role, Tier
from workbench.corpus.corpus import Corpus
from workbench.corpus.turns import turns
from workbench.datasets.dataset import Dataset
from workbench.datasets.store import StoredMapping, TemporaryStore
from workbench.datasets.stored_utterance import StoredUtterance
from workbench.datasets.utterances import Segment, Utterance, read_speakers, read_utterances
from workbench.errors import FileError
from workbench.progress import Progress
from workbench.threads import map_readable

_SHORT = 30  # A recording of fewer seconds is left out whole if any of it does not match its transcript.


def read_dataset(corpus: Corpus, progress: Progress) -> Dataset:
    """Read what may be trained on and scored, into a temporary store. A corpus that has nothing is refused."""
    store = TemporaryStore()
    utterances = read_utterances(corpus, progress.part(0, 0.5), keep=partial(StoredUtterance.of, store=store))
    if (dataset := Dataset.choose(corpus, store, utterances, progress)).labelled:
        return dataset
    if spoken := [each for each in utterances if turns(corpus.conventions, each.recording, each.annotation)]:
        dataset = aligned_dataset(corpus, spoken, corpus_model(corpus.conventions), progress.part(0.5, 1))
    if not dataset.labelled:
        cause = "no recording has phone labels or a transcript; name the phone tier in the corpus settings"
        raise FileError(corpus.catalogue.path, cause if utterances else "no recording could be read")
    return dataset


def aligned_dataset(corpus: Corpus, utterances: Sequence[Utterance], model: PhoneModel, progress: Progress) -> Dataset:
    """A model-labelled dataset, from aligning the recordings of `utterances` with their transcripts."""
    aligner, quiet, store = CorpusAligner(corpus, model), progress.silent(), TemporaryStore()
    units: StoredMapping[Utterance, Sequence[Label]] = StoredMapping(store)
    by_speaker = {(each.recording, each.tier_speaker): each for each in utterances}
    speaker_of = read_speakers(corpus, quiet) if any(map(_has_unsettled_speakers, utterances)) else None

    def align(whole: Utterance) -> list[Utterance]:
        result = aligner.align(whole.recording, quiet)
        progress.complain(result.complaint(whole.recording))
        if result.mismatches and whole.audio.duration < _SHORT:
            return []
        words, phones = (Annotation.of(result.tiers).by_speaker(role) for role in (Role.WORDS, Role.PHONES))
        found: list[Utterance] = []
        for speaker, example in result.examples.items():
            known = by_speaker.get((whole.recording, speaker), whole)
            who = speaker_of(whole.recording, speaker) if speaker_of and speaker else known.speaker
            part = _aligned_part(corpus, known, who, words[speaker], phones[speaker], example)
            if part.segments:
                found.append(StoredUtterance.of(part, store))
                units[found[-1]] = example.units
        return found

    one_each = {utterance.recording: utterance for utterance in utterances}.values()
    aligned = [part for parts in map_readable(align, one_each, progress, "Aligning the transcripts") for part in parts]
    return replace(Dataset.without_copies(corpus, store, aligned, aligned, by_people=False), aligned=units)


def _has_unsettled_speakers(utterance: Utterance) -> bool:
    """Whether it stands for a whole recording whose tiers name speakers, as one without phones does."""
    return not utterance.tier_speaker and any(tier.speaker for tier in utterance.annotation.tiers)


def _aligned_part(
    corpus: Corpus, known: Utterance, speaker: str, words: Tier, phones: Tier, example: PhoneExample
) -> Utterance:
    """One speaker's aligned labels, with the doubt and the original that are `known` of its recording."""
    inventory = corpus.conventions.lexicon.phones
    segments = tuple(
        Segment(label.start, label.end, phone.symbol, phone.ipa, phone.stress, trusted=False)
        for label in phones.labelled
        if (phone := inventory.get(label.text))
    )
    return Utterance(
        known.recording,
        example.audio,
        speaker,
        phones.speaker,
        known.annotation,
        phones,
        words,
        segments,
        speaker_doubt=known.speaker_doubt,
        copy_of=known.copy_of,
    )
