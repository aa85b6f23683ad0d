"""The spectra of noises: a fricative's over time, and any token's as a whole."""

import numpy as np

from workbench.acoustics.sound import Array
from workbench.acoustics.spectrum import Moments, Spectrum, multitaper_spectra, spectrum
from workbench.acoustics.windows import decibels
from workbench.measurements.measure_set import MeasureSet, Subject, Undefined, Values, or_undefined
from workbench.measurements.signal import Signal
from workbench.phonetics import ipa

NAMES = ("cog", "sd", "skewness", "kurtosis", "peak", "slope")
PLOTTED = np.arange(500, 11_001, 100)  # Hz
_WINDOW, _USUAL_POINTS = 0.02, (20, 50, 80)
_LOW, _HIGH, _LOWEST_PEAK = 550, 11_025, 1000  # Hz


def band_top(signal: Signal) -> float:
    """The highest frequency that is measured."""
    return min(_HIGH, signal.bandwidth)


def noise_shapes(signal: Signal, times: Array, window: float) -> tuple[list[list[float]], list[Spectrum]]:
    """For a window at each time, the values of NAMES, which are NaN in digital silence; and the spectra."""
    spectra = [each.band(_LOW, band_top(signal)) for each in multitaper_spectra(signal.sound, times, window)]
    shapes = []
    for own in spectra:
        upper, away = own.band(_LOWEST_PEAK, np.inf), own.frequencies - own.frequencies.mean()
        if len(upper.power) and own.power.all():
            slope = 1000 * away @ np.log10(own.power) * 10 / (away @ away)
            shapes.append([*own.moments(), upper.frequencies[upper.power.argmax()], slope])
        else:
            shapes.append([np.nan] * len(NAMES))
    return shapes, spectra


def _fricative(subject: Subject) -> Values:
    (start, end), percents, signal = subject.site[:2], subject.options.percents(_USUAL_POINTS), subject.signal
    columns = [f"{name}_{point}" for point in percents for name in NAMES]
    if end - start < _WINDOW - 1e-6:
        return dict.fromkeys([*columns, "band_top"], Undefined("shorter than the 20 ms window"))
    times = subject.times([*percents.values()]).clip(start + _WINDOW / 2, max(start + _WINDOW / 2, end - _WINDOW / 2))
    shapes, spectra = noise_shapes(signal, times, _WINDOW)
    levels = [np.interp(PLOTTED, each.frequencies, decibels(each.power), np.nan, np.nan) for each in spectra]
    values = or_undefined(dict(zip(columns, np.ravel(shapes).tolist(), strict=True)), "silent")
    return values | {"band_top": band_top(signal), "_spectra": np.array(levels, np.float16)}


def _whole(subject: Subject) -> Values:
    sound = subject.signal.sound.part(*subject.site[:2])
    if not sound.samples.any():
        return dict.fromkeys(["intensity", *Moments._fields], Undefined("silent"))
    return or_undefined(
        {"intensity": float(decibels(sound.samples.var())), **spectrum(sound).moments()._asdict()}, "silent", 3
    )


FRICATIVES = MeasureSet(
    "fricatives",
    lambda phone: ipa.manner(phone) == "fricative",
    _fricative,
    "Fricatives' spectra were estimated in 20 ms windows, kept inside the token, from seven Slepian tapers with a "
    "time-bandwidth product of 4 and no pre-emphasis. The four moments of the power spectrum, and the least-squares "
    "slope in dB/kHz, are over the band from 550 Hz to 11,025 Hz, or to where the recording is cut off. "
    "The peak is the highest point of that band above 1,000 Hz.",
    0.1,
)
SPECTRUM = MeasureSet(
    "spectrum",
    bool,
    _whole,
    "Intensity is the whole token's, with a sample value of 1 taken as 1 Pa. Spectral moments are of its whole power "
    "spectrum under one Hamming window.",
    0.05,
)
