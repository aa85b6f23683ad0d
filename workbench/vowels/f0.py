"""A vowel's f0 in any voice, from creak at 40 Hz to a child's or a singer's at 1,200 Hz.

One analysis over so wide a range makes more octave errors on ordinary speech. So the ordinary range comes first, and
gives way only to clear evidence from above or below it.
"""

import numpy as np

from workbench.acoustics.formants import emphasised
from workbench.acoustics.pitch import Pitch, pitch
from workbench.acoustics.sound import Array, Sound

LOWEST, HIGHEST = 40, 1200  # Hz
_FLOOR, _CEILING = 65, 500  # Hz; the ordinary range
_NEAR_FLOOR = 80  # Hz; a voice just under the floor is heard up to here, as its period less a cycle of F1
_BLOCK = 0.005  # seconds over which a level is taken
_WINDOW = 0.04  # seconds over which harmonics are compared
_ABSENT = 0.01  # harmonics with less than this share of their neighbours' power, 20 dB down, are not there


def vowel_f0(sound: Sound, start: float, end: float) -> float:
    """The median f0 in Hz from `start` to `end` seconds, or NaN if unvoiced. `sound` should reach 40 ms beyond both."""
    ordinary = pitch(sound, floor=_FLOOR, ceiling=_CEILING)
    f0 = _without_halving(sound, _within(ordinary, start, end))
    is_sure = f0 > _NEAR_FLOOR
    if _dies_away_between_pulses(sound.part(start, end)):
        is_sure &= f0 < 1 / _BLOCK  # anything faster is a formant, ringing after each pulse
    sure = is_sure.sum()
    if sure <= len(f0) / 2:
        # Emphasis keeps creak's sharp pulses and takes away mains hum, which lies in the same range.
        low = _within(pitch(emphasised(sound), floor=LOWEST, ceiling=_CEILING), start, end).frequencies
        if (low < _FLOOR).sum() > max(sure, len(low) / 3) and not _is_half_of(low, ordinary):
            f0 = low
    return float(np.nanmedian(f0)) if np.isfinite(f0).any() else np.nan


def _dies_away_between_pulses(sound: Sound) -> bool:
    """Whether the level usually falls by over 10 dB within the longest period, as it does in a low voice."""
    size, count = round(_BLOCK * sound.rate), round(1 / LOWEST / _BLOCK)
    powers = np.square(sound.samples[: len(sound.samples) // size * size]).reshape(-1, size).sum(axis=1)
    if len(powers) < count:
        return False
    periods = np.lib.stride_tricks.sliding_window_view(powers, count)
    return bool(np.mean(periods.max(axis=1) > 10 * periods.min(axis=1)) > 0.5)


def _is_half_of(low: Array, ordinary: Pitch) -> bool:
    """Whether `low` counts every other pulse of an uneven voice, whose own f0 shows in some ordinary frames."""
    ratios = ordinary.frequencies / np.nanmedian(low)
    return bool((np.abs(ratios - 2) < 0.2).sum() >= 2)


def _within(track: Pitch, start: float, end: float) -> Pitch:
    inside = (track.times >= start) & (track.times <= end)
    return Pitch(track.times[inside], track.frequencies[inside])


def _without_halving(sound: Sound, track: Pitch) -> Array:
    """Each frame's f0, raised to a multiple above the ordinary range where only that multiple's harmonics sound."""
    voiced = np.flatnonzero(np.isfinite(track.frequencies))
    found, f0 = track.frequencies.copy(), track.frequencies[voiced]
    frames = sound.frames(track.times[voiced], round(_WINDOW * sound.rate))
    length = 2 * frames.shape[1]
    spectra = np.abs(np.fft.rfft(frames * np.hanning(frames.shape[1]).astype(np.float32), length)) ** 2
    numbers = np.arange(1, 25)
    bins = np.rint(f0[:, None] * numbers * length / sound.rate).astype(int)
    harmonics = np.take_along_axis(spectra, bins.clip(max=spectra.shape[1] - 1), axis=1)
    multiples = np.arange(1, HIGHEST // _FLOOR + 1)
    own_power = harmonics @ (numbers[:, None] % multiples == 0)
    is_alone = harmonics.sum(axis=1, keepdims=True) - own_power < _ABSENT * own_power
    raised = f0[:, None] * multiples
    is_possible = is_alone & (raised > 0.95 * _CEILING) & (raised <= HIGHEST)
    found[voiced] = np.where(is_possible, raised, f0[:, None]).max(axis=1)
    return found
