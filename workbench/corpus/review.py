"""The queue of labels that most need a person's ear."""

import heapq
from collections.abc import Iterable
from typing import NamedTuple

from workbench.annotation.model import Annotation, Label
from workbench.corpus.corpus import Corpus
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


def doubts_in(recording: Recording, annotation: Annotation) -> Iterable[Doubt]:
    """A word is left out where its phones are there to be reviewed."""
    names = {tier.name for tier in annotation.tiers}
    for tier in annotation.tiers:
        if tier.name.endswith("words") and tier.name.removesuffix("words") + "phones" in names:
            continue
        words = annotation.find(tier.name.removesuffix("phones") + "words")
        for label in (label for label in tier.labelled if not label.trusted):
            confidences = (label.confidence, "label"), (label.boundary_confidence, "start")
            known = [(confidence, reason) for confidence, reason in confidences if confidence is not None]
            confidence, reason = min(known, default=(0.0, "mismatch") if tier.is_points else (1.0, "unchecked"))
            yield Doubt(confidence, recording, tier.name, label, reason, words.text_at(label.middle) if words else "")


def review_queue(corpus: Corpus, suspects: Iterable[Doubt], progress: Progress) -> list[Doubt]:
    """Unchecked model labels, and those `suspects` that have not been checked or changed, most doubtful first."""
    by_audio: dict[object, list[Doubt]] = {}
    for suspect in suspects:
        by_audio.setdefault(suspect.recording.audio, []).append(suspect)

    def one(recording: Recording) -> list[Doubt]:
        annotation = corpus.annotation(recording)
        standing = [
            s
            for s in by_audio.get(recording.audio, ())
            if (t := annotation.find(s.tier)) and s.label in t.between(*s.label[:2])
        ]
        return heapq.nsmallest(
            LONGEST, [*doubts_in(recording, annotation), *standing], key=lambda doubt: doubt.confidence
        )

    found = corpus.map(one, progress, "Looking for doubtful labels")
    return heapq.nsmallest(LONGEST, (doubt for own in found for doubt in own), key=lambda doubt: doubt.confidence)


def accepted(annotation: Annotation, doubt: Doubt) -> Annotation:
    """With the label that now lies there marked as checked."""
    if not (tier := annotation.find(doubt.tier)) or not tier.labels:
        return annotation
    index = tier.index_at(doubt.label.middle)
    checked = tier.spliced(index, 1, [tier.labels[index]._replace(checked=True)])
    return annotation.with_tier(annotation.tiers.index(tier), checked)
