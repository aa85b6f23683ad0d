"""The end-pointer on lists of words, spoken and whispered, over real noises."""

import numpy as np
import soundfile
from scipy.ndimage import uniform_filter1d

import workbench
from tests.accuracy.material import RATE, samples_of, spans
from tests.benchmarks.measuring import heading, row
from tests.helpers import whispered

TAKES, WORDS = 6, 200


def take(words, noise, random, path):
    """Write the words 25 to 35 dB over the noise. Return each one's start, audible start and end, and end."""
    floor = 0.02 * 10 ** random.uniform(-35 / 20, -25 / 20)
    samples, edges = np.zeros(sum(len(word) + 2 * RATE for word in words), np.float32), []
    end = 0
    for word in words:
        start = end + round(RATE * random.uniform(0.7, 1.5))
        end = start + len(word)
        samples[start:end] = word * 0.02 * random.uniform(0.5, 1.5) / word.std()
        audible = start + np.flatnonzero(uniform_filter1d(samples[start:end] ** 2, 160) > 4 * floor**2)
        edges.append(np.array([start, audible[0], audible[-1], end]) / RATE)
    samples = samples[: end + RATE]
    soundfile.write(path, samples + np.resize(noise, len(samples)) * floor / noise.std(), RATE)
    return edges


def scores(edges, path):
    """How many words are right, how many are found at all, and how many detections are no word."""
    found = spans(workbench.endpoint(path)[path.name], "speech")
    right = sum(any(s - 0.05 <= a <= f + 0.02 and g - 0.02 <= b <= e + 0.05 for a, b in found) for s, f, g, e in edges)
    overlaps = np.array([[a < end and b > start for a, b in found] for start, *_, end in edges], bool)
    return right, overlaps.any(axis=1).sum(), (~overlaps.any(axis=0)).sum()


def run(data, folder):
    random = np.random.default_rng(14)
    spoken = [samples_of(path) for path in sorted((data / "words-australian/test").glob("*.mp3"))]
    heading("End points", "Noise", "Right", "Extra", "Whispers found", "Right", "Extra")
    for path in sorted((data / "noise").glob("*.flac")):
        noise, counts = samples_of(path), []
        for number in range(TAKES + 1):
            words = [spoken[n] for n in random.permutation(len(spoken))[:WORDS]]
            words = [whispered(word) for word in words] if number == TAKES else words
            own = folder / f"{path.stem}-{number}.wav"
            counts.append(scores(take(words, noise, random, own), own))
        (right, _, extra), whispers = np.sum(counts[:-1], axis=0), counts[-1]
        shares = right / WORDS / TAKES, whispers[1] / WORDS, whispers[0] / WORDS
        row(path.stem, f"{shares[0]:.1%}", extra, f"{shares[1]:.1%}", f"{shares[2]:.1%}", whispers[2])
