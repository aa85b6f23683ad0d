"""What a phone model should listen for in each unit of a transcript, and how long that usually lasts."""

import math
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from workbench.acoustics.sound import Array
from workbench.alignment.phone_model import PhoneModel
from workbench.alignment.transcript_network import UNREAD
from workbench.formats.tables import read_table
from workbench.phonetics import ipa
from workbench.phonetics.phone_features import variants_of
from workbench.storage import RESOURCES

# The model cards say what data gave these.
_FEATURE_PRIOR = 0.2  # A phone that is scored by its features is taken to be so probable.
_NEAREST_SHARE = 0.25  # It is also heard in so much of the probability of the model's nearest phones.
_TEMPERATURE = 2.0  # Its log odds are divided by this, since a model is too sure of the phones that it knows.
_LONGER = {"overlong": 0.8, "long": 0.5, "half-long": 0.25, "extra-short": -0.5, "": 0.0}  # These add to log lengths.


class Unit(NamedTuple):
    members: Array  # This says how far each of the model's own phones is like the unit.
    share: float  # So much of their probability counts for it.
    features: list[Array]  # Each row describes one more way for it to sound, and ends with 1 and a log prior.
    prior: float
    duration: tuple[float, float]  # These are the mean and the deviation of its log frames.
    shortest: int  # The first search gives it at least so many frames.
    is_timed: bool  # Pauses and noises may last any time.
    is_elastic: bool  # It lasts longer in slow speech, as a burst or a tap does not.
    is_consonant: bool
    is_closure: bool


@cache
def _allophones() -> dict[str, list[str]]:
    return {row["phone"]: row["heard as"].split() for row in read_table(RESOURCES / "allophones.tsv", "phone")}


def _members(unit: str, phones: list[str], is_broad: bool) -> dict[str, float]:
    """How far each of a model's phones counts as this unit. A dictionary's broad phone takes in its allophones."""
    if unit and not ipa.parts(unit):  # any speech at all
        return dict.fromkeys(filter(None, phones), 1.0)
    own = ipa.nearest(unit, phones)
    weights = {own: 1.0}
    if is_broad:
        weights = dict.fromkeys(_allophones().get(own, ()), 0.5) | weights
    if unit and own != unit:  # a foreign sound may be heard as any of several that are about as near
        best = ipa.distance(unit, own)
        weights = {phone: 0.5 for phone in phones if phone and ipa.distance(unit, phone) <= best + 1.5} | weights
    return weights


def _duration(model: PhoneModel, unit: str, members: Array) -> tuple[float, float]:
    if unit == UNREAD:  # An unknown sound lasts about as long as most phones do.
        return tuple(np.median(model.durations, axis=0))
    mean, deviation = model.durations[members.argmax()]
    if unit in model.phones or not ipa.parts(unit) or not model.tuning.hears_gestures:
        return mean, deviation
    if model.other_durations:
        mean, deviation = model.other_durations[ipa.nearest(unit, model.other_durations)]
    return mean + (0.0 if ipa.has_closure(unit) else _LONGER[ipa.length(unit)]), deviation


@lru_cache(maxsize=4096)
def describe_unit(model: PhoneModel, unit: str, is_broad: bool) -> Unit:
    """A model with features scores a phone that is not one of its own by them, and partly as its nearest ones."""
    is_phone, is_closure = bool(ipa.parts(unit)), ipa.UNRELEASED in unit
    sound = ipa.without(ipa.LENGTHS, unit) if model.features and unit not in model.phones else unit
    weights = _members(sound, model.phones, is_broad)
    if is_closure and is_broad and model.tuning.hears_gestures:  # Little can be heard of a closure's place or voicing.
        weights = {phone: 0.5 for phone in model.phones if ipa.UNRELEASED in phone} | weights
    members = np.array([weights.get(phone, 0.0) for phone in model.phones], np.float32)
    share, ways = 1.0, {}
    if model.features and is_phone and sound not in model.phones:
        share, ways = _NEAREST_SHARE, {sound: 1.0} | variants_of(sound)
    is_elastic = is_phone and not ipa.has_closure(unit) and ipa.manner(unit) != "tap"
    return Unit(
        members,
        share,
        [
            np.append(np.append(model.described(way), 1) / _TEMPERATURE, math.log(_FEATURE_PRIOR * weight))
            for way, weight in ways.items()
        ],
        share * float(model.priors @ members) + _FEATURE_PRIOR * sum(ways.values()),
        _duration(model, unit, members),
        max(2, model.tuning.shortest - (not ipa.is_vowel(unit))) if is_elastic else 2,
        is_phone or unit == UNREAD,
        is_elastic,
        ipa.manner(unit) not in ("", "vowel"),
        is_closure,
    )
