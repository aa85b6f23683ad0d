"""What several test modules share."""

import shutil
import sys
from itertools import pairwise
from unittest import mock

import numpy as np
import pytest
import soundfile
from scipy.linalg import solve_toeplitz
from scipy.signal import butter, lfilter

from workbench import Annotation, Label, Sound, Tier
from workbench.annotation.label import Source
from workbench.annotation.model import Role
from workbench.annotation.results import model_tier
from workbench.cli import main
from workbench.storage import RESOURCES

DEMO = RESOURCES / "demo"


def tier(name, edges, texts):
    texts = texts.split("|") if isinstance(texts, str) else texts
    labels = [Label(a, b, text, Source.PERSON) for (a, b), text in zip(pairwise(edges), texts, strict=True)]
    return Tier(name, labels, edges[0], edges[-1])


def by_model(own: Tier, role=Role.OTHER):
    return model_tier(own.name, own.labels, own.end, "test model", role)


def plain(annotation: Annotation):
    return [(t.name, t.is_points, [label[:3] for label in t.labels]) for t in annotation.tiers]


def spoken(own: Tier):
    return [(round(label.start, 6), round(label.end, 6), label.text) for label in own.labelled]


def vowel(formants, f0=110, seconds=0.3, rate=16000):
    """A pulse train through resonators: a vowel whose formants and pitch are known."""
    samples = np.diff(np.floor(np.arange(int(seconds * rate) + 1) * f0 / rate))
    samples = lfilter([1], [1, -0.96], samples - samples.mean())
    for frequency in formants:
        radius = np.exp(-np.pi * (50 + frequency / 40) / rate)
        samples = lfilter([1], [1, -2 * radius * np.cos(2 * np.pi * frequency / rate), radius**2], samples)
    return Sound(0.5 * samples / np.abs(samples).max(), rate)


def whispered(samples, rate=16000):
    """Speech with noise in place of its voice, by linear prediction."""
    random, window = np.random.default_rng(0), np.hanning(400)
    samples, result = np.pad(lfilter([1, -0.95], 1, samples), 400), np.zeros(len(samples) + 800)
    for first in range(0, len(samples) - 400, 200):
        frame = samples[first : first + 400] * window
        if (r := np.correlate(frame, frame, "full")[399:418] * np.append(1.0001, np.ones(18)))[0] > 1e-12:
            a = solve_toeplitz(r[:-1], r[1:])
            noise = lfilter([np.sqrt((r[0] - a @ r[1:]) / 150)], np.append(1, -a), random.normal(size=600))
            result[first : first + 400] += noise[200:] * window
    return lfilter(*butter(2, 300, "highpass", fs=rate), result[400:-400]).astype(np.float32)


def write_noise(path, seconds=1.0, rate=16000, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(list(f"{path.parent.name}/{path.stem}".encode()))  # No file is another's copy.
    soundfile.write(path, random.normal(0, 0.05, int(seconds * rate)), rate, **options)
    return path


def run(*arguments):
    """The command line's exit status."""
    with mock.patch.object(sys, "argv", ["workbench", *map(str, arguments)]), pytest.raises(SystemExit) as stop:
        main()
    return stop.value.code


def timit_folds(timit, out):
    """Three (train, test) folders by speaker. Nobody is tested on sa1, sa2 or any sentence that was trained on."""
    speakers = sorted(timit.iterdir())
    for k in range(3):
        tested = [speaker for n, speaker in enumerate(speakers) if n // 2 % 3 == k]
        test = [path for speaker in tested for path in speaker.iterdir() if not path.stem.startswith("sa")]
        stems = {path.stem for path in test}
        train = [path for s in speakers if s not in tested for path in s.iterdir() if path.stem not in stems]
        for side, paths in (("train", train), ("test", test)):
            for path in paths:
                (out / str(k) / side / path.parent.name).mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, out / str(k) / side / path.parent.name / path.name)
        yield out / str(k) / "train", out / str(k) / "test"


def vowels_found(wanted, found):
    """How many of the spans `wanted` have a partner in `found` that covers half of the shorter of the two."""
    free = list(found)
    for a, b in wanted:
        partners = [(c, d) for c, d in free if min(b, d) - max(a, c) >= min(b - a, d - c) / 2]
        if partners:
            free.remove(partners[0])
    return len(found) - len(free)


JUDGE = "The judge took a short pause before she spoke."


def transcribed(path, take="rms/sentence-1", text=JUDGE):
    """Copy a demo recording to `path` with its transcript, and return where its TextGrid would be."""
    path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(DEMO / f"{take}.flac", path)
    path.with_suffix(".txt").write_text(text)
    return path.with_suffix(".TextGrid")


def in_praat(path, *commands):
    """Open a TextGrid in Praat, run commands on it, and save it."""
    import parselmouth

    grid = parselmouth.read(str(path))
    for command in commands:
        parselmouth.praat.call(grid, *command)
    grid.save(str(path))


def texts(own: Tier):
    return [label.text for label in own.labelled]
