"""A phone model's posteriors, restated for the units of a transcript, which may be another language's."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from workbench.alignment.adaptation import own_fits
from workbench.alignment.phone_model import PhoneModel, PhonePosteriors
from workbench.alignment.units import describe_unit


class UnitScores:
    """Each array has a row for each frame and a column for each unit, or else an item for one of those."""

    def __init__(self, model: PhoneModel, posteriors: PhonePosteriors, names: Sequence[str], is_broad: bool) -> None:
        self.tuning, self.is_broad = model.tuning, is_broad
        self.units = units = [describe_unit(model, name, is_broad) for name in names]
        members, shares = np.array([unit.members for unit in units]).T, np.array([u.share for u in units], np.float32)
        heard = np.stack([posteriors.phones, posteriors.before, posteriors.after]) @ (members * shares)
        if owners := [column for column, unit in enumerate(units) for _ in unit.features]:
            features = np.array([row for unit in units for row in unit.features], np.float32).T
            ways = expit(posteriors.odds.transpose(1, 0, 2) @ features[:-1] + features[-1])
            heard += ways @ np.equal.outer(owners, range(len(units))).astype(np.float32)
        floor, prior_weight = self.tuning.floor, self.tuning.prior_weight
        self.probabilities, (likelihoods, self.before, self.after) = heard[0], np.log(heard + floor)
        self.likelihoods = likelihoods - prior_weight * np.log([unit.prior for unit in units], dtype=np.float32)
        self.best = (np.log(posteriors.phones + floor) - prior_weight * model.log_priors).max(axis=1)
        self.onsets = posteriors.onsets
        self.voice_fits = np.zeros_like(self.likelihoods)
        if self.tuning.adaptation:
            self.voice_fits = own_fits(posteriors.phones, posteriors.cepstra, tuple(model.phones), members)
        self.durations = np.array([unit.duration for unit in units])
        self.is_pause = np.array([not name for name in names])
        self.is_timed, self.is_elastic, self.is_consonant, self.is_closure = np.array(
            [(unit.is_timed, unit.is_elastic, unit.is_consonant, unit.is_closure) for unit in units]
        ).T
