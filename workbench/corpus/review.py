"""A short list of the words that most need a person's ear, and an estimate of the errors that remain."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from workbench.annotation.edits import accept
from workbench.annotation.label import Label, Source, Span
from workbench.annotation.model import Annotation, Role, Tier
from workbench.annotation.results import MISMATCHES, MISPLACED
from workbench.corpus.conventions import Conventions
from workbench.corpus.corpus import Corpus, map_recordings
from workbench.corpus.recordings import Recording
from workbench.phonetics import ipa
from workbench.phonetics.phone_sets import Phone
from workbench.progress import Progress

SHORT = 25  # The list has at most so many words. It is made afresh when they are done.
EVERYTHING = "everything"
FOCUSES: dict[str, Callable[[Phone], bool]] = {
    "vowels": lambda phone: ipa.is_vowel(phone.ipa),
    "stressed vowels": lambda phone: ipa.is_vowel(phone.ipa) and phone.stress not in ("", "0"),
    "stops": lambda phone: ipa.manner(phone.ipa) == "stop",
    "fricatives": lambda phone: ipa.manner(phone.ipa) == "fricative",
    "nasals": lambda phone: ipa.manner(phone.ipa) == "nasal",
}
_WORTH_HEARING = 0.15  # A label that is less likely than this to be wrong is not listed.
_LASTING, _UNLIKE = 0.1, 0.05  # A phone of so many seconds that is less probable than this may be the wrong word's.
_UNLIKE_RANK = 0.4  # Accents make many such phones, so they rank with a boundary of this confidence.
_CANDIDATES = 2000  # So many of the most doubtful labels are weighed for the list.
_TEACHING = 0.08  # A doubt counts for so much more each time that the number of others like it grows e-fold.


class Doubt(NamedTuple):
    confidence: float  # This is the probability that the label is right, or for a doubt of no kind, only its rank.
    recording: Recording
    tier: str
    label: Label
    reason: str
    word: Label | None = None
    kind: tuple[str, ...] = ()  # Correcting one teaches about the others of its kind. Only these have a true risk.


class Item(NamedTuple):
    """A word, or a label that lies in none, with its doubts from the gravest down."""

    doubts: list[Doubt]

    @property
    def text(self) -> str:
        return (self.doubts[0].word or self.doubts[0].label).text

    @property
    def span(self) -> Span:
        return (self.doubts[0].word or self.doubts[0].label).span


class Review(NamedTuple):
    items: list[Item]
    unchecked: int  # So many labels that the focus takes in are unchecked, and have a model's confidence.
    expected_errors: float  # By the models' own confidence, about so many of those are wrong.

    @property
    def listed_errors(self) -> float:
        return sum(1 - doubt.confidence for item in self.items for doubt in item.doubts if doubt.kind)


def slipped(words: Tier) -> list[Label]:
    """The aligner's words that may be in the wrong place, of those that nobody has touched."""
    untouched = words.labels.where(words.is_untouched & words.labels.has_text())
    return [word for word in untouched if word.confidence is not None and word.confidence < MISPLACED]


def _focus_test(focus: str, conventions: Conventions) -> Callable[[str], bool]:
    """Whether a label is wanted. A focus that is none of the named ones lists labels, parted by spaces or commas."""
    if focus.strip() in ("", EVERYTHING):
        return lambda text: True
    if focus in FOCUSES:
        return lambda text: bool((phone := conventions.phone(text)) and FOCUSES[focus](phone))
    wanted = set(focus.casefold().replace(",", " ").split())
    return lambda text: bool({text.casefold(), text.casefold().rstrip("012")} & wanted)


def _judged(tier: Tier, label: Label, before: str) -> Iterator[tuple[float, str, tuple[str, ...]]]:
    """For each doubt about an unchecked label, its confidence, its reason and its kind."""
    if tier.name == MISMATCHES:
        yield 0.0, label.text, ()
        return
    is_placed = (label.start_source or label.source) is Source.PERSON
    start = 1.0 if label.boundary_confidence is None or is_placed else label.boundary_confidence
    if tier.role is Role.PHONES:  # A phone is often not quite the dictionary's, which matters only if it is far off.
        if label.text and label.duration > _LASTING and label.confidence is not None and label.confidence < _UNLIKE:
            yield _UNLIKE_RANK, f"does not sound like {label.text}", ()
        reason, text = f"boundary {before or 'pause'} | {label.text or 'pause'}", 1.0
    else:
        text = 1.0 if label.confidence is None else label.confidence
        reason = f"edges of {label.text}" if start < text else f"may not be {label.text or 'here'}"
    if label.confidence is not None or label.boundary_confidence is not None:
        yield start * text, reason, (tier.bare_name, reason)


def doubts_in(recording: Recording, annotation: Annotation, is_wanted: Callable[[str], bool]) -> Iterator[Doubt]:
    """A doubt for each unchecked label. Where there are phones to review, a word has one only if it has slipped."""
    word_tiers, phone_tiers = annotation.by_speaker(Role.WORDS), annotation.by_speaker(Role.PHONES)
    for tier in (tier for tier in annotation.tiers if tier.role is not Role.ALTERNATIVE):
        words = word_tiers.get(tier.speaker)
        if tier.role is Role.WORDS and (phones := phone_tiers.get(tier.speaker)):
            for slip in slipped(tier):
                if is_wanted(slip.text) or any(is_wanted(phone.text) for phone in phones.between(*slip.span)):
                    yield Doubt(slip.confidence or 0.0, recording, tier.name, slip, "may have slipped", slip)
            continue
        is_phones, labels = tier.role is Role.PHONES, tier.labels
        is_open = ~(labels.is_checked | labels.is_from(Source.PERSON))
        for index in (is_open & (labels.has_text() | is_phones | tier.is_points)).nonzero()[0].tolist():
            label, before = labels[index], labels[index - 1] if index and is_phones else None
            sides = [each for each in (label, before) if each and (each.text or tier.is_points)]
            if not any(is_wanted(each.text) or tier.name == MISMATCHES for each in sides):
                continue
            if is_phones and not before:
                continue
            word = words.labels[words.index_at(sides[0].middle)] if words else None
            for confidence, reason, kind in _judged(tier, label, before.text if before else ""):
                yield Doubt(confidence, recording, tier.name, label, reason, word if word and word.text else None, kind)


def review(
    corpus: Corpus, suspects: Iterable[Doubt], progress: Progress, focus: str = EVERYTHING, most: int = SHORT
) -> Review:
    """The words whose unchecked labels are likeliest to be wrong and would teach most, and any standing `suspects`."""
    is_wanted, by_place = _focus_test(focus, corpus.conventions), defaultdict[object, list[Doubt]](list)
    for suspect in suspects:
        by_place[suspect.recording.place].append(suspect)

    def one(recording: Recording) -> tuple[list[Doubt], int, float]:
        annotation = corpus.labels.read(recording, progress)
        own = list(doubts_in(recording, annotation, is_wanted))
        standing = [
            s
            for s in by_place.get(recording.place, ())
            if (t := annotation.find(s.tier)) and s.label in t.between(*s.label.span) and is_wanted(s.label.text)
        ]
        grave = (doubt for doubt in [*own, *standing] if 1 - doubt.confidence >= _WORTH_HEARING)
        risks = [1 - doubt.confidence for doubt in own if doubt.kind]
        return _gravest(grave), len(risks), sum(risks)

    found = map_recordings(one, corpus.catalogue, progress, "Looking for doubtful labels")
    items = _listed(_gravest(doubt for own, _, _ in found for doubt in own), most)
    return Review(items, sum(count for _, count, _ in found), sum(errors for _, _, errors in found))


def _gravest(doubts: Iterable[Doubt]) -> list[Doubt]:
    return heapq.nsmallest(_CANDIDATES, doubts, key=lambda doubt: doubt.confidence)


def _listed(doubts: list[Doubt], most: int) -> list[Item]:
    """Doubts by their word. The first of a common kind teaches most, and each later one less."""
    left, worth = Counter(doubt.kind for doubt in doubts), []
    for number, doubt in enumerate(doubts):
        worth.append(
            ((1 - doubt.confidence) * (1 + _TEACHING * math.log(left[doubt.kind]) * bool(doubt.kind)), -number)
        )
        left[doubt.kind] = max(1, left[doubt.kind] // 2)
    words: dict[object, Item] = {}
    for _, number in sorted(worth, reverse=True):
        doubt = doubts[-number]
        key = doubt.recording.place, doubt.word.span if doubt.word else (doubt.tier, doubt.label.span)
        if key not in words and len(words) == most:
            break
        words.setdefault(key, Item([])).doubts.append(doubt)
    return list(words.values())


def accepted(annotation: Annotation, item: Item) -> Annotation:
    """The annotation with the labels that now lie at an item's doubts accepted."""
    for doubt in item.doubts:
        if (tier := annotation.find(doubt.tier)) and tier.labels:
            annotation = annotation.replacing(tier, accept(tier, _index_now(tier, doubt.label)))
    return annotation


def _index_now(tier: Tier, label: Label) -> int:
    """Where a label is after it may have been moved: the nearest with its text, or else whatever is in its place."""
    here = tier.index_at(label.middle)
    near = (n for n in (here, here - 1, here + 1) if 0 <= n < len(tier.labels) and tier.labels[n].text == label.text)
    return min(near, key=lambda n: abs(tier.labels[n].middle - label.middle), default=here)
