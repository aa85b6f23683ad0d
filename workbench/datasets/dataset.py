"""Which of a corpus's labels may be trained on and scored against."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from workbench.annotation.label import Label
from workbench.corpus.corpus import Corpus
from workbench.corpus.recordings import Recording
from workbench.datasets.store import TemporaryStore
from workbench.datasets.trust import has_been_gone_through, has_own_labels, has_trusted_phones
from workbench.datasets.utterances import Segment, Utterance
from workbench.progress import Progress

_FEWEST_BY_PEOPLE = 2  # One recording can be trained on while the other is scored.


@dataclass(frozen=True)
class Dataset:
    """If it is `by_people`, only trusted labels are used. Otherwise all are, and it is called model-labelled."""

    corpus: Corpus
    store: TemporaryStore  # This holds the utterances' labels, and whatever is worked out from them.
    labelled: list[Utterance]  # These may be trained on and scored. No audio is among them twice.
    unlabelled: list[Utterance]  # These are only recognised.
    by_people: bool
    aligned: Mapping[Utterance, Sequence[Label]] = field(default_factory=dict)  # These units come from transcripts.
    copies: list[Utterance] = field(default_factory=list)  # These are among `unlabelled` only for being copies.

    @classmethod
    def choose(
        cls, corpus: Corpus, store: TemporaryStore, utterances: Sequence[Utterance], progress: Progress
    ) -> "Dataset":
        """Take people's labels if they have gone through enough recordings, and otherwise everyone's."""
        labelled, trusted, gone_through = [], [], []
        for utterance in utterances:
            has_own_tiers = has_own_labels(utterance, corpus.conventions.tier_scheme.tiers)
            if has_own_tiers or any(segment.ipa for segment in utterance.segments):
                labelled.append(utterance)
            if has_own_tiers or has_trusted_phones(utterance):
                trusted.append(utterance)
            if has_own_tiers or has_been_gone_through(utterance):
                gone_through.append(utterance)
        by_people = len(counted_once(gone_through)) >= min(_FEWEST_BY_PEOPLE, len(counted_once(labelled)))
        if by_people and (count := len(labelled) - len(trusted)):
            progress.note(f"{count} recordings hold unchecked model labels, and are neither trained on nor scored.")
        return cls.without_copies(corpus, store, utterances, trusted if by_people else labelled, by_people)

    @classmethod
    def without_copies(
        cls,
        corpus: Corpus,
        store: TemporaryStore,
        utterances: Sequence[Utterance],
        usable: Sequence[Utterance],
        by_people: bool,
    ) -> "Dataset":
        """Of `utterances`, those that are `usable` are labelled, unless another of them holds the same audio."""
        used = dict.fromkeys(counted_once(usable))
        unlabelled, copies = ([each for each in pool if each not in used] for pool in (utterances, usable))
        return cls(corpus, store, list(used), unlabelled, by_people, copies=copies)

    @property
    def utterances(self) -> list[Utterance]:
        return [*self.labelled, *self.unlabelled]

    @property
    def is_from_text(self) -> bool:
        return bool(self.aligned)

    @property
    def source(self) -> str:
        return "hand-labelled" if self.by_people else "model-labelled"

    def may_use(self, segment: Segment) -> bool:
        """Whether a phone of a labelled utterance may be trained on and scored."""
        return segment.trusted or not self.by_people


def audio_name(utterance: Utterance) -> str:
    """A name that is the same for all of a corpus's recordings of identical audio."""
    return utterance.copy_of or utterance.recording.name


def counted_once(utterances: Sequence[Utterance]) -> list[Utterance]:
    """Those of one recording for each audio: the original, or if that is not among them, its first copy."""
    chosen: dict[str, Recording] = {}
    for utterance in sorted(utterances, key=lambda each: bool(each.copy_of)):
        chosen.setdefault(audio_name(utterance), utterance.recording)
    return [utterance for utterance in utterances if chosen[audio_name(utterance)] == utterance.recording]
