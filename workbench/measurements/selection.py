"""Which tokens of an utterance are measured, and what the measures are told of each."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

from workbench.annotation.finished import is_teachable
from workbench.annotation.model import Tier
from workbench.annotation.results import MISMATCHES
from workbench.corpus.corpus import Corpus
from workbench.datasets.utterances import Segment, Utterance
from workbench.measurements.measure_set import MeasureSet, Site
from workbench.measurements.vot_tier import marked_vots, stops_in
from workbench.phonetics import ipa
from workbench.teaching.lessons import parts_with_tier
from workbench.vowels.tokens import Token, category_of

_POINT = 0.02  # So many seconds are measured round a point.


def measured_span(start: float, end: float) -> tuple[float, float]:
    return (start, end) if end > start else (max(0.0, start - _POINT / 2), end + _POINT / 2)


def neighbour(segments: Sequence[Segment], number: int, side: int) -> Segment | None:
    """The segment that touches one on the `side` -1 or 1."""
    if not 0 <= number + side < len(segments):
        return None
    left, right = segments[min(number, number + side)], segments[max(number, number + side)]
    return segments[number + side] if right.start - left.end < 1e-6 else None


def _is_closure(segments: Sequence[Segment], number: int) -> bool:
    """Whether an unreleased stop is only the first part of the one that follows."""
    after = neighbour(segments, number, 1)
    return bool(after and ipa.has_closure(after.ipa) and ipa.closure_of(after.ipa) == segments[number].ipa)


def phone_tokens(corpus: Corpus, utterance: Utterance, sets: Sequence[MeasureSet]) -> Iterator[tuple[Token, Site]]:
    """The phones that any of the sets suits. A vowel counts only if the settings have it among their categories."""
    segments, categories = utterance.segments, cache(partial(category_of, corpus))
    suited = cache(lambda phone: tuple(each.name for each in sets if phone and each.suits(phone)))
    stops = list(stops_in(utterance, corpus.conventions.phone_set)) if any(s.name == "stops" for s in sets) else []
    marks, places = marked_vots(utterance, [own[1] for own in stops]), {own[0]: n for n, own in enumerate(stops)}
    for number, segment in enumerate(segments):
        category = categories(segment.symbol) if segment.is_vowel else segment.symbol
        names = suited(segment.ipa)
        if ipa.UNRELEASED in segment.ipa and (
            corpus.conventions.phone_set.stops != "whole" or _is_closure(segments, number)
        ):
            names = tuple(name for name in names if name != "stops")
        if not names or not category or segment.end <= segment.start:
            continue
        _, stop, first, last = stops[places[number]] if number in places else (number, None, number, number)
        before, after = (
            each.ipa if each else "" for each in (neighbour(segments, first, -1), neighbour(segments, last, 1))
        )
        vot = marks.get(places[number]) if stop else None
        site = Site(segment.start, segment.end, names, segment.ipa, before, after, None, stop, vot)
        yield Token(utterance, segment, category), site


def tier_tokens(utterances: Sequence[Utterance], name: str, sets: Sequence[MeasureSet]) -> Iterator[tuple[Token, Site]]:
    """Every label on a tier, for all the sets."""
    for utterance, tier in parts_with_tier(utterances, name):
        for label in (tier.labels if tier.is_points else tier.labelled) if tier else ():
            start, end = measured_span(max(0.0, label.start), min(label.end, utterance.audio.duration))
            if tier and 0 <= label.middle <= utterance.audio.duration:
                segment = Segment(label.start, label.end, label.text.strip(), "", "", label.trusted)
                yield (
                    Token(utterance, segment, segment.symbol, tier.name),
                    Site(start, end, tuple(s.name for s in sets)),
                )


def only_tier(utterances: Sequence[Utterance]) -> str:
    """The name of the one tier of a user's own intervals, if the recordings have no other."""

    def is_marked(tier: Tier) -> bool:
        return not tier.is_points and not tier.is_blank and not tier.model and tier.name != MISMATCHES

    tiers = [tier for utterance in utterances for tier in utterance.annotation.tiers if is_marked(tier)]
    names = {tier.bare_name for tier in tiers}
    return names.pop() if len(names) == 1 and all(map(is_teachable, tiers)) else ""


def found_token(utterance: Utterance, segment: Segment, sets: Sequence[MeasureSet]) -> tuple[Token, Site]:
    """A vowel that a recogniser has found in speech with no phones."""
    names = tuple(each.name for each in sets if each.suits(segment.ipa) and ipa.is_vowel(segment.ipa))
    return Token(utterance, segment, segment.symbol), Site(segment.start, segment.end, names, segment.ipa)
