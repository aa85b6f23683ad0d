"""Corpora with their answers taken away, degraded copies of them, and errors in time."""

import numpy as np
import soundfile
from scipy import signal

from workbench import read_annotation, read_audio

RATE = 16000
MISSING = 0.5  # A boundary that is not in the output counts as so many seconds out.
CONDITIONS = ("babble", "room", "telephone")


def samples_of(path):
    return read_audio(path).resampled(RATE).samples


def write_case(path, samples, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, 0.5 * samples / np.abs(samples).max(), RATE)
    path.with_suffix(".txt").write_text(text, "utf-8")


def timit_words(folder):
    """Each recording's words with their transcribers' times, by its relative path."""
    paths = sorted(folder.glob("*/*.wav"))
    lines = {path: map(str.split, path.with_suffix(".wrd").read_text().splitlines()) for path in paths}
    return {
        path.relative_to(folder).as_posix(): [(int(a) / RATE, int(b) / RATE, text) for a, b, text in own]
        for path, own in lines.items()
    }


def tier_in(path, name):
    return [(label.start, label.end, label.text) for label in read_annotation(path)[name].labelled]


class Degrader:
    """Six voices at 10 dB; a room that rings for 0.6 s as loudly as the direct sound; or a band of 300 to 3400 Hz."""

    def __init__(self, timit):
        self._random = np.random.default_rng(14)
        self._voices = [
            np.concatenate([samples_of(p) for p in sorted(s.glob("s[ix]*.wav"))]) for s in sorted(timit.iterdir())
        ]

    def __call__(self, samples, condition):
        if condition == "babble":
            voices = (self._voices[n] for n in self._random.permutation(len(self._voices))[:6])
            noise = sum(np.resize(np.roll(v, self._random.integers(len(v))), len(samples)) / v.std() for v in voices)
            return samples + noise * samples.std() / noise.std() / np.sqrt(10)
        if condition == "room":
            tail = self._random.normal(size=9600) * np.logspace(0, -3, 9600)
            tail[:80] = 0
            return samples + signal.oaconvolve(samples, tail / np.linalg.norm(tail))[: len(samples)]
        if condition == "telephone":
            return signal.sosfiltfilt(signal.butter(6, (300, 3400), "bandpass", output="sos", fs=RATE), samples)
        return samples


def spans(annotation, name):
    tier = annotation and annotation.find(name)
    return [label.span for label in tier.labelled] if tier else []


def errors(wanted, found):
    """By how many seconds each start and end is out, as (labels, 2)."""
    wanted = np.array([label[:2] for label in wanted])
    return np.abs(np.subtract(found, wanted)) if len(found) == len(wanted) else np.full(wanted.shape, MISSING)


def within(parts):
    ms = 1000 * np.concatenate([np.ravel(part) for part in parts])
    return f"{100 * np.mean(ms <= 20.001):.1f}% ({ms.mean():.1f} ms)"
