"""What a person's corrections teach: the frames on either side of each boundary that they placed or accepted."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from workbench.alignment.fine_tuning import tuned
from workbench.alignment.habits import Miss, boundary_kind, habits_after
from workbench.alignment.phone_model import PhoneExample, PhoneModel, PosteriorCache
from workbench.alignment.retiming import retimed
from workbench.alignment.stops import units_of
from workbench.annotation.label import Label, Source
from workbench.annotation.model import Tier
from workbench.annotation.regions import runs
from workbench.corpus.conventions import Conventions
from workbench.datasets.utterances import Utterance
from workbench.errors import ContentError
from workbench.phonetics.phone_sets import PhoneSet
from workbench.progress import Progress

Firm = Mapping[Utterance, set[float]]  # These are the times of some of each utterance's firm boundaries.
_NEIGHBOURS = 4  # A boundary is scored by retiming so many labels on each side.
_MOST_BOUNDARIES, _MOST_UTTERANCES = 500, 30
_AROUND = 0.05  # A boundary vouches for at most so many seconds of a label whose other edge is a model's.


def firm_times(tier: Tier) -> list[float]:
    """The boundaries that a person placed, or vouched for by checking the label that starts there."""
    touched = tier.labels.where(~tier.is_untouched)
    return [
        label.start
        for label in touched
        if label.start > tier.start and (label.checked or (label.start_source or label.source) is Source.PERSON)
    ]


def some_firm(utterances: Iterable[Utterance]) -> Firm:
    """The firm boundaries of the first utterances, up to as many as can be learnt from while a person waits."""
    firm, left = {}, _MOST_BOUNDARIES
    for utterance in utterances:
        if utterance.phones and (times := firm_times(utterance.phones)[-left:]):
            firm[utterance], left = set(times), left - len(times)
        if not left or len(firm) == _MOST_UTTERANCES:
            break
    return firm


def firm_example(utterance: Utterance, phone_set: PhoneSet, firm: set[float]) -> PhoneExample:
    """The utterance's units as far as the boundaries at these times vouch for them."""
    segments, parts = utterance.segments, list[Label]()
    for number in (n for n, segment in enumerate(segments) if segment.start in firm or segment.end in firm):
        segment = segments[number]
        half = min(_AROUND, (segment.end - segment.start) / 2)
        is_whole = segment.start in firm and segment.end in firm
        low = segment.start if segment.start in firm else segment.end - half
        high = segment.end if is_whole or segment.start not in firm else segment.start + half
        own = units_of(utterance, segment, segments[number - 1] if number else None, phone_set)
        parts += [
            u._replace(start=max(u.start, low), end=min(u.end, high)) for u in own if u.end > low and u.start < high
        ]
    return PhoneExample(utterance.audio, parts)


def misses_at(model: PhoneModel, firm: Firm, conventions: Conventions, progress: Progress) -> list[Miss]:
    """By how much a model misses each of these boundaries, when it retimes the phones on either side."""
    return [
        miss
        for utterance, times in firm.items()
        if utterance.phones
        for miss in _misses(PosteriorCache(model, utterance.audio), utterance.phones, times, conventions, progress)
    ]


def _misses(
    cache: PosteriorCache, phones: Tier, times: set[float], conventions: Conventions, progress: Progress
) -> Iterator[Miss]:
    is_near = np.zeros(len(phones.labels), bool)
    for index in map(phones.index_at, times):
        is_near[max(0, index - _NEIGHBOURS) : index + _NEIGHBOURS] = True
    for first, stop in ((first, stop) for near, first, stop in runs(is_near) if near):
        run = list(phones.labels[first:stop])
        try:
            found = retimed(cache, conventions, run, progress, run[0].start, run[-1].end)
        except ContentError:  # The phones are too short to be moved.
            continue
        place = 0
        for before, after in pairwise(run):
            place += bool(before.text.strip())
            if after.start in times and (before.text.strip() or after.text.strip()):
                sides = (conventions.phone(label.text) for label in (before, after))
                placed = found[place].start if after.text.strip() else found[place - 1].end
                yield Miss(boundary_kind(*(phone.ipa if phone else "" for phone in sides)), after.start - placed)


def with_habits_of(model: PhoneModel, firm: Firm, conventions: Conventions, progress: Progress) -> PhoneModel:
    """The model with the habits that these boundaries show."""
    return replace(model, habits=habits_after(misses_at(model, firm, conventions, progress), model.habits))


def corrected_model(model: PhoneModel, firm: Firm, conventions: Conventions, progress: Progress) -> PhoneModel:
    """The model after it has learnt from these boundaries: first how they sound, and then the labeller's habits."""
    examples = [firm_example(utterance, conventions.phone_set, times) for utterance, times in firm.items()]
    if not (examples := [example for example in examples if example.units]):
        return model
    model = tuned(model, examples, progress.part(0, 0.7), is_partial=True)
    return with_habits_of(model, firm, conventions, progress.silent())
