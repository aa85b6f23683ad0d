"""Voice quality: the slope of the source, its periodicity, its perturbation, and creak."""

from collections.abc import Sequence

import numpy as np

from workbench.acoustics import harmonics, periodicity
from workbench.acoustics.pulses import jitter, shimmer
from workbench.acoustics.sound import Array
from workbench.measurements.measure_set import Measured, MeasureSet, Subject, Undefined, Values, or_undefined
from workbench.measurements.sets.pitch import F0_METHOD
from workbench.measurements.signal import BASS, Signal
from workbench.phonetics import ipa
from workbench.vowels.tracker import POINTS

FRAME_NAMES = (*harmonics.NAMES, *periodicity.NAMES)
_FEWEST_FRAMES, _FEWEST_PULSES = 2, 4
_CPPS_RANGE = (60.0, 330.0)  # Hz. It is widened for a voice that lies outside it.
# These were chosen on DeepFry's creak.
_CREAK, _CREAK_SHARE = 70.0, 0.72  # A frame is creaky under so many Hz, or under this share of its speaker's median.


def voice_frames(signal: Signal, times: Array, f0: Array, formants: Array) -> Array:
    """(frames, FRAME_NAMES) at voiced times, given each one's f0 and its F1 to F3."""
    slopes = harmonics.harmonic_differences(signal.speech, times, f0, formants)
    if signal.lacks_bass:  # The lowest harmonics of a telephone's speech say nothing of the voice.
        slopes[f0 < BASS] = np.nan
    return np.hstack([slopes, periodicity.periodicity(signal.speech, times, f0, signal.level)])


def _measure(subject: Subject) -> Values:
    (start, end), signal = subject.site[:2], subject.signal
    track = signal.f0.between(start, end)
    is_voiced = np.isfinite(track.frequencies)
    times, f0 = track.times[is_voiced], track.frequencies[is_voiced]
    if len(times) < _FEWEST_FRAMES:
        return dict.fromkeys([*FRAME_NAMES, "CPPS", "jitter", "shimmer"], Undefined("too little is voiced")) | {
            "_f0": f0
        }
    assert subject.formants is not None
    formants = np.column_stack([np.interp(times, subject.times(POINTS), each) for each in subject.formants.T[:3]])
    means = dict(zip(FRAME_NAMES, voice_frames(signal, times, f0, formants).mean(axis=0).tolist(), strict=True))
    lack = (
        "the recording lacks the lowest harmonics" if signal.lacks_bass else "a harmonic or a formant is out of reach"
    )
    values = or_undefined(means, lack, 3)
    floor, ceiling = min(_CPPS_RANGE[0], 0.9 * f0.min()), max(_CPPS_RANGE[1], 1.1 * f0.max())
    values["CPPS"] = round(periodicity.smoothed_prominence(signal.speech, start, end, floor, ceiling), 3)
    pulses = signal.pulses[slice(*signal.pulses.searchsorted([start, end]))]
    shares = (jitter(pulses), shimmer(signal.sound, pulses)) if len(pulses) >= _FEWEST_PULSES else (np.nan, np.nan)
    values |= or_undefined({"jitter": 100 * shares[0], "shimmer": 100 * shares[1]}, "too few regular pulses", 4)
    return values | {"_f0": f0}


def creak_limit(speakers_f0: Array) -> float:
    """The f0 in Hz under which a speaker is taken to creak, given all their voiced frames."""
    return max(_CREAK, _CREAK_SHARE * float(np.median(speakers_f0))) if len(speakers_f0) else _CREAK


def _finish(tokens: Sequence[Measured]) -> None:
    limit = creak_limit(np.concatenate([[], *(each.found["_f0"] for each in tokens if each.describes_its_speaker)]))
    for each in tokens:
        f0 = each.found["_f0"]
        is_voiced = len(f0) >= _FEWEST_FRAMES
        each.values["creak_share"] = (
            round(float(np.mean(f0 < limit)), 3) if is_voiced else Undefined("too little is voiced")
        )


FRAME_METHOD = (
    f"{F0_METHOD} Voice measures were taken in voiced 10 ms frames, at 16 kHz. Harmonics were measured "
    "over three periods, and corrected for formants (Iseli, Shue and Alwan 2007) with the bandwidths of Hawks and "
    "Miller (1995). CPP (Hillenbrand, Cleveland and Erickson 1994) and HNR (de Krom 1993) were measured over five "
    "periods as in VoiceSauce, after scaling the speech to a standard level. SHR is the summed amplitude half way "
    "between harmonics over that at harmonics, up to 1,250 Hz."
)
VOICE = MeasureSet(
    "voice",
    ipa.is_vowel,
    _measure,
    f"{FRAME_METHOD} Each token has their means. CPPS is from a power cepstrogram (60 Hz, 2 ms, 5 kHz, "
    "pre-emphasis from 50 Hz) smoothed over 10 ms and 1 ms, above a straight robust line. Local jitter and shimmer, in "
    "per cent, are from cross-correlated pulses as in Praat, with periods of 0.1 to 30 ms and factors of 1.3 and 1.6. "
    f"A voiced frame counts as creak under {_CREAK:.0f} Hz, or under {_CREAK_SHARE:.0%} of the speaker's median f0.",
    1.0,
    _finish,
    needs_formants=True,
)
