"""Small corpora whose taught tiers have known answers."""

import numpy as np
import soundfile
from scipy.signal import lfilter

from tests.helpers import DEMO
from workbench import Annotation, Label, Source, Tier, read_annotation, read_audio, write_annotation

RATE = 16000


def own_tier(name, labels, end, is_points=False):
    labels = [Label(*label, Source.PERSON) for label in labels]
    return Tier(name, labels, 0, end, True) if is_points else Tier.spanning(name, labels, 0, end, Source.PERSON)


def beeping(path, voice="rms", count=12, labelled=None, is_points=False, seed=0):
    """A voice's sentences with beeps and hisses over them. The first `labelled` are on the tier "noises"."""
    samples = np.concatenate([read_audio(DEMO / voice / f"sentence-{n}.flac").samples for n in range(1, 7)])
    random, truth = np.random.default_rng(seed), []
    for number, place in enumerate(np.linspace(0.3, len(samples) / RATE - 0.7, count)):
        start, length = round(place + random.uniform(0, 0.2), 3), round(random.uniform(0.12, 0.3), 3)
        size, text = round(length * RATE), "hiss" if number % 3 == 2 else "beep"
        sound = np.sin(np.arange(size) * 2 * np.pi * 3000 / RATE) if text == "beep" else random.normal(size=size)
        samples[round(start * RATE) :][:size] += 0.2 * sound
        truth.append((start, start if is_points else start + length, text))
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples / 2, RATE)
    if labelled != 0:
        tier = own_tier("noises", truth[:labelled], len(samples) / RATE, is_points)
        write_annotation(Annotation.of([tier]), path.with_suffix(".TextGrid"))
    return truth


def toned(path, count=30, labelled=None, seed=0):
    """Vowels of any quality on the tier "syllables". The first `labelled` are named for their pitch on "tone"."""
    random, parts, truth = np.random.default_rng(seed), [], []
    shapes = {"rise": (0, 5), "fall": (5, 0), "level": (2.5, 2.5)}
    for number in range(count):
        text, size = list(shapes)[number % 3], round(random.uniform(0.18, 0.3) * RATE)
        f0 = 120 * 2 ** ((np.linspace(*shapes[text], size) + random.uniform(-2, 2)) / 12)
        samples = lfilter([1], [1, -0.96], np.diff(np.floor(np.cumsum(f0) / RATE), prepend=0) - f0 / RATE)
        for hertz in (random.uniform(300, 800), random.uniform(1000, 2200), 2700):
            samples = lfilter([1], [1, -1.96 * np.cos(2 * np.pi * hertz / RATE), 0.9604], samples)
        start = (sum(map(len, parts)) + 2400) / RATE
        parts += [np.zeros(2400), 0.3 * samples / np.abs(samples).max()]
        truth.append((start, start + size / RATE, text))
    samples = np.concatenate([*parts, np.zeros(2400)])
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples + random.normal(0, 1e-4, len(samples)), RATE)
    end = len(samples) / RATE
    tiers = [own_tier("syllables", [(a, b, "ma") for a, b, _ in truth], end), own_tier("tone", truth[:labelled], end)]
    write_annotation(Annotation.of(tiers), path.with_suffix(".TextGrid"))
    return truth


def clicking(folder, voice, numbers, is_labelled=True):
    """Demo sentences with a click somewhere in each nasal, which the point tier "click" marks."""
    truth = {}
    for number in numbers:
        source = DEMO / voice / f"sentence-{number}.flac"
        samples, annotation = read_audio(source).samples.copy(), read_annotation(source.with_suffix(".TextGrid"))
        random = np.random.default_rng(number)
        nasals = [phone for phone in annotation["phones"].labelled if phone.text.lower() in ("m", "n", "ng")]
        times = [round(phone.start + random.uniform(0.3, 0.7) * phone.duration, 3) for phone in nasals]
        for time in times:
            samples[round(time * RATE) :][:48] += random.normal(0, 0.2, 48)
        folder.mkdir(parents=True, exist_ok=True)
        soundfile.write(folder / source.name, samples / 2, RATE)
        tier = own_tier("click", [(time, time, "c") for time in times], annotation.end, is_points=True)
        tiers = [*annotation.tiers, tier] if is_labelled else annotation.tiers
        write_annotation(Annotation.of(tiers), (folder / source.name).with_suffix(".TextGrid"))
        truth[source.name] = times
    return truth
