"""Pitch and voice quality in each 10 ms frame, as inputs for recognisers. None of these is a measure to report."""

import numpy as np
import scipy.fft
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from workbench.acoustics import front_ends
from workbench.acoustics.pitch import pitch
from workbench.acoustics.sound import Array, Sound

PITCH = 0  # This column holds semitones above 100 Hz, carried over unvoiced stretches.
VOICED = 1
_SIZE = 1024


def voice_frames(sound: Sound) -> Array:
    """(frames, 12) for a 16 kHz sound: pitch, voicing, and measures of periodicity, tilt, pulses and level."""
    times = sound.start + front_ends.frame_centres(sound.duration)
    track = pitch(sound, floor=50, ceiling=500)
    is_voiced = np.nan_to_num(track.frequencies) > 0
    voiced, f0 = np.zeros(len(times)), np.full(len(times), 100.0)
    if is_voiced.any():
        voiced = np.interp(times, track.times, is_voiced, 0, 0)
        f0 = np.interp(times, track.times[is_voiced], track.frequencies[is_voiced])
    semitones = 12 * np.log2(f0 / 100)
    powers = np.abs(scipy.fft.rfft(sound.frames(times, 768) * np.hanning(768).astype(np.float32), _SIZE)) ** 2
    logs = np.log(powers + np.float32(1e-7 * powers.mean() + 1e-20))
    peaks, rows = maximum_filter1d(logs, 3, axis=1), np.arange(len(times))
    first, second = (peaks[rows, np.rint(n * f0 * _SIZE / sound.rate).astype(int)] for n in (1, 2))
    correlations = scipy.fft.irfft(powers[:, :129])
    correlations /= correlations[:, :1] + 1e-20
    level = np.log(powers[:, 4:].sum(axis=1) + 1e-12)
    columns = [
        semitones,
        voiced,
        np.abs(np.gradient(semitones)).clip(max=3) if len(times) > 1 else 0 * times,
        correlations[:, 8:40].max(axis=1),  # These lags are those of 100 to 500 Hz, and the next of 45 to 100 Hz.
        correlations[:, 40:90].max(axis=1),
        scipy.fft.irfft(logs)[:, 32:320].max(axis=1),
        first - second,
        first - level,
        np.log(powers[:, 64:256].sum(axis=1) + 1e-12) - level,
        *_pulsing(sound, len(times)),
        (level - np.percentile(level, 95)).clip(-12),
    ]
    return np.column_stack(columns).astype(np.float32)


def _pulsing(sound: Sound, count: int) -> list[Array]:
    """How deeply the energy falls between pulses, over stretches that hold an ordinary period and a creaky one."""
    rough = np.square(np.diff(sound.samples, prepend=0), dtype=float)
    energy = np.pad(rough, (0, count * 160))[: count * 160].reshape(-1, 16).mean(axis=1)
    logs = np.log(uniform_filter1d(energy, 3).clip(0) + 1e-6 * energy.mean() + 1e-20)
    return [uniform_filter1d(maximum_filter1d(logs, size) - logs, 30)[5::10] for size in (9, 25)]
