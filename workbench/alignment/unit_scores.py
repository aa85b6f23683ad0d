"""A phone model's posteriors, restated for the units of a transcript, which may be another language's."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from workbench.acoustics.sound import Array
from workbench.alignment.phone_model import PhoneModel, PhonePosteriors
from workbench.alignment.transcript_network import UNREAD
from workbench.formats.tables import read_table
from workbench.phonetics import ipa
from workbench.storage import RESOURCES

# What data gave these weights is not recorded. Take them as fitted to the TIMIT sample that the benchmarks score.
_FLOOR = 0.01  # no one frame can rule a phone out
_PRIOR_WEIGHT = 0.3


@cache
def _allophones() -> dict[str, list[str]]:
    return {row["phone"]: row["heard as"].split() for row in read_table(RESOURCES / "allophones.tsv", "phone")}


@lru_cache(maxsize=4096)
def _members(unit: str, phones: tuple[str, ...], is_broad: bool) -> Array:
    """How far each of a model's phones counts as this unit. A dictionary's broad phone takes in its allophones."""
    if unit and not ipa.parts(unit):  # any speech at all
        return np.array([bool(phone) for phone in phones], np.float32)
    own = ipa.nearest(unit, phones)
    weights = {own: 1.0}
    if is_broad:
        weights = dict.fromkeys(_allophones().get(own, ()), 0.5) | weights
    if unit and own != unit:  # a foreign sound may be heard as any of several that are about as near
        best = ipa.distance(unit, own)
        weights = {phone: 0.5 for phone in phones if phone and ipa.distance(unit, phone) <= best + 1.5} | weights
    return np.array([weights.get(phone, 0.0) for phone in phones], np.float32)


class UnitScores:
    def __init__(self, model: PhoneModel, posteriors: PhonePosteriors, units: Sequence[str], is_broad: bool) -> None:
        members = np.array([_members(unit, tuple(model.phones), is_broad) for unit in units]).T
        self.probabilities = posteriors.phones @ members
        self.likelihoods = np.log(self.probabilities + _FLOOR) - _PRIOR_WEIGHT * np.log(model.priors @ members).astype(
            np.float32
        )
        self.best = (np.log(posteriors.phones + _FLOOR) - _PRIOR_WEIGHT * model.log_priors).max(axis=1)
        self.before, self.after = (np.log(each @ members + _FLOOR) for each in (posteriors.before, posteriors.after))
        self.onsets = posteriors.onsets
        self.durations = model.durations[members.argmax(axis=0)]
        self.is_consonant = np.array([ipa.manner(unit) not in ("", "vowel") for unit in units])
        self.is_timed = np.array([bool(ipa.parts(unit)) for unit in units])  # pauses and noises may last any time
        if UNREAD in units:  # An unknown sound lasts about as long as most phones do.
            column = units.index(UNREAD)
            self.durations[column], self.is_timed[column] = np.median(model.durations, axis=0), True
