"""What is said in a recording, and when: from its transcript, or from tiers of utterances."""

from collections.abc import Sequence
from typing import NamedTuple

from workbench.annotation.model import Annotation, Role, Tier, start_of
from workbench.annotation.regions import runs
from workbench.corpus.conventions import Conventions
from workbench.corpus.recordings import Recording
from workbench.corpus.roles import SPEECH
from workbench.formats.transcripts.model import Passage, Transcript
from workbench.phonetics.conversation import spoken_words
from workbench.phonetics.lexicon import Lexicon

_SLACK = 0.03  # So many seconds are allowed outside a word's end points.
_LONG_PAUSE, _MARGIN = 1.0, 0.2  # Words further apart than this are separate turns, each with a margin, in seconds.


class Turn(NamedTuple):
    speaker: str  # This is empty unless the recording's tiers name their speakers.
    start: float
    end: float | None  # None is the end of the recording.
    words: list[str]
    is_fixed: bool = False  # Its first word starts, and its last word ends, exactly at its edges.
    is_rough: bool = False  # It has yet to be placed. Its start is the last time stamp at or before it.
    text: str = ""  # This is how its words were typed, if they were.


def turns(conventions: Conventions, recording: Recording, annotation: Annotation) -> list[Turn]:
    """From the first that there is of: plain text, tiers of utterances, a transcript of another kind, tiers of words.

    If the settings name tiers of utterances, transcripts are passed over.
    """
    lexicon = conventions.lexicon
    tiers = [tier for tier in annotation.tiers if tier.role is Role.UTTERANCES]
    transcript = (
        Transcript([]) if conventions.settings.utterance_tiers else recording.transcript(plain_only=bool(tiers))
    )
    if not transcript.passages and tiers:
        passages = [Passage(tier.speaker, label.text, *label.span) for tier in tiers for label in tier.labelled]
        return _timed_turns(passages, lexicon)
    word_tiers = annotation.by_speaker(Role.WORDS).values()
    if not transcript.passages and len(word_tiers) > 1:
        return [turn for tier in word_tiers for turn in _turns_in(tier, lexicon)]
    text = transcript.text or " ".join(label.text for tier in word_tiers for label in tier.labelled)
    if transcript.passages:
        found = transcript_turns(transcript, lexicon)
    else:
        found = [Turn("", 0.0, None, words)] if (words := lexicon.words(text)) else []
    if (tier := annotation.find(SPEECH)) and len(spans := tier.labelled) == len(found) == 1 and text == spans[0].text:
        return [found[0]._replace(start=max(0.0, spans[0].start - _SLACK), end=spans[0].end + _SLACK)]
    return found


def transcript_turns(transcript: Transcript, lexicon: Lexicon) -> list[Turn]:
    """A turn for each passage that has words. Unless the transcript is timed, or is one passage, they are rough."""
    passages = transcript.joined()
    if transcript.is_timed:
        return _timed_turns(passages, lexicon)
    is_rough = len(passages) > 1 or any(passage.start is not None for passage in passages)
    found, stamp = [], 0.0
    for passage, words in zip(passages, _words_of(passages, lexicon), strict=True):
        stamp = stamp if passage.start is None else passage.start
        if words:
            found.append(Turn(passage.speaker, stamp, passage.end, words, is_rough=is_rough, text=passage.text))
    return found


def _words_of(passages: Sequence[Passage], lexicon: Lexicon) -> list[list[str]]:
    return spoken_words([(passage.speaker, passage.text) for passage in passages], lexicon)


def _timed_turns(passages: Sequence[Passage], lexicon: Lexicon) -> list[Turn]:
    """They come speaker by speaker, in the order in which `passages` names the speakers."""
    ordered = sorted(passages, key=start_of)
    by_speaker: dict[str, list[Turn]] = {passage.speaker: [] for passage in passages}
    for passage, words in zip(ordered, _words_of(ordered, lexicon), strict=True):
        if words:
            turn = Turn(passage.speaker, passage.start or 0.0, passage.end, words, text=passage.text)
            by_speaker[passage.speaker].append(turn)
    return [turn for own in by_speaker.values() for turn in own]


def _turns_in(words: Tier, lexicon: Lexicon) -> list[Turn]:
    """One speaker's runs of words. A long pause ends a run, since another speaker may have the floor."""
    labels, found = words.labels, []
    for is_speech, first, stop in runs(labels.has_text() | (labels.ends - labels.starts <= _LONG_PAUSE)):
        if is_speech and (said := [word for label in labels[first:stop] for word in lexicon.words(label.text)]):
            start, end = max(0.0, labels[first].start - _MARGIN), labels[stop - 1].end + _MARGIN
            found.append(Turn(words.speaker, start, end, said))
    return found
