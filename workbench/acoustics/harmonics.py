"""The levels of a voice's harmonics, and their correction for the formants (Iseli, Shue and Alwan 2007)."""

import math

import numpy as np

from workbench.acoustics.kernel import kernel
from workbench.acoustics.sound import Array, Sound

NAMES = ("H1H2u", "H2H4u", "H1A1u", "H1A2u", "H1A3u", "H1H2c", "H2H4c", "H1A1c", "H1A2c", "H1A3c")
_PERIODS = (
    3  # A frame is exactly so many periods, untapered as in VoiceSauce, so no steady harmonic leaks into another.
)
_NEAR = 0.1  # A formant's harmonic is the strongest within this share of it, or failing any, the nearest.
# These polynomials give a formant's usual bandwidth, below and above 500 Hz (Hawks and Miller 1995).
_LOW = (165.327516, -6.73636734e-1, 1.80874446e-3, -4.52201682e-6, 7.49514000e-9, -4.70219241e-12)
_HIGH = (15.8146139, 8.10159009e-2, -9.79728215e-5, 5.28725064e-8, -1.07099364e-11, 7.91528509e-16)


def usual_bandwidths(formants: Array, f0: Array) -> Array:
    """In Hz, for (frames, formants) frequencies. A higher voice has wider ones."""
    low, high = (np.polynomial.polynomial.polyval(formants, each) for each in (_LOW, _HIGH))
    return (1 + 0.25 * (f0[:, None] - 132) / 88) * np.where(formants < 500, low, high)


def resonance_gains(hertz: Array, formants: Array, bandwidths: Array, rate: float) -> Array:
    """(frames, frequencies, formants): the dB by which each formant raises each frequency, against 0 Hz."""
    radii, poles = np.exp(-np.pi * bandwidths / rate)[:, None], 2 * np.pi * formants[:, None] / rate
    angles = 2 * np.pi * hertz[:, :, None] / rate
    level, above, below = (radii**2 + 1 - 2 * radii * np.cos(poles + each) for each in (0, angles, -angles))
    return 10 * np.log10(level**2 / (above * below))


def harmonic_differences(sound: Sound, times: Array, f0: Array, formants: Array) -> Array:
    """(frames, NAMES) in dB, given each voiced frame's f0 and its F1 to F3 in Hz. NaN where a formant is unknown."""
    known = np.nan_to_num(formants, nan=1000.0)
    levels, hertz = _levels(
        sound.samples, (times - sound.start) * sound.rate - 0.5, f0 / sound.rate, known / sound.rate
    )
    levels[:, 3:][np.isnan(formants)] = np.nan
    gains = resonance_gains(hertz * sound.rate, formants, usual_bandwidths(formants, f0), sound.rate)
    corrected = levels - gains[:, :, :2].sum(axis=2)
    corrected[:, 5] -= gains[:, 5, 2]  # As in VoiceSauce, only A3 is corrected for F3.
    return np.hstack([own[:, [0, 1, 0, 0, 0]] - own[:, 1:] for own in (levels, corrected)])


@kernel
def _levels(samples: Array, centres: Array, f0: Array, formants: Array) -> tuple[Array, Array]:
    """The dB and the frequencies of H1, H2, H4, A1, A2 and A3. Frequencies are in cycles a sample."""
    levels, found = np.full((len(f0), 6), -np.inf), np.zeros((len(f0), 6))
    for n in range(len(f0)):
        half = _PERIODS / f0[n] / 2
        first, last = max(0, math.floor(centres[n] - half)), min(len(samples) - 1, math.ceil(centres[n] + half))
        shares = np.minimum(1, np.maximum(0, half + 0.5 - np.abs(np.arange(first, last + 1) - centres[n])))
        frame = samples[first : last + 1] * shares
        for column in range(6):
            low = high = 2.0**column
            if column > 2:
                number = max(1.0, formants[n, column - 3] / f0[n])
                low = min(np.rint(number), np.ceil((1 - _NEAR) * number))
                high = max(np.rint(number), np.floor((1 + _NEAR) * number))
            for harmonic in np.arange(low, high + 1):
                level = _level_at(frame, harmonic * f0[n])
                if level > levels[n, column]:
                    levels[n, column], found[n, column] = level, harmonic * f0[n]
            levels[n, column] = levels[n, column] if high * f0[n] < 0.5 else np.nan
    return levels, found


@kernel
def _level_at(frame: Array, frequency: float) -> float:
    """By Goertzel's method."""
    factor, last, before = 2 * math.cos(2 * math.pi * frequency), 0.0, 0.0
    for sample in frame:
        last, before = sample + factor * last - before, last
    return 10 * math.log10(max(last**2 + before**2 - factor * last * before, 1e-30))
