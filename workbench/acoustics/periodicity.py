"""How periodic a voice is: cepstral peak prominence, harmonics against noise, and subharmonics."""

import math

import numpy as np
import scipy.fft

from workbench.acoustics.formants import band_limited, emphasised
from workbench.acoustics.kernel import kernel
from workbench.acoustics.sound import Array, Sound
from workbench.acoustics.windows import gaussian

NAMES = ("CPP", "HNR05", "HNR15", "HNR25", "HNR35", "SHR")
_PERIODS = 5
_BAND_TOPS = (500.0, 1500.0, 2500.0, 3500.0)
_SUBHARMONIC_TOP = 1250.0
_USUAL_LEVEL = 0.1  # At this root mean square of its loud frames, a recording's HNR is about VoiceSauce's.
_SIZES = np.array(sorted({a * 2**b for a in (8, 9, 10, 12, 15) for b in range(3, 10)}))  # These transform quickly.
_CEPSTROGRAM_RATE, _CEPSTROGRAM_STEP, _CEPSTROGRAM_WINDOW, _SMOOTHED = 10_000, 0.002, 1000, (5, 11)


def periodicity(sound: Sound, times: Array, f0: Array, level: float) -> Array:
    """(frames, NAMES), each frame being five periods under a Hamming window, as in VoiceSauce.

    Its HNR falls as a recording's gain rises. So here the sound is first scaled from its recording's usual `level`.
    """
    periods, found = sound.rate / f0, np.empty((len(times), len(NAMES)))
    sizes = _SIZES[_SIZES.searchsorted(_PERIODS * periods.round())]
    for size in np.unique(sizes).tolist():
        own = np.flatnonzero(sizes == size)
        lengths = _PERIODS * periods[own, None].round().astype(np.float32)
        phases = (np.arange(size, dtype=np.float32) - (size - 1) / 2) / (lengths - 1)
        frames = sound.frames(times[own], size) * (np.abs(phases) <= 0.5) * (0.54 + 0.46 * np.cos(2 * np.pi * phases))
        magnitudes = np.abs(scipy.fft.rfft(frames))
        logs = np.log10(magnitudes + (1e-7 * magnitudes.max(axis=1, keepdims=True) + 1e-20))
        cepstra = scipy.fft.irfft(logs, size)
        found[own, 0] = _prominences(20 * np.log10(np.abs(cepstra[:, : size // 2]) + 1e-12), periods[own], sound.rate)
        noise = scipy.fft.rfft(_without_rahmonics(cepstra, periods[own])).real
        gain = np.log10(_USUAL_LEVEL / level)
        found[own, 1:] = _ratios(magnitudes, logs - noise, noise + gain, size / periods[own], size / sound.rate)
    return found


@kernel
def _prominences(levels: Array, periods: Array, rate: float) -> Array:
    """The cepstral peak at the period, over the least-squares line from 1 ms on (Hillenbrand et al. 1994)."""
    found, first = np.empty(len(levels)), round(0.001 * rate)
    places = np.arange(first, levels.shape[1]) - (first + levels.shape[1] - 1) / 2
    for n in range(len(levels)):
        low = int(0.9 * periods[n])
        peak = low + np.argmax(levels[n, low : int(1.1 * periods[n]) + 2])
        slope = (places * levels[n, first:]).sum() / (places**2).sum()
        found[n] = levels[n, peak] - levels[n, first:].mean() - slope * (peak - first + places[0])
    return found


@kernel
def _without_rahmonics(cepstra: Array, periods: Array) -> Array:
    """The cepstra with the peak at each multiple of the period cut out, which leaves the noise (de Krom 1993)."""
    size = cepstra.shape[1]
    for n in range(len(cepstra)):
        row, reach = cepstra[n], max(1, round(0.1 * periods[n]))
        for multiple in (1, 2):
            centre = round(multiple * periods[n])
            left = right = centre - reach + np.argmax(row[centre - reach : centre + reach + 1])
            while left > centre - reach and row[left - 1] < row[left]:
                left -= 1
            while right < centre + reach and row[right + 1] < row[right]:
                right += 1
            row[left : right + 1] = 0
            row[size - right : size - left + 1] = 0
    return cepstra


@kernel
def _ratios(magnitudes: Array, ripples: Array, noise: Array, spacings: Array, bins_a_hertz: float) -> Array:
    """Each band's harmonic part less its noise, which runs through the troughs; and last the subharmonic ratio."""
    found = np.empty((len(magnitudes), len(_BAND_TOPS) + 1))
    for n, spacing in enumerate(spacings):
        heights = ripples[n] - noise[n]
        for k in range(int(len(heights) / spacing)):
            between = slice(math.ceil(k * spacing), math.ceil((k + 1) * spacing))
            heights[between] += 2 * abs(ripples[n, between.start : between.stop + 1].min())
        for band, top in enumerate(_BAND_TOPS):
            found[n, band] = 20 * heights[1 : round(top * bins_a_hertz)].mean()
        halves = np.arange(1, 2 * max(2, int(_SUBHARMONIC_TOP * bins_a_hertz / spacing)) + 1) * spacing / 2 + 0.5
        own = magnitudes[n][halves.astype(np.int64)]
        found[n, -1] = own[::2].sum() / (own[1::2].sum() + 1e-30)
    return found


def smoothed_prominence(sound: Sound, start: float, end: float, floor: float, ceiling: float) -> float:
    """CPPS in dB over a span, with the peak sought between two pitches. `sound` must reach 60 ms beyond both ends.

    It is Praat's, from a power cepstrogram at its defaults, smoothed over 10 ms and 1 ms, with a straight robust line.
    """
    near = sound.part(start - 0.06, end + 0.06)
    band = emphasised(band_limited(near, _CEPSTROGRAM_RATE / 2))
    count = max(1, int((end - start) / _CEPSTROGRAM_STEP / _SMOOTHED[0])) * _SMOOTHED[0]
    frames = band.frames((start + end) / 2 + _CEPSTROGRAM_STEP * (np.arange(count) - (count - 1) / 2), 1000)
    frames -= frames.mean(axis=1, keepdims=True)
    frames *= gaussian(_CEPSTROGRAM_WINDOW, _CEPSTROGRAM_WINDOW + 1).astype(np.float32)
    logs = np.log(np.abs(scipy.fft.rfft(frames, 1024, overwrite_x=True)) + np.float32(1e-20))
    powers = np.square(scipy.fft.irfft(logs)[:, :513]).reshape(-1, _SMOOTHED[0], 513).mean(axis=1)
    lags = math.ceil(_CEPSTROGRAM_RATE / ceiling), math.floor(_CEPSTROGRAM_RATE / floor)
    return float(_robust_prominences(powers, *lags).mean())


@kernel
def _robust_prominences(powers: Array, low: int, high: int) -> Array:
    """Each row's highest peak between two lags, over Theil's line through it from 1 ms on."""
    found, count, reach = np.empty(len(powers)), powers.shape[1], _SMOOTHED[1] // 2
    lags, half = np.arange(10, count), (count - 10) // 2
    for n in range(len(powers)):
        levels, sums = np.empty(count, np.float32), np.append(0.0, powers[n].astype(np.float64).cumsum())
        for lag in range(count):
            first, stop = max(0, lag - reach), min(count, lag + reach + 1)
            levels[lag] = 10 * np.log10(np.float32((sums[stop] - sums[first]) / (stop - first) + 1e-20))
        slope = np.median(levels[count - half :] - levels[10 : 10 + half]) / (count - half - 10)
        peak = low + np.argmax(levels[low : high + 1])
        found[n] = levels[peak] - slope * peak - np.median(levels[10:] - slope * lags)
    return found
