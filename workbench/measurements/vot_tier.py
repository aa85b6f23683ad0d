"""The tier on which VOTs are proposed and corrected, and what the finder learns from it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from workbench.acoustics.front_ends import RATE
from workbench.annotation.finished import TAUGHT_BY, is_within
from workbench.annotation.label import Label, Source
from workbench.annotation.model import Tier
from workbench.annotation.results import model_tier
from workbench.annotation.signature import signed
from workbench.datasets.utterances import Utterance
from workbench.measurements.measure_set import MarkedVot, Undefined
from workbench.measurements.vot import Example, ReleaseFinder, Stop, shipped_finder
from workbench.phonetics import ipa
from workbench.phonetics.phone_features import is_voiced
from workbench.phonetics.phone_sets import PhoneSet
from workbench.teaching.lessons import tier_of

TIER, MODEL = "vot", f"{TAUGHT_BY}vot, starting from the shipped finder"
POSITIVE, NEGATIVE = "pos", "neg"
_NEGATIVE_OPENINGS = (NEGATIVE, "-", "−", "prev", "pre-v", "lead")
_POSITIVE_OPENINGS = (POSITIVE, "+", "vot", "lag", "asp", *"0123456789")
_NEAR = 0.03  # A label belongs to a stop if its burst lies within so many seconds of it.
_EMPHASIS, _MOST_EXAMPLES = 0.06, 300


def _is_plain_and_voiced(stop: str) -> bool:
    return is_voiced(stop) and len(set(ipa.parts(stop))) == 1 and not set(stop) & set("ʰʱ\u0324")


def stops_in(utterance: Utterance, phone_set: PhoneSet) -> Iterator[tuple[int, Stop, int, int]]:
    """Each stop's segment number, its times, and the numbers of its first and last segments."""
    segments = utterance.segments

    def meets(number: int) -> bool:
        return 0 < number < len(segments) and segments[number].start - segments[number - 1].end < 1e-6

    for number, segment in ((n, each) for n, each in enumerate(segments) if ipa.has_closure(each.ipa)):
        first = last = number
        release = None
        if phone_set.stops == "release":
            first -= meets(number) and ipa.UNRELEASED in segments[number - 1].ipa
            release = segment.start
        elif phone_set.stops == "closure" and meets(number + 1) and segments[number + 1].symbol == phone_set.release:
            last, release = number + 1, segment.end
        yield (
            number,
            Stop(segments[first].start, segments[last].end, release, _is_plain_and_voiced(segment.ipa)),
            first,
            last,
        )


def labelled_by(label: Label) -> str:
    """A label is by "both" if a person has changed only a part of what a model made, and has not checked it."""
    return "person" if label.trusted else "both" if Source.PERSON in label.sources else "model"


def marked_vots(utterance: Utterance, stops: Sequence[Stop]) -> dict[int, MarkedVot | Undefined]:
    """What the tier says of these stops, by their places. A label goes to the one that holds its burst most deeply."""
    tier, marks = tier_of(utterance, TIER), dict[int, MarkedVot | Undefined]()
    if not tier or tier.is_points or not stops:
        return marks
    starts, ends = np.array([stop[:2] for stop in stops]).T
    if tier.model:
        for start, end in tier.finished:
            for place in range(ends.searchsorted(start), starts.searchsorted(end)):
                if is_within(np.array([ends[place] - 0.01]), [(start - _NEAR, end + _NEAR)])[0]:
                    marks[place] = Undefined("a person has left it without a label on the tier “vot”")
    owned = defaultdict[int, list[Label]](list)
    for label in tier.labelled:
        is_negative = _is_negative(label)
        burst = label.end if is_negative else label.start
        near = range(ends.searchsorted(burst - _NEAR), starts.searchsorted(burst + _NEAR))
        if near:
            place = max(near, key=lambda n: min(burst - starts[n], ends[n] - burst))
            owned[place].append(label)
    return marks | {place: _mark(labels) for place, labels in owned.items()}


def _is_negative(label: Label) -> bool:
    return label.text.strip().casefold().startswith(_NEGATIVE_OPENINGS)


def _mark(labels: list[Label]) -> MarkedVot | Undefined:
    """What one stop's labels say. A person's outweigh a model's, and prevoicing outweighs the lag that follows it."""
    if (
        len(labels) == 2
        and _is_negative(labels[0])
        and not _is_negative(labels[1])
        and labels[0].end == labels[1].start
    ):
        labels = labels[:1]
    label, *others = [each for each in labels if labelled_by(each) != "model"] or labels[-1:]
    text = label.text.strip().casefold()
    if others:
        return Undefined("it has several labels on the tier “vot”")
    if "?" in text or not (_is_negative(label) or text.startswith(_POSITIVE_OPENINGS) or ipa.has_closure(text)):
        return Undefined(f"its label on the tier “vot”, “{label.text[:20]}”, is neither {POSITIVE} nor {NEGATIVE}")
    return MarkedVot(round(label.start, 6), round(label.end, 6), _is_negative(label), labelled_by(label))


def _examples(utterances: Iterable[Utterance], phone_set: PhoneSet) -> Iterator[Example]:
    for utterance in (each for each in utterances if tier_of(each, TIER)):
        stops = [stop for _, stop, _, _ in stops_in(utterance, phone_set)]
        for place, mark in marked_vots(utterance, stops).items():
            if isinstance(mark, MarkedVot) and mark.labelled_by != "model":
                stop = stops[place]
                sound = utterance.audio.read(stop.times[0] - 0.1, stop.times[-1] + 0.1).resampled(RATE)
                edges = (mark.end, np.nan) if mark.is_negative else (mark.start, mark.end)
                yield Example(stop, stop.heard(sound), edges)


def learnt_finder(utterances: Iterable[Utterance], phone_set: PhoneSet) -> tuple[ReleaseFinder | None, int]:
    """The shipped finder after it has learnt from the VOTs that people have marked, if there are any; and how many."""
    examples = list(islice(_examples(utterances, phone_set), _MOST_EXAMPLES))
    return ReleaseFinder.train(examples, _EMPHASIS, shipped_finder()) if examples else None, len(examples)


def proposed_tier(utterance: Utterance, found: Iterable[tuple[MarkedVot, float]]) -> Tier:
    """The tier of these VOTs, each with its confidence. One that would overlap the last is left out."""
    labels: list[Label] = []
    for vot, confidence in sorted(found):
        start, end = signed(vot.start), min(signed(vot.end), utterance.audio.duration)
        if end > start > (labels[-1].end if labels else 0):
            labels.append(
                Label(start, end, NEGATIVE if vot.is_negative else POSITIVE, Source.MODEL, False, None, confidence)
            )
    return model_tier(TIER, labels, utterance.audio.duration, MODEL).for_speaker(utterance.tier_speaker)
