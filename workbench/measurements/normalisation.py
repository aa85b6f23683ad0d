"""Scales for frequencies. For a speaker's own, `reference` is their (tokens, formants) in Hz."""

import numpy as np

from workbench.acoustics.sound import Array


def lobanov(values: Array, reference: Array) -> Array:
    """Each formant's z-score, by the sample standard deviation; NaN without two different tokens."""
    if len(reference) < 2 or not reference.std(axis=0).all():
        return values * np.nan
    return (values - reference.mean(axis=0)) / reference.std(axis=0, ddof=1)


def nearey(values: Array, reference: Array) -> Array:
    """Log frequency less the speaker's one mean log frequency over F1 to F3."""
    return np.log(values) - (np.log(reference).mean() if len(reference) else np.nan)


def bark(hertz: Array) -> Array:
    """By Traunmüller's (1990) formula, without his corrections at the ends of the scale."""
    return 26.81 * hertz / (1960 + hertz) - 0.53


def semitones(hertz: Array) -> Array:
    """Above 100 Hz."""
    return 12 * np.log2(hertz / 100)
