"""Moving a model's boundaries to where people put them.

The levels and shifts were chosen on the TIMIT sample and VoxAngeles; see README.md here.
"""

from itertools import pairwise

import numpy as np
import scipy.fft

from workbench.acoustics import front_ends
from workbench.acoustics.sound import Array, Sound
from workbench.phonetics import ipa
from workbench.phonetics.phone_features import is_voiced

Units = list[tuple[float, str]]  # Each unit has its start in seconds, and a pause is blank.
_STEP = 0.002
_HERTZ = np.fft.rfftfreq(512, 1 / front_ends.RATE)
_FLAT = 1 / (1.941 - 1.94 * np.cos(2 * np.pi * _HERTZ / front_ends.RATE))  # This undoes the pre-emphasis.
_FILTERS = np.stack([_FLAT * (_HERTZ > 70), _HERTZ > 70], axis=1).astype(np.float32)
_VOICE, _NOISE = 0, 1  # A sonorant is followed by its plain level, and an obstruent by its pre-emphasised one.
_FADED = {_VOICE: 28.0, _NOISE: 25.0}  # A sound has ended once it is so many dB below its peak.
_SOONER = {_VOICE: 8.0, _NOISE: 3.0}  # A sentence is ended so many dB sooner than a word that is said alone.
_FAINTER = {_VOICE: 0.0, _NOISE: 5.0}  # A sound begins so many dB lower than it ends.
LONGEST_WORD = 1.0  # A phrase between pauses that lasts at most so many seconds counts as a word.
_AUDIBLE = 7.0  # It has also ended once it is within so many dB of the background.
_SHORTEST_PAUSE, _SHORTEST_UNIT = 0.1, 0.01
_UNRELEASED = 0.08  # Nothing marks the end of a closure before a pause, so it is given this length.
_PREVOICING = 0.025  # Voicing for so long before a burst is a closure.

# The model that labels the speech puts these boundaries so many ms earlier than people do, by the classes they divide.
SHIFTS = {
    ("vowel", "vowel"): -9,
    ("vowel", "lateral"): 6,
    ("vowel", "r"): 4,
    ("vowel", "closure"): 5,
    ("vowel", "fricative"): 5,
    ("vowel", "h"): -8,
    ("vowel", "glottal stop"): -5,
    ("r", "vowel"): -11,
    ("lateral", "vowel"): -5,
    ("tap", "vowel"): 5,
    ("glottal stop", "vowel"): 14,
    ("lateral", "glide"): 10,
    ("fricative", "glide"): 14,
    ("closure", "glide"): 14,
    ("fricative", "closure"): 5,
    ("nasal", "closure"): -5,
    ("pause", "h"): -12,
    ("pause", "glide"): 8,
}
_GLIDING = ("vowel", "glide", "r", "lateral")  # Between two of these, nothing sudden marks the boundary.
_FORMANT_FILTERS = front_ends.mel_filters(24, 150, 4000)
_MIDPOINT_SHARE = 0.7  # Such a boundary is moved so far towards the middle of its transition.


def sound_class(unit: str) -> str:
    """The broad class by which people's habits at a boundary differ."""
    if not ipa.parts(unit):
        return "pause"
    first = ipa.parts(unit)[0]
    if first.place == "glottal":
        return "glottal stop" if first.manner == "stop" else "h"
    if first.manner == "stop":
        return "closure" if ipa.UNRELEASED in unit else "release"
    return "r" if first.ipa in "ɹɻ" else {"approximant": "glide", "trill": "tap"}.get(first.manner, first.manner)


def _band(unit: str) -> int:
    return _NOISE if sound_class(unit) in ("release", "fricative", "h", "tap") else _VOICE


def _frame(time: float) -> int:
    return max(0, round(time / _STEP))


def _faded(levels: Array, peak: float, band: int, floor: Array) -> int:
    """How many of these levels come before the first that is too faint to count."""
    faint = np.flatnonzero(levels < max(peak - _FADED[band], floor[band] + _AUDIBLE))
    return int(faint[0]) if len(faint) else len(levels)


def with_pause_edges(sound: Sound, units: Units) -> Units:
    """Each phrase starts and ends where its first and last sounds rise from, and fade into, the background."""
    levels = 10 * np.log10(front_ends.band_powers(sound, _FILTERS, 0.02, np.arange(0, sound.duration, _STEP)) + 1e-14)
    starts, texts = [*(start for start, _ in units), sound.duration], [text for _, text in units]
    closures: Units = []
    for n in (n for n, text in enumerate(texts) if not text):
        start, end = starts[n], starts[n + 1]
        if end - start < (_SHORTEST_PAUSE if 0 < n < len(texts) - 1 else 3 * _SHORTEST_UNIT):
            continue
        floor = np.percentile(levels[_frame(start) : _frame(end)], 30, axis=0)
        middle = (start + end) / 2 if 0 < n < len(texts) - 1 else end if n else start
        if n:
            began = max(starts[k + 1] if not texts[k] else 0.0 for k in range(n))
            ending = _ending(levels, floor, texts[n - 1], starts[n - 1], start, start - began > LONGEST_WORD)
            starts[n] = float(np.clip(ending, starts[n - 1] + _SHORTEST_UNIT, middle - _SHORTEST_UNIT))
        if n + 1 < len(texts):
            text, onset = texts[n + 1], _onset(levels, floor, texts[n + 1], end, starts[n + 2])
            onset = float(np.clip(onset, middle + _SHORTEST_UNIT, starts[n + 2] - _SHORTEST_UNIT))
            if sound_class(text) != "release":
                starts[n + 1] = onset
            elif is_voiced(text) and end - onset > _PREVOICING:
                closures.append((onset, ipa.closure_of(text)))
    return sorted([*zip(starts, texts, strict=False), *closures])


def _ending(levels: Array, floor: Array, unit: str, start: float, end: float, is_sentence: bool) -> float:
    if sound_class(unit) == "closure":
        return max(end, start + _UNRELEASED)
    band, first = _band(unit), _frame(max((start + end) / 2, end - 0.08))
    since = start if band == _NOISE else start - 0.3  # A sonorant is measured against its syllable's vowel.
    peak = levels[_frame(since) : _frame(end) + 1, band].max() + _SOONER[band] * is_sentence
    return (first + _faded(levels[first : first + _frame(0.22), band], peak, band, floor)) * _STEP


def _onset(levels: Array, floor: Array, unit: str, start: float, end: float) -> float:
    is_release = sound_class(unit) == "release"
    band = _VOICE if is_release else _band(unit)
    last = _frame(start - 0.015 if is_release else min((start + end) / 2, start + 0.03))
    until = end if band == _NOISE else end + 0.2
    peak = levels[_frame(start) : _frame(until) + 1, band].max(initial=-140) - _FAINTER[band]
    reach = 0.15 if is_release or sound_class(unit) == "closure" else 0.08
    earlier = levels[max(0, last - _frame(reach)) : last, band][::-1]
    return (last - _faded(earlier, peak, band, floor)) * _STEP + 0.004  # The window sees a sudden sound early.


def with_midpoints(sound: Sound, units: Units) -> Units:
    """Boundaries between vowels, glides and liquids, drawn to where the spectrum is half way from one to the other."""
    step = 0.004
    spectra = scipy.fft.dct(np.exp(0.3 * front_ends.log_bands(sound, _FORMANT_FILTERS, 0.025, step)), norm="ortho")
    starts, moved = [*(start for start, _ in units), sound.duration], units[:1]
    for n, ((before, left), (start, right)) in enumerate(pairwise(units), 1):
        first = int(max((before + start) / 2, start - 0.08) / step)
        path = spectra[first : int(min((start + starts[n + 1]) / 2, start + 0.08) / step) + 1, :10]
        if sound_class(left) in _GLIDING and sound_class(right) in _GLIDING and len(path) > 4:
            origin, goal = (part[: max(1, len(path) // 6)].mean(axis=0) for part in (path, path[::-1]))
            progress = ((path - origin) @ (goal - origin) / (np.sum((goal - origin) ** 2) + 1e-9)).clip(0, 1)
            start += _MIDPOINT_SHARE * float((first + np.sum(1 - progress)) * step - start)
        moved.append((start, right))
    return moved


def shifted(units: Units, duration: float) -> Units:
    """Each boundary moved by its classes' shift in ms, by at most a third of the unit that it moves into."""
    starts, moved = [*(start for start, _ in units), duration], units[:1]
    for n, ((before, left), (start, right)) in enumerate(pairwise(units), 1):
        shift = SHIFTS.get((sound_class(left), sound_class(right)), 0) / 1000
        moved.append((start + float(np.clip(shift, (before - start) / 3, (starts[n + 1] - start) / 3)), right))
    return moved
