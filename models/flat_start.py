"""Phone times for speech that has only text: HMMs from a flat start, adapted to each speaker, then local refinement."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import scipy.fft

from workbench.acoustics import front_ends
from workbench.acoustics.sound import Array, Sound
from workbench.alignment.transcript_network import Node, TranscriptNetwork, Word
from workbench.learning.decoder import NoPath, viterbi
from workbench.learning.gaussians import GaussianHmms, Statistics
from workbench.phonetics import ipa
from workbench.progress import Progress
from workbench.threads import map_readable

STEP = 0.01
WINDOW = 0.01
# What data gave LAG and POWER is not recorded. Take them as fitted to the TIMIT sample; see README.md here.
LAG = 0.008  # such HMMs enter a phone this much before a labeller would
POWER = 0.2  # on this scale of loudness, a fading sound ends about where a labeller would end it
VOWELS = "i ɪ eɪ ɛ æ ɑ ɔ oʊ ʊ u ʌ ə ɝ ɚ aɪ aʊ ɔɪ"
CONSONANTS = "p b t d k ɡ tʃ dʒ p̚ b̚ t̚ d̚ k̚ ɡ̚ ɾ ʔ f v θ ð s z ʃ ʒ h m n ŋ l ɹ w j"
UNITS = ["", *VOWELS.split(), *CONSONANTS.split()]
SIZES = [1 if unit in ("b", "d", "ɡ") else 2 if ipa.manner(unit) in ("stop", "tap") else 3 for unit in UNITS]
Span = tuple[Node, float, float]


def periodicity(sound: Sound) -> Array:
    """For each frame, the height of the autocorrelation's peak among voice periods. It sets creak apart from vowels."""
    window = np.hanning(560).astype(np.float32)
    frames = sound.frames(front_ends.frame_centres(sound.duration, STEP), len(window)) * window
    power = np.abs(scipy.fft.rfft(np.vstack([window, frames]), 1024)) ** 2
    power[1:, :4] = power[1:, 130:] = 0  # only 60 Hz to 2 kHz counts
    correlations = scipy.fft.irfft(power)[:, :220]
    correlations /= correlations[:, :1] + 1e-20
    return (correlations[1:, 40:] / correlations[0, 40:]).max(axis=1).clip(0, 1)


@dataclass(eq=False)
class Speech:
    speaker: str
    sound: Sound
    words: Sequence[Word]
    features: Array = field(init=False)
    network: TranscriptNetwork = field(init=False)
    spans: list[Span] = field(default_factory=list)

    def __post_init__(self) -> None:
        # Faint noise makes digital silence like any other.
        noise = np.random.default_rng(0).normal(0, self.sound.samples.std() / 300, len(self.sound.samples))
        self.sound = Sound(self.sound.samples + noise, self.sound.rate)
        static = front_ends.cepstral(self.sound, WINDOW, STEP)
        before, after = np.split(front_ends.stacked(static, (-1, 1)), 2, axis=1)
        self.features = np.hstack([static, after - before, periodicity(self.sound)[:, None]])
        self.network = TranscriptNetwork.of(self.words, UNITS)


def align(models: GaussianHmms, speech: Speech) -> Statistics | None:
    units = [
        UNITS.index(ipa.nearest(unit, UNITS)) if unit not in UNITS else UNITS.index(unit)
        for unit in speech.network.units
    ]
    graph = speech.network.network.expanded(lambda label: models.chain(units[label]))
    try:
        states = viterbi(graph, models.scores(speech.features) * 0.4).states
    except NoPath:
        return None
    speech.spans = [(speech.network.nodes[node], first * STEP, last * STEP) for node, first, last in graph.runs(states)]
    return Statistics.of_path(speech.features, graph.columns[states], sum(SIZES))


def seed(corpus: Sequence[Speech]) -> GaussianHmms:
    """Flat but for what phonetics says of every voice: pauses and closures are quiet, and frication lies high."""
    frames = np.vstack([speech.features for speech in corpus[:: 1 + len(corpus) // 300]])
    tilt, energy = frames[:, 0], frames[:, 12]
    quiet, loud, high = (
        energy < np.percentile(energy, 20),
        energy > np.percentile(energy, 55),
        tilt < np.percentile(tilt, 20),
    )
    weak = ~quiet & ~loud & ~high

    def frames_like(unit: str) -> Array:
        if unit == "ʔ":
            return (
                (energy > np.percentile(energy, 30))
                & (tilt > np.percentile(tilt, 35))
                & (frames[:, -1] < np.percentile(frames[:, -1], 35))
            )
        if not unit or unit in ("p̚", "t̚", "k̚"):
            return quiet
        if ipa.is_vowel(unit) or ipa.manner(unit) in ("approximant", "lateral"):
            return loud & ~high
        if unit in ("s", "z", "ʃ", "ʒ", "tʃ", "dʒ", "t", "k", "f", "θ"):
            return high
        return weak & (tilt > 0) if ipa.manner(unit) == "nasal" or ipa.UNRELEASED in unit else weak

    chosen = [frames[frames_like(unit)] for unit in UNITS]
    means, variances = (
        np.repeat([summary(own, axis=0) for own in chosen], SIZES, axis=0) for summary in (np.mean, np.var)
    )
    return GaussianHmms(np.cumsum([0, *SIZES]), means, variances, np.full(sum(SIZES), 0.6))


def by_speaker(corpus: Sequence[Speech]) -> list[list[Speech]]:
    speakers = defaultdict(list)
    for speech in corpus:
        speakers[speech.speaker].append(speech)
    return list(speakers.values())


def normalise(corpus: Sequence[Speech]) -> None:
    for own in by_speaker(corpus):
        frames = np.vstack([speech.features for speech in own])
        spoken = frames[frames[:, 12] > -7]
        for speech in own:
            speech.features = (speech.features - spoken.mean(axis=0)) / spoken.std(axis=0)


def train(corpus: Sequence[Speech], rounds: int = 12) -> GaussianHmms:
    models = seed(corpus)
    for _ in range(rounds):
        seen = map_readable(lambda speech, models=models: align(models, speech), corpus, Progress(), "")
        models = GaussianHmms.estimate(SIZES, Statistics.total(filter(None, seen)), models, 5)
    return models


def align_speaker(general: GaussianHmms, own: Sequence[Speech]) -> None:
    models = general
    for _ in range(3):
        seen = Statistics.total(filter(None, (align(models, speech) for speech in own)))
        models = GaussianHmms.estimate(SIZES, seen, general, 20)


def refined(sound: Sound, spans: Sequence[Span], lag: float = 0.0) -> list[Span]:
    """Each boundary moved, after `lag`, to where the spectrum nearby divides best into two steady parts."""
    step, reach, spread = 0.002, 0.035, 0.028
    bands = np.exp(POWER * front_ends.log_bands(sound, front_ends.mel_filters(20, 0, 8000), 0.012, step))
    sums = np.vstack([0 * bands[:1], bands.cumsum(axis=0, dtype=float)])
    edges = np.array([0.0, *(start + lag for _, start, _ in spans[1:]), spans[-1][2] + lag])
    moved = edges.copy()
    for n in range(1, len(spans)):
        low = round(max((edges[n - 1] + edges[n]) / 2, edges[n] - reach) / step)
        high = min(len(bands), round(min((edges[n] + edges[n + 1]) / 2, edges[n] + reach) / step))
        if len(cuts := np.arange(low + 1, high)) > 1:
            gap = (sums[cuts] - sums[low]) / (cuts - low)[:, None] - (sums[high] - sums[cuts]) / (high - cuts)[:, None]
            gain = np.log((gap**2).sum(axis=1) * (cuts - low) * (high - cuts) + 1e-9)
            moved[n] = step * cuts[np.argmax(gain - ((cuts * step - edges[n]) / spread) ** 2)]
    moved = moved.clip(0, sound.duration)
    return [(node, float(start), float(end)) for (node, _, _), start, end in zip(spans, moved, moved[1:], strict=False)]


def flat_start(corpus: Sequence[Speech]) -> None:
    """Fill in every recording's spans."""
    normalise(corpus)
    general = train(corpus)
    map_readable(lambda own: align_speaker(general, own), by_speaker(corpus), Progress(), "")
    for speech in (speech for speech in corpus if speech.spans):
        speech.spans = refined(speech.sound, speech.spans, LAG)
