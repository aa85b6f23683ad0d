"""A stop's burst, its voice onset time with its sign, its closure, and the f0 that follows."""

import numpy as np

from workbench.measurements.closure_voicing import ClosureVoicing, closure_voicing
from workbench.measurements.measure_set import MarkedVot, MeasureSet, Site, Subject, Undefined, Values, or_undefined
from workbench.measurements.sets.pitch import F0_METHOD
from workbench.measurements.sets.spectra import NAMES, noise_shapes
from workbench.measurements.vot import Release, shipped_finder
from workbench.phonetics import ipa
from workbench.phonetics.phone_features import is_voiced

_TIMING = ("vot_ms", "burst", "voicing_onset", "lag_ms", "vot_by", "vot_confidence")
_CLOSURE = ("closure_ms", "closure_voiced")
_BURST = tuple(f"burst_{name}" for name in NAMES)
_SONORANTS = ("vowel", "approximant", "lateral", "nasal", "tap", "trill")
_BURST_WINDOW, _SHORTEST_BURST = 0.01, 0.005
_SHORTEST_CLOSURE = 0.005
_INTO_VOWEL = (0.01, 0.02, 0.03)  # The f0 at the onset is the first that is found so many seconds after it.
_UNSURE = 0.7
_NO_BASS = Undefined("the recording lacks the low frequencies in which prevoicing is heard")
_CARRIED = 0.01  # Voicing that began no more seconds than this after the closure did has run on from before it.


def _is_voiced_sound(phone: str) -> bool:
    return bool(phone) and ipa.UNRELEASED not in phone and is_voiced(phone)


def _prevoicing(site: Site, voicing: ClosureVoicing, burst: float) -> float | None:
    """Where a negative VOT starts. Voicing that only runs on into a voiceless stop is none."""
    assert site.stop
    if voicing.onset is None or not _is_voiced_sound(site.before) or voicing.onset > site.stop.start + _CARRIED:
        return voicing.onset
    return site.stop.start if is_voiced(site.ipa) and site.stop.start < burst - _SHORTEST_CLOSURE else None


def _vot(site: Site, release: Release, voicing: ClosureVoicing) -> MarkedVot | Undefined:
    if not release.has_burst:
        return Undefined("no burst was found")
    if (onset := _prevoicing(site, voicing, release.burst)) is not None:
        return MarkedVot(round(onset, 3), release.burst, True, "model")
    if ipa.manner(site.after) not in _SONORANTS or not is_voiced(site.after):
        return Undefined("no voiced sound follows")
    return MarkedVot(release.burst, release.onset, False, "model")


def _measure(subject: Subject) -> Values:
    signal, site, stop = subject.signal, subject.site, subject.site.stop
    if not stop:
        return dict.fromkeys([*_TIMING, *_CLOSURE, *_BURST, "f0_onset"], Undefined("it is labelled as unreleased"))
    release = (subject.options.finder or shipped_finder()).find(stop, stop.heard(signal.speech))
    if isinstance(site.vot, MarkedVot):
        burst, onset = (site.vot.end, max(site.vot.end, release.onset)) if site.vot.is_negative else site.vot[:2]
        release = Release(burst, onset, 1.0 if site.vot.labelled_by == "person" else release.confidence, True)
    voicing = closure_voicing(signal.voice_bar, stop.start, release.burst)
    vot = site.vot or _vot(site, release, voicing)
    if not release.has_burst:
        return dict.fromkeys([*_TIMING, *_CLOSURE, *_BURST, "f0_onset"], vot)
    has_onset = ipa.manner(site.after) in _SONORANTS or (isinstance(vot, MarkedVot) and not vot.is_negative)
    values: Values = dict.fromkeys(_TIMING, vot) | {"burst": release.burst}
    if isinstance(vot, MarkedVot):
        values["vot_ms"] = round(1000 * (vot.end - vot.start) * (-1 if vot.is_negative else 1), 1)
        values["voicing_onset"] = vot.start if vot.is_negative else vot.end
        lag = round(1000 * (release.onset - release.burst), 1)
        values["lag_ms"] = lag if has_onset else Undefined("no voiced sound follows")
        values |= {"vot_by": vot.labelled_by, "vot_confidence": round(release.confidence, 3), "_vot": vot}
        values["_doubts"] = ["unsure"] if release.confidence < _UNSURE else []
    closure = _closure(site, release, voicing)
    if signal.lacks_bass:
        closure["closure_voiced"] = _NO_BASS
        if isinstance(vot, MarkedVot) and vot.labelled_by == "model" and not vot.is_negative and is_voiced(site.ipa):
            values |= {"vot_ms": _NO_BASS, "voicing_onset": _NO_BASS}
            del values["_vot"]
    f0 = signal.f0.at(release.onset + np.array(_INTO_VOWEL)) if has_onset else np.zeros(0)
    values |= closure | _burst(subject, release, has_onset)
    return values | or_undefined({"f0_onset": next(iter(f0[np.isfinite(f0)]), np.nan)}, "no voiced sound follows", 1)


def _closure(site: Site, release: Release, voicing: ClosureVoicing) -> Values:
    assert site.stop
    if not site.before or ipa.UNRELEASED in site.before:
        return dict.fromkeys(_CLOSURE, Undefined("the closure's start cannot be heard"))
    if release.burst - site.stop.start < _SHORTEST_CLOSURE:
        return dict.fromkeys(_CLOSURE, Undefined("the phones leave no time for a closure"))
    return {"closure_ms": round(1000 * (release.burst - site.stop.start), 1), "closure_voiced": round(voicing.share, 2)}


def _burst(subject: Subject, release: Release, has_onset: bool) -> Values:
    window = min(_BURST_WINDOW, round(release.onset - release.burst, 3)) if has_onset else _BURST_WINDOW
    if window < _SHORTEST_BURST:
        return dict.fromkeys(_BURST, Undefined("the burst lasts under 5 ms"))
    (shape,), _ = noise_shapes(subject.signal, np.array([release.burst + window / 2]), window)
    return or_undefined(dict(zip(_BURST, shape, strict=True)), "silent")


STOPS = MeasureSet(
    "stops",
    lambda phone: ipa.has_closure(phone.replace(ipa.UNRELEASED, "")),
    _measure,
    "Bursts and voicing onsets were placed to the millisecond by linear models of the changes in five frequency bands, "
    "trained on AutoVOT's tutorial data, except where a label on the tier “vot” gave them. VOT is negative where "
    "voicing lasted until at most 15 ms before the burst; if it ran on from the sound before, it counts from the start "
    "of the closure, and only in a voiced stop. The burst's spectrum is a multitaper estimate of its first 10 ms, "
    f"above 550 Hz. {F0_METHOD} f0 at onset is the first value from 10 to 30 ms after the release ends.",
    0.5,
)
