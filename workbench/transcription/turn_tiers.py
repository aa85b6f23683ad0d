"""A recording's turns, each with the words and phones under it, and the rule by which new ones join them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from workbench.annotation.label import Label, Source, Span
from workbench.annotation.model import Annotation, Role, Tier, start_of
from workbench.annotation.regions import with_region
from workbench.annotation.results import holds_work, model_tier
from workbench.annotation.tiling import ROUNDING
from workbench.phonetics.lexicon import Lexicon
from workbench.transcription.texts import UNWRITTEN, with_corrected_words

ROLES = (Role.UTTERANCES, Role.WORDS, Role.PHONES)
_LONGEST_TURN = 30.0  # A blank of more seconds is a pause, whoever made it.


class Sparing(Enum):
    """Which turns a transcriber leaves alone."""

    WORK = auto()  # A person has done anything to them.
    TYPED = auto()  # The same, unless they have no words. A person who selects such a stretch wants some.
    TEXT = auto()  # They hold a person's work, or any words at all.


class Spoken(NamedTuple):
    speaker: str  # This is empty for a lone speaker.
    turn: Label
    words: Sequence[Label] = ()
    phones: Sequence[Label] = ()


def turns_in(annotation: Annotation) -> list[Spoken]:
    """Every speaker's turns in order of time, without their words and phones."""
    tiers = annotation.by_speaker(Role.UTTERANCES)
    found = (Spoken(speaker, turn) for speaker, tier in tiers.items() for turn in tier.labelled)
    return sorted(found, key=lambda each: each.turn.start)


def under(annotation: Annotation, speaker: str, role: Role, span: Span) -> list[Label]:
    """A speaker's labels whose middles lie in a span, with the blanks."""
    tier = annotation.by_speaker(role).get(speaker)
    return [label for label in tier.between(*span) if span[0] <= label.middle < span[1]] if tier else []


def corrected_turns(annotation: Annotation, lexicon: Callable[[], Lexicon]) -> list[Spoken]:
    """The turns in order, with whatever a person has typed on the tiers of words taken into their texts."""
    typed = {
        speaker: tier.labels.middles[~tier.is_untouched]
        for speaker, tier in annotation.by_speaker(Role.WORDS).items()
        if tier.model
    }

    def corrected(spoken: Spoken) -> Spoken:
        speaker, turn, *_ = spoken
        if speaker not in typed or len(set(typed[speaker].searchsorted(turn.span))) == 1:
            return spoken
        text = with_corrected_words(turn.text, under(annotation, speaker, Role.WORDS, turn.span), lexicon())
        return spoken if text.split() == turn.text.split() else Spoken(speaker, turn._replace(text=text or UNWRITTEN))

    return list(map(corrected, turns_in(annotation)))


def is_free(label: Label) -> bool:
    return label.sources <= {Source.MODEL, Source.DERIVED} and not label.checked


def speaker_tiers(annotation: Annotation, speaker: str) -> list[Tier]:
    return [tier for role in ROLES if (tier := annotation.by_speaker(role).get(speaker))]


def _held(tier: Tier, span: Span, sparing: Sparing) -> list[Label]:
    """The labels near a span that are to stay."""
    near = tier.between(span[0] - _LONGEST_TURN, span[1] + _LONGEST_TURN)
    touched = [label for label in near if not (tier.model and is_free(label))]
    if sparing is Sparing.TYPED:
        return [label for label in touched if label.text.strip() not in ("", UNWRITTEN)]
    written = [label for label in near if sparing is Sparing.TEXT and label.text.strip() not in ("", UNWRITTEN)]
    return [label for label in touched if label.text.strip() or (tier.model and _is_emptied(label))] + written


def _is_emptied(blank: Label) -> bool:
    """Whether a person has emptied a label, as opposed to placing the edges of a pause."""
    return blank.source is Source.PERSON and Source.MODEL in blank.sources and blank.duration < _LONGEST_TURN


def held_spans(annotation: Annotation, span: Span, sparing: Sparing = Sparing.WORK) -> tuple[Span, ...]:
    """Where nothing is to be transcribed: the whole of each turn that is spared, and what has been checked."""
    held: list[Span] = []
    for tier in (tier for tier in annotation.tiers if tier.role in ROLES):
        turns = annotation.by_speaker(Role.UTTERANCES).get(tier.speaker)
        for label in _held(tier, span, sparing):
            around = turns.between(label.middle, label.middle + 1e-9) if turns else []
            held += [label.span, *(turn.span for turn in around if turn.text.strip())]
        held += tier.finished
    regions: tuple[Span, ...] = ()
    for each in sorted(held):
        regions = (*regions[:-1], *with_region(regions[-1:], each))
    return regions


def relaid(tier: Tier, span: Span, labels: Iterable[Label], keeps: Callable[[Label], bool]) -> Tier:
    """A tier with `labels` in a span, in place of all that is there and that it neither `keeps` nor finds blank.

    A new label gives way to any that stays. A boundary that a person placed in a pause stays if nothing covers it.
    """
    indices = tier.indices_between(span[0] - ROUNDING, span[1] + ROUNDING)
    first, stop = max(0, indices.start - 1), min(len(tier.labels), indices.stop + 1)
    old = list(tier.labels[first:stop])
    kept = Tier("", [a for a in old if a.text.strip() and (keeps(a) or not span[0] <= a.middle < span[1])], 0, 0)
    blanks = Tier("", [a for a in old if not a.text.strip() and not is_free(a)], 0, 0)
    placed, reached = list(kept.labels), old[0].start
    for label in sorted((label for label in labels if label.text.strip()), key=start_of):
        start, end = max(label.start, reached), min(label.end, old[-1].end)
        for other in kept.between(start, end):
            start, end = (other.end, end) if other.middle < label.middle else (start, min(end, other.start))
        if end - start > label.duration / 2:
            placed.append(label._replace(start=start, end=end))
            reached = end
    taken = Tier("", sorted(placed, key=start_of), 0, 0)
    placed += [blank for blank in blanks.labels if not taken.indices_between(*blank.span)]
    part = Tier.spanning("", sorted(placed, key=start_of), old[0].start, old[-1].end, Source.MODEL)
    return tier.spliced(first, stop - first, part.labels)


def with_speaker(annotation: Annotation, speaker: str, models: tuple[str, str]) -> Annotation:
    """The annotation with all three of a speaker's tiers. `models` make the turns, and the words and phones."""
    for role, model in zip(ROLES, (models[0], models[1], models[1]), strict=True):
        if not (old := annotation.by_speaker(role).get(speaker)):
            tier = model_tier(role.value, [], annotation.end, model, role).for_speaker(speaker)
            tier = replace(tier, name=speaker, bare_name=speaker) if speaker and role is Role.UTTERANCES else tier
            own = speaker_tiers(annotation, speaker)
            later = [annotation.index_of(each) for each in own if ROLES.index(each.role) > ROLES.index(role)]
            place = min(later, default=annotation.index_of(own[-1]) + 1 if own else len(annotation.tiers))
            annotation = annotation.spliced(place, 0, [tier])
        elif not old.model and not holds_work(old):
            fresh = replace(old, labels=old.labels.made_by(Source.MODEL), model=model)
            annotation = annotation.replacing(old, fresh)
    return annotation


def with_spoken(
    annotation: Annotation, speaker: str, span: Span, turns: Sequence[Spoken], keeps: Callable[[Label], bool]
) -> Annotation:
    """Put turns, with their words and phones, on one speaker's tiers in place of what lies in a span."""
    labels = (
        [each.turn for each in turns],
        [word for each in turns for word in each.words],
        [phone for each in turns for phone in each.phones],
    )
    for role, own in zip(ROLES, labels, strict=True):
        if tier := annotation.by_speaker(role).get(speaker):
            annotation = annotation.replacing(tier, relaid(tier, span, own, keeps))
    return annotation


def with_transcribed(
    annotation: Annotation,
    speakers: Iterable[str],
    span: Span,
    turns: Sequence[Spoken],
    models: tuple[str, str],
    sparing: Sparing = Sparing.WORK,
) -> Annotation:
    """Put a model's turns in place of what `speakers` say in a span, but for the turns that are spared."""
    held = Tier("", [Label(*each, "", Source.PERSON) for each in held_spans(annotation, span, sparing)], 0, 0)

    def is_held(label: Label) -> bool:
        shared = (min(label.end, each.end) - max(label.start, each.start) for each in held.between(*label.span))
        return sum(shared) > label.duration / 2

    turns = [each for each in turns if not is_held(each.turn)]
    for speaker in dict.fromkeys([*speakers, *(each.speaker for each in turns)]):
        if own := [each for each in turns if each.speaker == speaker]:
            annotation = with_speaker(annotation, speaker, models)
            tier = annotation.by_speaker(Role.UTTERANCES)[speaker]
            if sparing is Sparing.WORK or not tier.model:  # A selection does not change the recording's language.
                annotation = annotation.replacing(tier, replace(tier, model=models[0]))
        turn_tier = annotation.by_speaker(Role.UTTERANCES).get(speaker)

        def keeps(label: Label, turn_tier: Tier | None = turn_tier) -> bool:
            around = turn_tier.labels[turn_tier.index_at(label.middle)] if turn_tier else label
            return is_held(label) or (bool(around.text.strip()) and is_held(around))

        annotation = with_spoken(annotation, speaker, span, own, keeps)
    return annotation


def without_silent_speakers(annotation: Annotation) -> Annotation:
    """The annotation without the tiers of anyone who says nothing, as long as somebody else does."""
    spoken = [tier for tier in annotation.tiers if tier.role in ROLES]
    heard = {tier.speaker for tier in spoken if holds_work(tier) or not tier.is_blank}
    return annotation.with_tiers(t for t in annotation.tiers if not heard or t.role not in ROLES or t.speaker in heard)
