"""Synthetic vowels and stops, whose measures are known."""

import numpy as np
import soundfile
from scipy.signal import butter, lfilter, sosfilt

from tests.helpers import tier
from workbench import Annotation, write_annotation

RATE = 16000
FORMANTS = (700, 1200, 2600, 3600)


def resonant(samples, formants=FORMANTS, bandwidths=(80, 90, 130, 200)):
    """Through resonators that each leave 0 Hz as it is."""
    for hertz, width in zip(formants, bandwidths, strict=False):
        radius = np.exp(-np.pi * width / RATE)
        poles = [1, -2 * radius * np.cos(2 * np.pi * hertz / RATE), radius**2]
        samples = lfilter([sum(poles)], poles, samples)
    return samples


def source(f0, seconds, slope=-9.0):
    """Harmonics that fall by so many dB an octave. `f0` may be a first and a last value."""
    hertz = np.geomspace(*np.broadcast_to(f0, 2), round(seconds * RATE))
    numbers = np.arange(1, int(7000 / hertz.max()))
    return np.cos(np.outer(2 * np.pi * np.cumsum(hertz) / RATE, numbers)) @ 10 ** (slope * np.log2(numbers) / 20)


def saved(path, samples, edges, texts, noise=1e-4):
    path.parent.mkdir(parents=True, exist_ok=True)
    samples = 0.4 * samples / np.abs(samples).max() + np.random.default_rng(0).normal(0, noise, len(samples))
    soundfile.write(path, samples, RATE, "PCM_24")
    write_annotation(
        Annotation.of([tier("phones", [0, *edges, len(samples) / RATE], texts)]), path.with_suffix(".TextGrid")
    )
    return path


def vowel(path, f0=120, slope=-9.0, **filters):
    return saved(path, np.pad(resonant(source(f0, 0.5, slope), **filters), 1600), [0.15, 0.55], "|AA1|")


def stop(path, vot, random, label="B"):
    """A stop and a vowel with this VOT in seconds, and phones that are as rough as an aligner's."""
    f0, burst, samples = random.uniform(90, 240), round(0.3 * RATE), np.zeros(round(0.85 * RATE))
    onset = burst + round(max(vot, 0.008) * RATE)
    formants = np.multiply(FORMANTS, [random.uniform(0.45, 1.1), random.uniform(0.9, 1.7), 1, 1])
    voice = resonant(source((f0, 0.9 * f0), 0.3) * np.linspace(0, 60, 4800).clip(0, 1), formants)
    samples[onset : onset + len(voice)] = voice / voice.std() * np.linspace(8, 0, len(voice)).clip(0, 1)
    samples[burst : burst + 160] += random.normal(0, 0.7, 160) * np.exp(-np.arange(160) / 50)
    breath = sosfilt(butter(2, 700, "highpass", output="sos", fs=RATE), random.normal(size=onset - burst))
    samples[burst:onset] += breath * random.uniform(0.05, 0.15)
    if vot < 0:
        bar = source(0.9 * f0, -vot, -24)
        samples[burst - len(bar) : burst] += bar * random.uniform(0.1, 0.4) * np.linspace(1, 0.6, len(bar))
    start, end = burst / RATE + min(vot, -0.015) + random.normal(0, 0.008), onset / RATE + random.normal(0, 0.006)
    edges = [min(start, end - 0.01), end, onset / RATE + 0.3]
    return saved(path, samples, edges, f"|{label}|AA1|", 10 ** random.uniform(-4, -2.7))
