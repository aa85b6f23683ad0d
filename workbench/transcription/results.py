"""A transcriber's results, a part at a time, and how they join a recording's tiers."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from workbench.annotation.label import Source, Span
from workbench.annotation.model import Annotation, Role
from workbench.annotation.signature import signed
from workbench.phonetics.lexicon import Lexicon
from workbench.transcription.texts import UNWRITTEN, pieces_of, placed_labels
from workbench.transcription.turn_edits import divided, renamed, speakers_in
from workbench.transcription.turn_tiers import (
    Sparing,
    Spoken,
    held_spans,
    under,
    with_transcribed,
    without_silent_speakers,
)


class Part(NamedTuple):
    """The turns that take the place of what some speakers were thought to say within a span."""

    span: Span
    speakers: Sequence[str]
    turns: Sequence[Spoken]
    models: tuple[str, str]
    sparing: Sparing
    lone_name: str = ""  # A speaker who had no name needs this one, now that there are others.

    def with_names(self, names: Mapping[str, str]) -> "Part":
        """The part for speakers who have been renamed, or merged, since it was begun."""
        turns = [each._replace(speaker=names.get(each.speaker, each.speaker)) for each in self.turns]
        return self._replace(speakers=[names.get(name, name) for name in self.speakers], turns=turns)

    def applied_to(self, annotation: Annotation) -> Annotation:
        if self.lone_name and "" in speakers_in(annotation):
            annotation = renamed(annotation, "", self.lone_name)
        held = held_spans(annotation, self.span, self.sparing)
        for time in (time for time in self.span if not any(start <= time <= end for start, end in held)):
            for speaker in self.speakers:
                annotation = _parted_at(annotation, speaker, time)
        return without_silent_speakers(
            with_transcribed(annotation, self.speakers, self.span, self.turns, self.models, self.sparing)
        )


def _parted_at(annotation: Annotation, speaker: str, time: float) -> Annotation:
    """Divide a turn that runs across a time between its words, so that those on the far side keep their text."""
    tier = annotation.by_speaker(Role.UTTERANCES).get(speaker)
    if not tier or not (turn := tier.labels[tier.index_at(time)]).text.strip():
        return annotation
    words = [word for word in under(annotation, speaker, Role.WORDS, turn.span) if word.text]
    if turn.text == UNWRITTEN and turn.start + 0.2 < time < turn.end - 0.2:
        return divided(annotation, Spoken(speaker, turn), signed(time), (UNWRITTEN, UNWRITTEN), Source.MODEL)
    if not 0 < (count := sum(word.middle < time for word in words)) < len(words):
        return annotation
    placed = placed_labels(turn.text, words, Lexicon())
    pieces, before = pieces_of(turn.text, [place for place, _ in placed]), sum(word.middle < time for _, word in placed)
    left, right = ("".join(own).strip() or UNWRITTEN for own in (pieces[:before], pieces[before:]))
    between = signed(min(max(time, words[count - 1].end), words[count].start))
    return divided(annotation, Spoken(speaker, turn), between, (left, right), Source.MODEL)


def whole_words(annotation: Annotation, span: Span) -> Span:
    """A span, widened so that it cuts no word."""
    tiers = annotation.by_speaker(Role.WORDS).values()
    cut = [
        word for tier in tiers for time in span for word in tier.between(time, time) if word.text not in ("", UNWRITTEN)
    ]
    return min([span[0], *(word.start for word in cut)]), max([span[1], *(word.end for word in cut)])
