"""What a person does to turns and speakers. Each edit takes the turn's words and phones with it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from operator import itemgetter

from workbench.annotation import edits
from workbench.annotation.edits import EditError
from workbench.annotation.label import Label, Source
from workbench.annotation.model import Annotation, Role, Tier
from workbench.annotation.regions import without_region
from workbench.phonetics.lexicon import Lexicon
from workbench.phonetics.phone_sets import NOISE
from workbench.transcription.texts import UNWRITTEN, pieces_of, placed_labels, with_corrected_words
from workbench.transcription.turn_tiers import (
    ROLES,
    Spoken,
    relaid,
    speaker_tiers,
    turns_in,
    under,
    with_speaker,
    with_spoken,
    without_silent_speakers,
)

_MARGINS = 0.25  # Turns that overlap by fewer seconds may stay apart.


def free_name(taken: Sequence[str]) -> str:
    return next(name for n in range(1, len(taken) + 2) if (name := f"Speaker {n}") not in taken)


def speakers_in(annotation: Annotation) -> list[str]:
    return list(dict.fromkeys(tier.speaker for tier in annotation.tiers if tier.role in ROLES and not tier.is_blank))


def _turn_tier(annotation: Annotation, spoken: Spoken) -> tuple[Tier, int]:
    tier = annotation.by_speaker(Role.UTTERANCES)[spoken.speaker]
    return tier, tier.index_at(spoken.turn.middle)


def retyped(annotation: Annotation, spoken: Spoken, text: str, lexicon: Lexicon) -> Annotation:
    """The turn with a new text, which outweighs what was typed among its words before. They have yet to be aligned."""
    labels = under(annotation, spoken.speaker, Role.WORDS, spoken.turn.span)
    if with_corrected_words(text, labels, lexicon).split() != text.split():
        words, same = annotation.by_speaker(Role.WORDS)[spoken.speaker], placed_labels(text, labels, lexicon)
        kept = [a if any(a == b for _, b in same) else a._replace(source=Source.MODEL) for a in labels]
        annotation = annotation.replacing(words, words.spliced(words.index_at(labels[0].middle), len(labels), kept))
    tier, index = _turn_tier(annotation, spoken)
    return annotation.replacing(tier, edits.set_text(tier, index, text))


def removed(annotation: Annotation, spoken: Spoken, lexicon: Lexicon) -> Annotation:
    """Nothing is said there, and no model will say otherwise."""
    annotation = retyped(annotation, spoken, "", lexicon)
    for tier in speaker_tiers(annotation, spoken.speaker)[1:]:
        annotation = annotation.replacing(tier, relaid(tier, spoken.turn.span, [], lambda label: False))
    return annotation


def split(annotation: Annotation, spoken: Spoken, text: str, at: int, time: float, lexicon: Lexicon) -> Annotation:
    """Divide a turn at the character `at` of its `text`. That is between its words, or if it has none, at `time`."""
    turn = spoken.turn
    labels = [label for label in under(annotation, spoken.speaker, Role.WORDS, turn.span) if label.text]
    placed = placed_labels(text, labels, lexicon)
    at = next((stop for (first, stop), _ in placed if first < at < stop), at)
    at += len(text[at:]) - len(text[at:].lstrip(".,?!;:…"))
    before, after = ([label for (first, _), label in placed if (first < at) is side] for side in (True, False))
    left, right = text[:at].strip() or UNWRITTEN, text[at:].strip() or UNWRITTEN
    if before and after:
        time = (before[-1].end + after[0].start) / 2
    elif not turn.start + 0.05 < time < turn.end - 0.05:
        raise EditError("To split a turn, put the caret between two words, or the editor's cursor inside the turn.")
    return divided(annotation, spoken, time, (left, right), Source.PERSON)


def divided(annotation: Annotation, spoken: Spoken, time: float, texts: tuple[str, str], source: Source) -> Annotation:
    """A turn as two with these texts, at a boundary from `source`. A mark of speech without words is divided too."""
    tier, index = _turn_tier(annotation, spoken)
    halves = [
        spoken.turn._replace(end=time, text=texts[0], end_source=source),
        spoken.turn._replace(start=time, text=texts[1], start_source=source),
    ]
    annotation = annotation.replacing(tier, tier.spliced(index, 1, halves))
    for own in speaker_tiers(annotation, spoken.speaker)[1:]:
        label = own.labels[at := own.index_at(time)]
        if label.text in (UNWRITTEN, NOISE.symbol) and label.start < time:
            annotation = annotation.replacing(
                own, own.spliced(at, 1, [label._replace(end=time), label._replace(start=time)])
            )
    return annotation


def joined(annotation: Annotation, spoken: Spoken) -> Annotation:
    """Join a turn to its speaker's last one."""
    tier, index = _turn_tier(annotation, spoken)
    if (first := next((n for n in reversed(range(index)) if tier.labels[n].text.strip()), None)) is None:
        raise EditError("This is the speaker's first turn.")
    left, right = tier.labels[first], tier.labels[index]
    text = UNWRITTEN if left.text == right.text == UNWRITTEN else f"{left.text} {right.text}"
    whole = left._replace(end=right.end, text=text, end_source=Source.PERSON, accepted=left.checked and right.checked)
    whole = whole._replace(source=left.source if left.source is right.source else Source.MODEL)
    return annotation.replacing(tier, tier.spliced(first, index + 1 - first, [whole]))


def _models(annotation: Annotation, speaker: str) -> tuple[str, str]:
    first, *_, last = 2 * [tier.model for tier in speaker_tiers(annotation, speaker)]
    return first, last or first


def moved(annotation: Annotation, spoken: Spoken, speaker: str) -> Annotation:
    """Put a turn on another speaker's tiers. It joins any turn of theirs that it overlaps, if their words do not."""
    span, own = spoken.turn.span, _whole(annotation, spoken)
    annotation = with_speaker(annotation, speaker, _models(annotation, spoken.speaker))
    tier = annotation.by_speaker(Role.UTTERANCES)[speaker]
    near = [_whole(annotation, Spoken(speaker, turn)) for turn in tier.between(*span) if turn.text.strip()]
    met = [each for each in near if not _only_touch(own, each)]
    whole = _merged([own, *met])

    def keeps(label: Label) -> bool:
        return not any(each.turn.start <= label.middle < each.turn.end for each in (met if near else [own]))

    annotation = with_spoken(annotation, spoken.speaker, span, [], lambda label: False)
    for old in speaker_tiers(annotation, spoken.speaker):
        annotation = annotation.replacing(old, replace(old, finished=without_region(old.finished, span)))
    return with_spoken(annotation, speaker, whole.turn.span, [whole], keeps)


def _only_touch(one: Spoken, other: Spoken) -> bool:
    """Whether two turns share no more than their margins."""
    first, second = sorted((one, other), key=lambda each: each.turn.start)
    is_apart = all(word.end <= second.turn.start + _MARGINS for word in first.words) and all(
        a.end <= b.start for a in first.words[-1:] for b in second.words[:1]
    )
    return is_apart and first.turn.end - second.turn.start < min(_MARGINS, one.turn.duration / 2)


def _whole(annotation: Annotation, spoken: Spoken) -> Spoken:
    """A turn with its words and phones. A label in a finished region takes that check with it."""
    turn, words, phones = (
        [a._replace(accepted=a.checked) for a in under(annotation, spoken.speaker, role, spoken.turn.span) if a.text]
        for role in ROLES
    )
    return Spoken(spoken.speaker, turn[0], words, phones)


def _merged(turns: Sequence[Spoken]) -> Spoken:
    """Overlapping turns as one. Speech that has no words gives way to words, and words never give way."""
    if len(turns) == 1:
        return turns[0]
    turns = sorted(turns, key=lambda each: each.turn.start)
    words: list[Label] = []
    phones: list[Label] = []
    pairs = [(word, each) for each in turns for word in each.words]
    for word, each in sorted(pairs, key=lambda pair: pair[0].text == UNWRITTEN):
        if not any(other.start < word.end and other.end > word.start for other in words):
            words.append(word)
            phones += [phone for phone in each.phones if word.start <= phone.middle < word.end]
        elif word.text != UNWRITTEN:
            raise EditError(f"One speaker cannot say two words at once, as they would at {word.start:.2f} s.")
    pieces = sorted(
        (piece for each in turns if each.turn.text != UNWRITTEN for piece in _timed_pieces(each)), key=itemgetter(0)
    )
    text = " ".join("".join(text for _, text in pieces).split()) or UNWRITTEN
    sources = {source for each in turns for source in each.turn.sources}
    end, edge = max(each.turn.end for each in turns), Source.PERSON if Source.PERSON in sources else Source.MODEL
    is_checked = all(each.turn.checked for each in turns)
    turn = Label(turns[0].turn.start, end, text, Source.MODEL, is_checked, start_source=edge)
    return Spoken(turns[0].speaker, turn, sorted(words), sorted(phones))


def _timed_pieces(spoken: Spoken) -> list[tuple[float, str]]:
    """A turn's text in pieces, each with the time of its word."""
    text = f"{spoken.turn.text} "
    if not (placed := placed_labels(text, spoken.words, Lexicon())):
        return [(spoken.turn.start, text)]
    return list(zip((word.start for _, word in placed), pieces_of(text, [place for place, _ in placed]), strict=True))


def given_to(annotation: Annotation, spoken: Spoken, speaker: str) -> Annotation:
    """A person says who speaks a turn. Its start becomes theirs, which is what keeps models from moving it again."""
    tier, index = _turn_tier(annotation, spoken)
    annotation = annotation.replacing(tier, tier.spliced(index, 1, [spoken.turn._replace(start_source=Source.PERSON)]))
    return annotation if speaker == spoken.speaker else without_silent_speakers(moved(annotation, spoken, speaker))


def with_names(annotation: Annotation, names: Mapping[str, str]) -> Annotation:
    """Rename several speakers at once, so that two may also swap their names."""
    for number, old in enumerate(names):
        annotation = renamed(annotation, old, f"\0{number}")
    for number, new in enumerate(names.values()):
        annotation = renamed(annotation, f"\0{number}", new)
    return annotation


def renamed(annotation: Annotation, old: str, new: str) -> Annotation:
    """Name a speaker on all their tiers. If another has that name already, the two are merged."""
    if not (new := " ".join(new.split())):
        raise EditError("A speaker needs a name.")
    if new == old:
        return annotation
    if speaker_tiers(annotation, new):
        for spoken in (each for each in turns_in(annotation) if each.speaker == old):
            annotation = moved(annotation, spoken, new)
        return without_silent_speakers(annotation)
    if annotation.find(new):
        raise EditError(f"There is a tier called “{new}” already.")

    def own(tier: Tier) -> Tier:
        if tier.speaker != old or (not old and tier.role not in ROLES):
            return tier
        tier = replace(tier, participant=new if tier.participant else "")
        if tier.role is Role.UTTERANCES:
            return replace(tier, name=new, speaker=new, bare_name=new)
        return tier.for_speaker(new)

    return annotation.with_tiers(map(own, annotation.tiers))
