"""Huckvale's automatic annotation: each word is aligned by DP against its labels' reference spectra, end to end."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from workbench.acoustics.front_ends import STEP
from workbench.acoustics.sound import Array
from workbench.annotation.label import Label, Source
from workbench.annotation.overlaps import merged
from workbench.datasets.trust import own_labels
from workbench.datasets.utterances import Utterance
from workbench.encoders.frames import all_frames
from workbench.learning.decoder import NoPath, viterbi
from workbench.learning.graph import Chain, Network
from workbench.progress import Progress
from workbench.threads import map_readable
from workbench.tiers.subphonemes import TIER, TRANSITION_FRAMES, Subphoneme, divided

_ROUNDS = 3
Annotated = list[tuple[Label, Subphoneme]]


def seed_units(utterance: Utterance, aligned: Sequence[Label]) -> list[Label]:
    """An aligner's units as a monosyllable has them: each vowel whole, and glottal onsets as silence."""
    vowels = utterance.vowels

    def text(unit: Label) -> str:
        return "" if unit.text == "ʔ" else next((v.ipa for v in vowels if v.start <= unit.middle < v.end), unit.text)

    return merged(unit._replace(text=text(unit)) for unit in aligned)


def annotate(seeds: Mapping[Utterance, Sequence[Label]], progress: Progress) -> dict[Utterance, Annotated]:
    """Reference spectra start as the means of the seeds' labels and are re-estimated, for each speaker apart.

    Where a person has labelled intervals on a `subphonemic` tier, those give that label's spectrum instead.
    """
    spectra = dict(map_readable(lambda u: (u, all_frames("cepstral", u.audio)), seeds, progress, "Annotating"))
    labelled = {utterance: divided(seeds[utterance]) for utterance in spectra}
    for speaker in {utterance.speaker for utterance in spectra}:
        own = [utterance for utterance in spectra if utterance.speaker == speaker]
        scale = (
            np.vstack([spectra[u] for u in own]).std(axis=0) * np.array([1] * 12 + [0.5], np.float32) + 1e-6
        )  # energy counts double
        frames = {utterance: spectra[utterance] / scale for utterance in own}
        given = _means({u: own_labels(u, TIER) for u in own}, frames)
        for _ in range(_ROUNDS):
            progress.check()
            references = _means({u: [label for label, _ in labelled[u]] for u in own}, frames) | given
            labelled |= {u: _aligned(labelled[u], references, frames[u], u.audio.duration) for u in own}
    return labelled


def _means(labels: Mapping[Utterance, Sequence[Label]], frames: Mapping[Utterance, Array]) -> dict[str, Array]:
    found = defaultdict(list)
    for utterance, own in labels.items():
        for label in own:
            first = min(round(label.start / STEP), len(frames[utterance]) - 1)
            found[label.text].append(frames[utterance][first : max(first + 1, round(label.end / STEP))])
    return {name: np.vstack(parts).mean(axis=0) for name, parts in found.items()}


def _aligned(old: Annotated, references: Mapping[str, Array], frames: Array, duration: float) -> Annotated:
    parts = [part for _, part in old]
    distances = np.linalg.norm(frames[:, None] - np.array([references[part.name] for part in parts]), axis=2)

    def chain(n: int) -> Chain:
        if parts[n].is_transition:
            return Chain([n] * TRANSITION_FRAMES, [-np.inf] * TRANSITION_FRAMES, [0.0] * TRANSITION_FRAMES)
        return Chain.lasting(n, 1 if "burst" in parts[n].name or not parts[n].unit else 2)

    graph = Network.sequence(range(len(parts))).expanded(chain)
    try:
        runs = graph.runs(viterbi(graph, -distances).states)
    except NoPath:
        return old
    spans = ((round(first * STEP, 6), min(round(last * STEP, 6), duration), parts[node]) for node, first, last in runs)
    return [(Label(start, end, part.name, Source.MODEL), part) for start, end, part in spans]


def units_of(annotated: Annotated) -> list[Label]:
    return merged(label._replace(text=part.unit) for label, part in annotated)
