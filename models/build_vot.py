"""Rebuild vot.model: python models/build_vot.py DATA

DATA holds AutoVOT's tutorial as `vot`. Its stops are all aspirated, so shorter ones are made by cutting them.
"""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import scipy.fft
import soxr

import workbench
from workbench.acoustics.front_ends import RATE
from workbench.acoustics.sound import Array, Sound
from workbench.formats.model_file import write_model
from workbench.measurements.vot import PATH, Example, ReleaseFinder, Stop

_VARIANTS, _EMPHASIS, _AROUND = 8, 0.08, 0.3


def _varied(samples: Array, burst: int, onset: int, random: np.random.Generator) -> tuple[Sound, float, float]:
    """A stop with less aspiration, a voice bar, another pitch, another microphone or more noise; and its new edges."""
    if random.random() < 0.6 and (kept := int(random.uniform(0.005, 0.035) * RATE)) < onset - burst - 32:
        fade, joint = np.linspace(0, 1, 32), burst + kept
        blend = samples[joint - 32 : joint] * fade[::-1] + samples[onset - 32 : onset] * fade
        samples, onset = np.concatenate([samples[: joint - 32], blend, samples[onset:]]), joint
        if random.random() < 0.5:
            vowel = scipy.fft.rfft(samples[onset + 160 :][:1280])
            bar = scipy.fft.irfft(vowel / (1 + (scipy.fft.rfftfreq(1280, 1 / RATE) / 260) ** random.uniform(2, 6)))
            samples[burst:onset] *= random.uniform(0.2, 1)  # The burst of a voiced stop is weak.
            samples[onset - 1280 : onset] += bar * np.hanning(1280) ** 0.2 * random.uniform(0.1, 0.9)
    speed = np.exp(random.uniform(-0.4, 0.2))
    samples = soxr.resample(samples, speed * RATE, RATE)
    hertz = scipy.fft.rfftfreq(len(samples), 1 / RATE)
    colours = np.exp(np.interp(hertz, [0, 300, 1000, 2500, 5000, 8000], random.normal(0, 0.4, 6).cumsum()))
    noise = scipy.fft.rfft(random.normal(size=len(samples))) * (hertz + 100) ** random.uniform(-1, 0)
    spectrum = scipy.fft.rfft(samples) * colours
    spectrum += noise * np.linalg.norm(spectrum) / np.linalg.norm(noise) * 10 ** random.uniform(-2.8, -1.2)
    return Sound(scipy.fft.irfft(spectrum), RATE), burst / speed / RATE, onset / speed / RATE


def examples(paths: Sequence[Path]) -> Iterator[Example]:
    random = np.random.default_rng(0)
    for path in paths:
        sound = workbench.read_audio(path).resampled(RATE)
        for label in workbench.read_annotation(path.with_suffix(".TextGrid"))["vot"].labelled:
            samples = sound.part(label.start - _AROUND, label.end + _AROUND).samples
            edges = round(_AROUND * RATE), round((_AROUND + label.duration) * RATE)
            plain = Sound(samples, RATE), _AROUND, _AROUND + label.duration
            for own, burst, onset in [plain, *(_varied(samples.copy(), *edges, random) for _ in range(_VARIANTS))]:
                stop = Stop(burst - random.uniform(0.02, 0.09), onset + random.normal(0, 0.01))
                yield Example(stop, stop.heard(own), (burst, onset))


def finder_from(paths: Sequence[Path]) -> ReleaseFinder:
    return ReleaseFinder.train(list(examples(paths)), _EMPHASIS)


if __name__ == "__main__":
    write_model(PATH, "vot", finder_from(sorted(Path(sys.argv[1]).glob("vot/*/*.flac"))).state())
