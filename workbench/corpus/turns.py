"""What is said in a recording, and when: from its transcript, or from tiers of utterances."""

import re
from typing import NamedTuple

from workbench.annotation.model import Annotation, Tier
from workbench.corpus.corpus import Corpus
from workbench.corpus.recordings import Recording
from workbench.phonetics.transcripts import words_in

SPEECH = "speech"  # the tier of end points
_SLACK = 0.03  # seconds
_NOT_SPEECH = re.compile(r"note|comment|transl|gloss|topic|remark", re.IGNORECASE)


class Turn(NamedTuple):
    speaker: str  # the tier's name, where there are several; else empty
    start: float
    end: float | None
    words: list[str]


def utterance_tiers(corpus: Corpus, annotation: Annotation) -> list[Tier]:
    """Those that the settings name. Otherwise those whose labels run to several words, or the only labelled one."""
    if corpus.settings.utterance_tiers:
        return list(filter(None, map(annotation.find, corpus.settings.utterance_tiers)))
    known = [*corpus.phone_tiers(annotation).values(), *corpus.word_tiers(annotation).values()]
    others = [t for t in annotation.tiers if not t.is_points and t.labelled and not _NOT_SPEECH.search(t.name)]
    others = [t for t in others if not any(t is each for each in known) and t.labelled[0].confidence is None]
    others = [
        tier for tier in others if tier.name != SPEECH or not all(label.text.isdigit() for label in tier.labelled)
    ]
    wordy = [tier for tier in others if any(len(words_in(label.text)) > 1 for label in tier.labelled)]
    # A listener who only ever says "mm" is still a speaker, if the tier is not a row of marks under another's speech.
    brief = [
        t for t in others if t not in wordy and any(not w.text_at(a.middle) for a in t.labelled for w in wordy[:1])
    ]
    return (
        [tier for tier in others if tier in wordy or tier in brief]
        if wordy
        else others
        if len(others) == 1 and not known
        else []
    )


def turns(corpus: Corpus, recording: Recording, annotation: Annotation) -> list[Turn]:
    """A transcript comes first, unless the settings name tiers; a tier of words serves if there is nothing else."""
    text = "" if corpus.settings.utterance_tiers else recording.read_transcript()
    if not text and (tiers := utterance_tiers(corpus, annotation)):
        names = [tier.name if len(tiers) > 1 else "" for tier in tiers]
        found = (
            Turn(n, a.start, a.end, words_in(a.text)) for n, t in zip(names, tiers, strict=True) for a in t.labelled
        )
        return [turn for turn in found if turn.words]
    if not text and len(word_tiers := corpus.word_tiers(annotation)) > 1:
        return [
            Turn(name, a.start, a.end, words_in(a.text)) for name, tier in word_tiers.items() for a in tier.labelled
        ]
    text = text or " ".join(label.text for tier in corpus.word_tiers(annotation).values() for label in tier.labelled)
    if (tier := annotation.find(SPEECH)) and len(spans := tier.labelled) == 1 and text == spans[0].text:
        return [Turn("", max(0.0, spans[0].start - _SLACK), spans[0].end + _SLACK, words_in(text))]
    return [Turn("", 0.0, None, words)] if (words := words_in(text)) else []
