"""A token's f0 contour, and what sums it up."""

from collections.abc import Sequence

import numpy as np
from scipy.signal import find_peaks

from workbench.acoustics.sound import Array
from workbench.measurements.measure_set import Measured, MeasureSet, Subject, Undefined, Values, no_scale, or_undefined
from workbench.measurements.normalisation import semitones
from workbench.phonetics import ipa

_USUAL_POINTS = tuple(range(5, 100, 10))
_FEWEST = 3  # A range or a slope takes so many voiced frames.
_FEWEST_OF_A_SPEAKER = 30
_TURN = 1.0  # A turning point stands out by so many semitones on both sides.
F0_METHOD = (
    "f0 was tracked every 10 ms between 40 and 1,200 Hz by a neural network over harmonic templates, refined from the "
    "instantaneous frequencies of the first five harmonics, and follows any corrections made by hand."
)


def _measure(subject: Subject) -> Values:
    (start, end), percents = subject.site[:2], subject.options.percents(_USUAL_POINTS)
    track, contour = subject.signal.f0.between(start, end), subject.signal.f0.at(subject.times([*percents.values()]))
    is_voiced = np.isfinite(track.frequencies)
    times, hertz = track.times[is_voiced], track.frequencies[is_voiced]
    extremes = (hertz.mean(), hertz.min(), hertz.max()) if len(hertz) else (np.nan,) * 3
    values = or_undefined(dict(zip(("f0_mean", "f0_min", "f0_max"), extremes, strict=True)), "unvoiced")
    for suffix, own in (("", contour), ("_st", semitones(contour))):
        values |= or_undefined({f"f0_{name}{suffix}": f for name, f in zip(percents, own, strict=True)}, "unvoiced")
    values["voiced_share"] = round(float(is_voiced.mean()), 3) if len(is_voiced) else Undefined("shorter than a frame")
    values |= _shape(times, semitones(hertz), start, end)
    return values | {"_f0": hertz, "_contour": np.array([[*percents.values()], contour])}


def _shape(times: Array, tones: Array, start: float, end: float) -> Values:
    names = "f0_range_st", "f0_slope_st", "f0_min_at", "f0_max_at", "turns", "turn_at"
    if len(times) < _FEWEST:
        return dict.fromkeys(names, Undefined("too little is voiced"))
    places, away = 100 * (times - start) / (end - start), times - times.mean()
    turns: list[tuple[float, float]] = []
    if np.ptp(tones) >= _TURN:
        for sign in (1, -1):
            peaks, facts = find_peaks(sign * tones, prominence=_TURN)
            turns += zip(facts["prominences"], places[peaks], strict=True)
    figures = np.ptp(tones), away @ tones / (away @ away), places[tones.argmin()], places[tones.argmax()]
    values = or_undefined(dict(zip(names, figures, strict=False)), "")
    return values | {"turns": len(turns), "turn_at": round(max(turns)[1], 1) if turns else np.nan}


def _finish(tokens: Sequence[Measured]) -> None:
    """Give each contour as z-scores of semitones, over the voiced frames of all the speaker's tokens."""
    tones = semitones(np.concatenate([[], *(each.found["_f0"] for each in tokens if each.describes_its_speaker)]))
    mean, deviation = (tones.mean(), tones.std(ddof=1)) if len(tones) >= _FEWEST_OF_A_SPEAKER else (np.nan, np.nan)
    for each in tokens:
        percents, contour = each.found["_contour"]
        scores = (semitones(contour) - mean) / (deviation or np.nan)
        reason = "unvoiced" if deviation > 0 else no_scale(tokens)
        each.values |= or_undefined(
            {f"f0_{round(p, 2):g}_z": z for p, z in zip(percents, scores, strict=True)}, reason, 3
        )
        each.values["_contour_z"] = scores


PITCH = MeasureSet(
    "pitch",
    ipa.is_vowel,
    _measure,
    f"{F0_METHOD} Contours were sampled at the middles of equal parts of each token, and are given in Hz, in semitones "
    "above 100 Hz, and as z-scores of semitones by speaker. Slopes are least-squares fits in semitones a second, and a "
    "turning point has a prominence of at least one semitone.",
    0.15,
    _finish,
)
