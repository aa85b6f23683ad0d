"""Phillips's network for unlabelled speech: nodes are possible boundaries, and arcs carry lists of labels."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workbench.acoustics.front_ends import STEP
from workbench.acoustics.sound import Array
from workbench.alignment.phone_model import PhoneModel, PhonePosteriors, PosteriorCache, unit_chain, with_onsets
from workbench.encoders import frames
from workbench.formats.audio import AudioFile
from workbench.learning.decoder import viterbi
from workbench.learning.graph import Graph, Network
from workbench.phonetics import ipa
from workbench.progress import Progress

Ranking = list[tuple[str, float]]
# Decoding again with cheaper and dearer boundaries yields the close alternatives to the first, best, segmentation.
_PENALTIES = (1.5, 0.0, -1.5, 3.0, 5.0)
_SAME_NODE = 1  # frames


class Arc(NamedTuple):
    start: float
    end: float
    labels: Ranking
    is_vowel: bool
    is_best: bool  # on the best path


def ranking(labels: Sequence[str], probabilities: Array) -> Ranking:
    return [(labels[index], float(probabilities[index])) for index in np.argsort(-probabilities, kind="stable")]


def segment_network(model: PhoneModel, audio: AudioFile, progress: Progress) -> list[Arc]:
    """Arcs in order of time, each with the decoder's own ranking of phones, in IPA."""
    loop = Network.loop(len(model.phones))
    graphs = [
        loop.weighted(model.bigram, penalty).expanded(lambda phone: unit_chain(phone, len(model.phones)))
        for penalty in _PENALTIES
    ]
    arcs: list[Arc] = []
    held: list[PhonePosteriors] = []
    offset, numbers, cache = 0, frames.piece_numbers(audio), PosteriorCache(model, audio)
    for number in numbers:
        progress.report(number / len(numbers), "Finding vowels")
        posteriors = PhonePosteriors.joined([*held, cache.between(number * frames.PIECE, (number + 1) * frames.PIECE)])
        phones = posteriors.phones
        scores = with_onsets(np.log(phones + 1e-6) - 0.5 * model.log_priors, posteriors.onsets)
        found = _spans(graphs, scores) if len(phones) > 1 else {}
        # A piece may end within a phone, so its last stretch is decoded again with the next piece.
        starts = [first for (first, _), (_, best) in found.items() if best and first > len(phones) - frames.PIECE]
        cut = len(phones) if number == numbers[-1] or not starts else starts[max(0, len(starts) - 3)]
        for (first, last), (phone, best) in sorted(found.items()):
            if last <= cut:
                labels = ranking(model.phones, phones[first:last].mean(axis=0))
                start, end = (offset + first) * STEP, min((offset + last) * STEP, audio.duration)
                arcs.append(Arc(start, end, labels, ipa.is_vowel(model.phones[phone]), best))
        held, offset = [posteriors.between(cut, None)], offset + cut
    return arcs


def _spans(graphs: list[Graph], scores: Array) -> dict[tuple[int, int], tuple[int, bool]]:
    """Every path's spans of frames, with the phone there and whether the best path has it."""
    spans: dict[tuple[int, int], tuple[int, bool]] = {}
    nodes: Counter[int] = Counter()
    for graph in graphs:
        runs = graph.runs(viterbi(graph, scores).states)
        near = {frame + shift: frame for shift in (_SAME_NODE, -_SAME_NODE, 0) for frame in nodes}
        for run in runs:
            first, last = near.get(run.first, run.first), near.get(run.last, run.last)
            if last > first:
                spans.setdefault((first, last), (run.node, graph is graphs[0]))
                nodes.update((first, last))
    return spans
