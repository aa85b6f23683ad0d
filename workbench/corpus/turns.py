"""What is said in a recording, and when: from its transcript, or from tiers of utterances."""

from typing import NamedTuple

from workbench.annotation.model import Annotation, Role, Tier
from workbench.annotation.regions import runs
from workbench.corpus.conventions import Conventions
from workbench.corpus.recordings import Recording
from workbench.corpus.roles import SPEECH
from workbench.phonetics.lexicon import Lexicon

_SLACK = 0.03  # So many seconds are allowed outside a word's end points.
_LONG_PAUSE, _MARGIN = 1.0, 0.2  # Words further apart than this are separate turns, each with a margin, in seconds.


class Turn(NamedTuple):
    speaker: str  # This is empty unless the recording's tiers name their speakers.
    start: float
    end: float | None  # None is the end of the recording.
    words: list[str]
    is_fixed: bool = False  # Its first word starts, and its last word ends, exactly at its edges.


def turns(conventions: Conventions, recording: Recording, annotation: Annotation) -> list[Turn]:
    """A transcript comes first, unless the settings name tiers; a tier of words serves if there is nothing else."""
    lexicon = conventions.lexicon
    text = "" if conventions.settings.utterance_tiers else recording.read_transcript()
    if not text and (tiers := [tier for tier in annotation.tiers if tier.role is Role.UTTERANCES]):
        found = (
            Turn(tier.speaker, *label.span, lexicon.words(label.text)) for tier in tiers for label in tier.labelled
        )
        return [turn for turn in found if turn.words]
    word_tiers = annotation.by_speaker(Role.WORDS).values()
    if not text and len(word_tiers) > 1:
        return [turn for tier in word_tiers for turn in _turns_in(tier, lexicon)]
    text = text or " ".join(label.text for tier in word_tiers for label in tier.labelled)
    if (tier := annotation.find(SPEECH)) and len(spans := tier.labelled) == 1 and text == spans[0].text:
        return [Turn("", max(0.0, spans[0].start - _SLACK), spans[0].end + _SLACK, lexicon.words(text))]
    return [Turn("", 0.0, None, words)] if (words := lexicon.words(text)) else []


def _turns_in(words: Tier, lexicon: Lexicon) -> list[Turn]:
    """One speaker's runs of words. A long pause ends a run, since another speaker may have the floor."""
    labels, found = words.labels, []
    for is_speech, first, stop in runs(labels.has_text() | (labels.ends - labels.starts <= _LONG_PAUSE)):
        if is_speech and (said := [word for label in labels[first:stop] for word in lexicon.words(label.text)]):
            start, end = max(0.0, labels[first].start - _MARGIN), labels[stop - 1].end + _MARGIN
            found.append(Turn(words.speaker, start, end, said))
    return found
