"""The queue of labels that most need a person's ear."""

import heapq
from collections.abc import Iterable
from typing import NamedTuple

from workbench.annotation.edits import accept
from workbench.annotation.label import Label, Source
from workbench.annotation.model import Annotation, Role, Tier
from workbench.annotation.results import MISPLACED
from workbench.corpus.corpus import Corpus, map_recordings
from workbench.corpus.recordings import Recording
from workbench.progress import Progress

LONGEST = 5000  # items; the queue is made afresh when they are done


class Doubt(NamedTuple):
    confidence: float
    recording: Recording
    tier: str
    label: Label
    reason: str
    word: str = ""


def slipped(words: Tier) -> list[Label]:
    """The aligner's words that may be in the wrong place, of those that nobody has touched."""
    untouched = words.labels.where(words.is_untouched & words.labels.has_text())
    return [word for word in untouched if word.confidence is not None and word.confidence < MISPLACED]


def doubts_in(recording: Recording, annotation: Annotation) -> Iterable[Doubt]:
    """Where its phones are there to be reviewed, a word is left out unless it may have slipped."""
    word_tiers, phone_tiers = annotation.by_speaker(Role.WORDS), annotation.by_speaker(Role.PHONES)
    for tier in annotation.tiers:
        if tier.role is Role.ALTERNATIVE:
            continue
        if tier.role is Role.WORDS and tier.speaker in phone_tiers:
            for word in slipped(tier):
                yield Doubt(word.confidence or 0.0, recording, tier.name, word, "may have slipped", word.text)
            continue
        words = word_tiers.get(tier.speaker)
        is_trusted = tier.labels.is_checked | tier.labels.is_from(Source.PERSON)
        for label in tier.labels.where(tier.labels.has_text() & ~is_trusted):
            confidences = (label.confidence, "label"), (label.boundary_confidence, "start")
            known = [(confidence, reason) for confidence, reason in confidences if confidence is not None]
            confidence, reason = min(known, default=(0.0, "mismatch") if tier.is_points else (1.0, "unchecked"))
            yield Doubt(confidence, recording, tier.name, label, reason, words.text_at(label.middle) if words else "")


def review_queue(corpus: Corpus, suspects: Iterable[Doubt], progress: Progress) -> list[Doubt]:
    """Unchecked model labels, and those `suspects` that have not been checked or changed, most doubtful first."""
    by_place: dict[object, list[Doubt]] = {}
    for suspect in suspects:
        by_place.setdefault(suspect.recording.place, []).append(suspect)

    def one(recording: Recording) -> list[Doubt]:
        annotation = corpus.labels.read(recording, progress)
        standing = [
            s
            for s in by_place.get(recording.place, ())
            if (t := annotation.find(s.tier)) and s.label in t.between(*s.label.span)
        ]
        return heapq.nsmallest(
            LONGEST, [*doubts_in(recording, annotation), *standing], key=lambda doubt: doubt.confidence
        )

    found = map_recordings(one, corpus.catalogue, progress, "Looking for doubtful labels")
    return heapq.nsmallest(LONGEST, (doubt for own in found for doubt in own), key=lambda doubt: doubt.confidence)


def accepted(annotation: Annotation, doubt: Doubt) -> Annotation:
    """The annotation with the label that now lies at a doubt accepted."""
    if not (tier := annotation.find(doubt.tier)) or not tier.labels:
        return annotation
    return annotation.with_tier(annotation.index_of(tier), accept(tier, tier.index_at(doubt.label.middle)))
