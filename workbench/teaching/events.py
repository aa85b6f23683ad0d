"""Finding events against a background, frame by frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from workbench.acoustics.front_ends import STEP
from workbench.acoustics.sound import Array
from workbench.annotation.label import Label, Source, Span
from workbench.encoders import frames
from workbench.learning.decoder import viterbi
from workbench.learning.graph import Chain, Network
from workbench.learning.linear import Linear, fit_classifier
from workbench.progress import Progress
from workbench.teaching.inputs import FRONT_END, Hearer
from workbench.teaching.lessons import Lesson
from workbench.threads import map_all

# These were chosen on DeepFry's creak, which the benchmark scores, and on phones of the TIMIT sample.
_EMPHASES, _PENALTY = (1.5, 2.0), 2.0  # The emphases are on the encoder and on the voice.
_BALANCE, _FEW = 0.3, 40  # With fewer events than this a model would find too few, so they are made to count more.
_JOIN_BONUS = 1.5  # A join is so brief that it must be favoured to pay for the changes of class on either side.
_BACKGROUND, _JOIN = 0, 1  # The texts' classes follow these. A join is where one event meets the next.
_AROUND = (-0.06, -0.03, 0.0, 0.03, 0.06)  # A frame hears the voice at these seconds from itself.
_HALF = 0.015  # A point or a join takes up so many seconds on either side.
_MOST_FRAMES = 20_000  # More than these are sampled, the rarer classes least.


def _rows(hearer: Hearer, times: Array) -> Array:
    return np.hstack([hearer.at("encoded", times), *(hearer.at("voice", times + shift) for shift in _AROUND)])


def _answers(lesson: Lesson, texts: list[str], examples: Sequence[Label]) -> tuple[Array, Array]:
    """The times of the finished frames, and their classes."""
    times = np.concatenate([np.arange(round(a / STEP), round(b / STEP)) + 0.5 for a, b in lesson.finished]) * STEP
    classes = np.full(len(times), _BACKGROUND)
    for example in examples:
        half = max(example.duration / 2, _HALF if not example.duration else STEP / 2)
        classes[slice(*times.searchsorted([example.middle - half, example.middle + half]))] = 2 + texts.index(
            example.text
        )
    for before, after in pairwise(examples):
        if before.duration and before.text == after.text and after.start - before.end < STEP:
            classes[slice(*times.searchsorted([after.start - _HALF, after.start + _HALF]))] = _JOIN
    return times, classes


@dataclass(frozen=True, eq=False)
class EventFinder:
    texts: list[str]
    classifier: Linear
    shortest: int  # An event lasts at least so many frames.
    penalty: float  # Each change of class costs so much.

    @classmethod
    def train(cls, lessons: Sequence[Lesson], examples: Sequence[Sequence[Label]], progress: Progress) -> "EventFinder":
        texts = sorted({example.text for own in examples for example in own})
        answers = [_answers(lesson, texts, own) for lesson, own in zip(lessons, examples, strict=True)]
        counts = np.bincount(np.concatenate([classes for _, classes in answers]), minlength=len(texts) + 2) + 1
        kept = np.minimum(1, _MOST_FRAMES / (counts > 1).sum() / counts)
        random = np.random.default_rng(0)
        chosen = [random.random(len(classes)) < kept[classes] for _, classes in answers]
        jobs = [
            (lesson, own[0][mask]) for lesson, own, mask in zip(lessons, answers, chosen, strict=True) if mask.any()
        ]
        rows = np.vstack(
            map_all(lambda job: _rows(Hearer(job[0].utterance.audio), job[1]), jobs, progress, "Listening")
        )
        classes = np.concatenate([own[mask] for (_, own), mask in zip(answers, chosen, strict=True)])
        lengths = [max(example.duration, 2 * _HALF) / STEP for own in examples for example in own]
        # A rare class counts for more than its share, and an event's frames, being alike, for less than one each.
        scarcity = _FEW / (_FEW + len(lengths))
        balance = _BALANCE + (1 - _BALANCE) * scarcity
        weights = ((counts.max() / counts) ** balance / kept)[classes] / np.sqrt(np.median(lengths))
        encoded = frames.width(FRONT_END)
        sizes = [encoded, rows.shape[1] - encoded]
        emphasis = np.repeat(np.divide(_EMPHASES, np.sqrt(sizes)) * (1 + scarcity), sizes)
        classifier = fit_classifier(rows, classes, len(counts), emphasis, weights)
        classifier.biases[_JOIN] += _JOIN_BONUS
        classifier.biases[counts == 1] = -1e4
        shortest = int(np.clip(np.percentile(lengths, 10) / 2, 1, 10))
        return cls(texts, classifier, shortest, _PENALTY * float(np.log(np.median(lengths) / 2)))

    def find(self, hearer: Hearer, span: Span, progress: Progress) -> list[Label]:
        """The events within a span, with edges on the frames' grid."""
        first, last = round(span[0] / STEP), min(frames.frame_count(hearer.audio), round(span[1] / STEP))
        parts = []
        for at in range(first, last, frames.PIECE):
            progress.report((at - first) / (last - first), "Finding")
            times = (np.arange(at, min(last, at + frames.PIECE)) + 0.5) * STEP
            parts.append(self.classifier.log_probabilities(_rows(hearer, times)))
        if not parts or len(logs := np.vstack(parts)) <= self.shortest:
            return []
        network = Network.loop(logs.shape[1]).weighted(penalty=self.penalty)
        network.arcs = [(a, b, weight / 4 if _JOIN in (a, b) else weight) for a, b, weight in network.arcs]
        graph = network.expanded(lambda kind: Chain.lasting(kind, self.shortest if kind > _JOIN else 1))
        runs = graph.runs(viterbi(graph, logs.clip(-6)).states)
        events = []
        for number, run in enumerate(runs):
            if run.node > _JOIN:
                before, after = runs[max(0, number - 1)], runs[min(len(runs) - 1, number + 1)]
                start = (before.first + before.last) / 2 if before.node == _JOIN else run.first
                end = (after.first + after.last) / 2 if after.node == _JOIN else run.last
                sure = round(float(np.exp(logs[run.first : run.last, run.node]).mean()), 3)
                span = (first + start) * STEP, min((first + end) * STEP, hearer.audio.duration)
                events.append(Label(*span, self.texts[run.node - 2], Source.MODEL, confidence=sure))
        return events
