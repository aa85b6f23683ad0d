"""A vowel's formants: its tracks, their shapes, and their places on the scales that phoneticians use."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from workbench.acoustics.sound import Array
from workbench.measurements.f0 import median_f0
from workbench.measurements.measure_set import Measured, MeasureSet, Subject, Values, no_scale, or_undefined
from workbench.measurements.normalisation import bark, lobanov, nearey
from workbench.measurements.sets.pitch import F0_METHOD
from workbench.phonetics import ipa
from workbench.vowels.tracker import POINTS, point

SCALES = ("", "_lobanov", "_nearey", "_bark")
_PERCENTS = (20, 50, 80)
_SHORTEST = 0.03  # A vowel of fewer seconds is mostly its neighbours.
_SILENT = 50.0  # An unvoiced vowel that is so many dB under the peaks near it holds only the background.
_OUTLYING = 4.0  # This is in robust standard deviations from the speaker's other tokens of the vowel.
_CORE = slice(point(10), point(90) + 1)
# The first coefficient is a track's mean, and each other is the amplitude of a cosine.
_COSINES = np.cos(np.pi * np.outer(np.arange(3), (np.arange(17) + 0.5) / 17)) * np.array([[1], [2], [2]]) / 17
_COLUMNS = [f"F{n}_{percent}" for percent in _PERCENTS for n in (1, 2, 3)]
_DCT_COLUMNS = [f"F{n}_dct{order}" for order in range(len(_COSINES)) for n in (1, 2, 3)]


def _measure(subject: Subject) -> Values:
    f0, track = subject.signal.f0.at(subject.times(POINTS)), subject.signal.f0.between(*subject.site[:2])
    pitches = {"f0": median_f0(track)} | {f"f0_{percent}": f0[point(percent)] for percent in _PERCENTS}
    samples = subject.signal.sound.part(*subject.site[:2]).samples
    is_silent = np.isnan(pitches["f0"]) and samples.std() < 10 ** (-_SILENT / 20) * subject.signal.peak
    return or_undefined(pitches, "unvoiced") | {"_f0_track": f0, "_is_silent": is_silent}


def _finish(vowels: Sequence[Measured]) -> None:
    """Write out the formants as they stand after any correction, and flag the vowels that deserve a look."""
    hertz = np.array([vowel.values["_formants"][:, :3] for vowel in vowels], float)
    hertz[[bool(vowel.found["_is_silent"]) and not vowel.corrected for vowel in vowels]] = np.nan
    counts = np.array([vowel.describes_its_speaker for vowel in vowels]) & np.isfinite(hertz).all(axis=(1, 2))
    middles = hertz[counts, point(50)]
    scales = np.stack([hertz, lobanov(hertz, middles), nearey(hertz, middles), bark(hertz)], axis=1)
    chosen, shapes = (
        scales[:, :, list(map(point, _PERCENTS))].reshape(len(vowels), len(SCALES), -1),
        _COSINES @ hertz[:, _CORE],
    )
    names = [[name + suffix for name in _COLUMNS] for suffix in SCALES]
    for vowel, tracks, own, shape in zip(vowels, scales, chosen.tolist(), shapes, strict=True):
        lack, values = no_scale(vowels) if np.isfinite(tracks[0]).all() else "silent", Values()
        for suffix, columns, figures in zip(SCALES, names, own, strict=True):
            values |= or_undefined(dict(zip(columns, figures, strict=True)), lack, 4 if suffix else 1)
        values |= or_undefined(dict(zip(_DCT_COLUMNS, shape.ravel().tolist(), strict=True)), lack, 1)
        values |= or_undefined({"ceiling": vowel.found["_track"].ceiling}, lack, 0)
        vowel.values = values | vowel.values | {"_scales": tracks.astype(np.float32)}
        faults = {
            "unstable": vowel.found["_track"].is_doubtful,
            "short": vowel.token.segment.end - vowel.token.segment.start < _SHORTEST,
            "unvoiced": not isinstance(vowel.found["f0"], float),
        }
        vowel.doubts[:0] = [] if vowel.corrected else [name for name, holds in faults.items() if holds]
    _flag_outliers([vowel for vowel, own in zip(vowels, counts, strict=True) if own], middles)


def _flag_outliers(vowels: Sequence[Measured], middles: Array) -> None:
    groups = defaultdict(list)
    for number, vowel in enumerate(vowels):
        groups[vowel.token.category].append(number)
    for group in (group for group in groups.values() if len(group) >= 5):
        logs = np.log(middles[group, :2])
        away = np.abs(logs - np.median(logs, axis=0))
        for number, distance in zip(group, away / np.maximum(1.48 * np.median(away, axis=0), 0.06), strict=True):
            vowels[number].doubts += ["outlier"] if distance.max() > _OUTLYING and not vowels[number].corrected else []


VOWELS = MeasureSet(
    "vowels",
    ipa.is_vowel,
    _measure,
    "Formants were measured at each 5% of each vowel by Burg's method, in Gaussian windows of 35 ms effective length "
    "with pre-emphasis from 400 Hz, under ceilings from 3,500 to 8,000 Hz and several orders. The track is the "
    "consensus of the analyses that were smoothest, sharpest and most usual for the speaker, smoothed over 12 ms, "
    "unless it was corrected by hand. Lobanov's and Nearey's normalisations use each speaker's midpoints, without "
    "excluded tokens, and Bark is Traunmüller's (1990). DCT coefficients are of the track from 10 to 90%. "
    f"{F0_METHOD}",
    0.6,
    _finish,
    needs_formants=True,
)
