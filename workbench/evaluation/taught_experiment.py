"""Cross-validating a tier of the user's own, with a learning curve and advice on what to label next."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from workbench.annotation.label import Label
from workbench.annotation.model import Tier, start_of
from workbench.corpus.corpus import Corpus
from workbench.corpus.review import Doubt
from workbench.datasets.utterances import Utterance
from workbench.errors import WorkbenchError
from workbench.evaluation.scores import Confusion
from workbench.evaluation.table import Table, figure
from workbench.evaluation.taught_scores import NONE, Pair, TaughtScore
from workbench.progress import Progress
from workbench.teaching.lessons import Lesson
from workbench.teaching.model import TaughtModel
from workbench.teaching.tasks import FEWEST_OF_A_TEXT, Kind, NeedsExamples, Task
from workbench.threads import map_all

_SHARES = (0.25, 0.5, 1.0)  # The learning curve trains on these shares of the examples.
_WORTH_MORE, _POOR = 2.0, 50.0  # These are points gained from the second half of the examples, and a poor score.
_SURE = 0.8  # A held-out model that is so sure of another answer casts doubt on a label.
_MOST_NAMED, _ENOUGH = 3, 16


class Step(NamedTuple):
    """One point of the learning curve."""

    examples: int
    value: float
    interval: tuple[float, float]


@dataclass(eq=False)
class TaughtEvaluation:
    corpus: Corpus
    model: TaughtModel  # This was trained on all the examples. Those that were scored were trained on a part each.
    score: TaughtScore
    curve: list[Step]
    recognised: dict[Utterance, Tier]  # Each has what was found in its finished stretches while they were held out.
    notes: list[str] = field(default_factory=list)
    problems: Sequence[WorkbenchError] = ()

    def tables(self) -> list[Table]:
        score, task, errors = self.score, self.model.task, self.score.errors_ms
        rows = [[f"{score.measure} (%)", figure(score.value), _span(score.interval)]]
        rows += [["precision (%)", figure(score.precision), ""], ["recall (%)", figure(score.recall), ""]]
        if task.kind is Kind.NAMES:
            rows.append(["commonest text (%)", figure(score.chance), ""])
        elif len(errors):
            rows.append(["median edge error (ms)", figure(float(np.median(errors))), ""])
            rows += [[f"edges within {ms} ms (%)", figure(100 * np.mean(errors <= ms + 1e-6)), ""] for ms in (5, 20)]
        steps = [[str(step.examples), figure(step.value), _span(step.interval)] for step in self.curve]
        return [
            Table(f"“{task.tier}”: {task.description}", ["measure", "held out", "95% interval"], rows),
            Table(
                "Learning curve", ["examples", f"{score.measure} (%)", "95% interval"], steps, " ".join(self.advice())
            ),
        ]

    def confusions(self) -> dict[str, Confusion]:
        return {f"{self.model.task.tier}: taught": self.score.confusion}

    def _contradicted(self) -> list[Pair]:
        """Where a model that had not seen them was sure of something other than the labels, the surest first."""
        wrong = (pair for pair in self.score.pairs if pair.found and pair.texts[0] != pair.texts[1])
        doubted = [(pair.found.confidence or 0, pair) for pair in wrong if pair.found]
        is_judged = self.model.task.kind is not Kind.EDGES
        return [pair for sure, pair in sorted(doubted, key=lambda each: -each[0]) if sure >= _SURE and is_judged]

    def suspects(self) -> list[Doubt]:
        """A person's labels that sound like another."""
        return [
            Doubt(
                1 - (found.confidence or 0),
                lesson.utterance.recording,
                lesson.tier.name,
                wanted,
                f"sounds like {found.text}",
            )
            for lesson, wanted, found in self._contradicted()
            if wanted and found and not wanted.accepted
        ]

    def advice(self) -> list[str]:
        """What to label next."""
        texts = Counter(pair.texts[0] for pair in self.score.pairs if pair.wanted)
        advice = []
        if len(self.curve) < 2 or self.model.examples < _ENOUGH:
            advice.append("These are too few examples to judge by: label about 20.")
        elif self.model.task.kind is Kind.NAMES and self.score.interval[0] <= self.score.chance:
            advice.append("It may do no better than always giving the commonest text. Label more of the others.")
        elif self.curve[-1].value - self.curve[-2].value > _WORTH_MORE:
            advice.append("The score is still rising, so more examples should help.")
        else:
            advice.append("The score has levelled off, so more examples like these will add little.")
        if rare := [f"“{text}”" for text, count in sorted(texts.items()) if count <= FEWEST_OF_A_TEXT]:
            advice.append(
                f"Label more of {', '.join(rare[:8])}, which {'is' if len(rare) == 1 else 'are'} too rare to learn."
            )
        mixed = Counter(
            tuple(sorted(p.texts)) for p in self.score.pairs if NONE not in p.texts and len(set(p.texts)) > 1
        )
        for (one, other), count in mixed.most_common(1):
            if one.casefold() == other.casefold():
                advice.append(f"“{one}” and “{other}” differ only in case. If they are one label, replace one of them.")
            elif count > 0.35 * (texts[one] + texts[other]):
                advice.append(
                    f"“{one}” and “{other}” sound alike as they are labelled. Check them, and add clear cases of each."
                )
        if self.score.value < _POOR and self.model.task.kind is Kind.EVENTS:
            advice.append(
                "Check that every case in the finished stretches is labelled, since the rest is taken for none."
            )
        if worst := self._contradicted()[:_MOST_NAMED]:
            places = (
                f"{p.lesson.utterance.recording.name} at {p.label.start:.2f} s (heard as {p.texts[1]})" for p in worst
            )
            advice.append(f"Listen again to {'; '.join(places)}.")
        return advice


def _span(interval: tuple[float, float]) -> str:
    return f"{interval[0]:.0f}–{interval[1]:.0f}" if np.isfinite(interval[0]) else "–"


def _cut(lesson: Lesson, count: int) -> list[Lesson]:
    """The lesson in at most so many stretches with as many examples each, divided between two examples."""
    examples = lesson.examples
    places = sorted({round(len(examples) * n / count) for n in range(1, count)} - {0, len(examples)})
    cuts = [(examples[place - 1].end + examples[place].start) / 2 for place in places]
    return [lesson.within([span]) for span in pairwise([0.0, *cuts, np.inf])]


def divided(lessons: Sequence[Lesson], count: int) -> tuple[list[list[Lesson]], str]:
    """Parts to hold out in turn, and a note. Speakers are kept together if possible, and failing that recordings."""
    for unit in ("speaker", "recording"):
        groups = defaultdict(list)
        for lesson in lessons:
            groups[getattr(lesson.utterance, unit)].append(lesson)
        sizes = {name: sum(len(lesson.examples) for lesson in own) for name, own in groups.items()}
        if max(sizes.values()) <= 0.75 * sum(sizes.values()):
            parts: list[list[Lesson]] = [[] for _ in range(min(count, sum(map(bool, sizes.values()))))]
            for name in sorted(groups, key=lambda name: -sizes[name]):
                min(parts, key=lambda part: (sum(len(each.examples) for each in part), len(part))).extend(groups[name])
            doubt = next((each.utterance.speaker_doubt for each in lessons if each.utterance.speaker_doubt), "")
            warning = f" Who is speaking is uncertain: {doubt}." if doubt and unit == "speaker" else ""
            holds = "" if unit == "speaker" else " The scores may not hold for new speakers."
            return parts, f"{len(parts)}-fold cross-validation, with no {unit} on both sides.{holds}{warning}"
    stretches = [piece for lesson in lessons for piece in _cut(lesson, count)]
    parts = [own for n in range(count) if (own := stretches[n::count])]
    return parts, f"{len(parts)}-fold cross-validation over stretches. The scores may not hold for other recordings."


def _share_of(lessons: Sequence[Lesson], share: float) -> list[Lesson]:
    """Stretches that hold about this share of the examples, drawn from all over."""
    if share == 1:
        return list(lessons)
    pieces = [piece for lesson in lessons for piece in _cut(lesson, 4)]
    order = np.random.default_rng(0).permutation(len(pieces))
    sizes = np.array([len(pieces[n].examples) for n in order])
    return [pieces[n] for n in sorted(order[sizes.cumsum() - sizes < share * sizes.sum()])]


def run_taught(
    corpus: Corpus,
    task: Task,
    folds: Sequence[tuple[Sequence[Lesson], Sequence[Lesson]]],
    model: TaughtModel,
    progress: Progress,
) -> TaughtEvaluation:
    """Train on the first part of each fold, and on shares of it, and score on the second."""

    def run(job: tuple[float, Sequence[Lesson], Sequence[Lesson]]) -> tuple[int, list[list[Label]]]:
        share, train, test = job
        try:
            trained = TaughtModel.train(task, _share_of(train, share), progress.silent())
        except NeedsExamples:
            return 0, [[] for _ in test]
        spans = ((max(0.0, each.finished[0][0] - 0.5), each.finished[-1][1] + 0.5) for each in test)
        return trained.examples, [
            trained.labels(each.utterance, progress.silent(), span) for each, span in zip(test, spans, strict=True)
        ]

    folds = [([a for a in train if a.finished], [a for a in test if a.finished]) for train, test in folds]
    results = iter(map_all(run, [(share, *fold) for share in _SHARES for fold in folds], progress, "Cross-validating"))
    curve, found = [], defaultdict[Utterance, list[Label]](list)
    for share in _SHARES:
        score, counts = TaughtScore(task), []
        for _, test in folds:
            count, each = next(results)
            counts.append(count)
            for lesson, labels in zip(test, each, strict=True):
                score.add(lesson, labels)
                is_inside = lesson.covers(np.array([label.middle for label in labels]))
                found[lesson.utterance] += [
                    a for a, inside in zip(labels, is_inside, strict=True) if inside and share == 1
                ]
        if share == 1 or min(counts) >= FEWEST_OF_A_TEXT:
            curve.append(Step(round(float(np.mean(counts))), score.value, score.interval))
    recognised = {each: model.tier(_disjoint(labels), each.audio.duration) for each, labels in found.items()}
    return TaughtEvaluation(corpus, model, score, curve, recognised, progress.notes, progress.problems)


def _disjoint(labels: list[Label]) -> list[Label]:
    """In order, without any that overlaps the one before, as those of two folds may."""
    kept: list[Label] = []
    for label in sorted(labels, key=start_of):
        if not kept or (label.start >= kept[-1].end and label.start > kept[-1].start):
            kept.append(label)
    return kept
