"""A model of one tier of the user's own."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import TypeVar

import numpy as np

from workbench.acoustics.steps import MS
from workbench.annotation.finished import TAUGHT_BY
from workbench.annotation.label import Label, Source, Span
from workbench.annotation.model import Tier
from workbench.annotation.results import model_tier
from workbench.annotation.signature import signed
from workbench.datasets.utterances import Utterance
from workbench.encoders.frames import sampled
from workbench.errors import FileError
from workbench.formats.model_file import State
from workbench.learning.linear import Linear
from workbench.progress import Progress
from workbench.teaching.contexts import PHONES, Case, Selection, contexts_in
from workbench.teaching.edges import EdgePlacer, Sighting
from workbench.teaching.events import EventFinder
from workbench.teaching.inputs import FRONT_END, Hearer
from workbench.teaching.lessons import UNNAMED, Lesson
from workbench.teaching.naming import Namer, describe
from workbench.teaching.tasks import Kind, NeedsExamples, Task

Item = TypeVar("Item")
_MOST_EDGES, _MOST_NAMED = 300, 2000  # More examples than these are sampled.
_ROUGH = 0.012  # An event's edges are found to within about so many seconds before they are placed.


@dataclass(frozen=True, eq=False)
class TaughtModel:
    """It has those parts that its task needs: events are found, or contexts selected; then placed; then named."""

    task: Task
    examples: int
    finder: EventFinder | None = None
    selection: Selection | None = None
    placer: EdgePlacer | None = None
    namer: Namer | None = None
    training_audio: list[str] | None = None  # This holds the identity of each recording, if that is on record.
    front_end: str = FRONT_END

    @property
    def name(self) -> str:
        """What the tiers that it makes record it as."""
        return TAUGHT_BY + self.task.tier

    @classmethod
    def train(cls, task: Task, lessons: Sequence[Lesson], progress: Progress) -> "TaughtModel":
        hearers = {lesson: Hearer(lesson.utterance.audio) for lesson in lessons}
        examples = [[each._replace(text=task.one_text or each.text) for each in own.examples] for own in lessons]
        if not (count := sum(map(len, examples))):
            raise NeedsExamples(f"“{task.tier}” has no finished examples to learn from.")
        if task.kind is Kind.EVENTS:
            finder = EventFinder.train(lessons, examples, progress.part(0, 0.8))
            shifts = np.random.default_rng(0).normal(0, _ROUGH, (count, 2))
            pairs = [(hearers[lesson], each) for lesson, own in zip(lessons, examples, strict=True) for each in own]
            sightings = [
                Sighting(hearer, tuple(each.span + (shift[0] if task.is_points else shift)), each.span)
                for (hearer, each), shift in zip(pairs, shifts, strict=True)
            ]
            placer = EdgePlacer.train(_some(sightings, _MOST_EDGES), task.is_points)
            placer = replace(placer, shares=[0.5] if task.is_points else [0.0, 1.0], offsets=[0.0, 0.0])
            return cls(task, count, finder, placer=placer)
        cases = task.cases(lessons)
        if not (labelled := [case for case in cases if case.examples]):
            raise NeedsExamples(f"No finished example of “{task.tier}” lies in an interval of “{task.source}”.")
        progress.report(0.1, "Learning")
        if task.kind is Kind.NAMES:
            return cls._naming(task, count, cases, hearers)
        sightings = [Sighting(hearers[case.lesson], case.context.span, case.examples[0].span) for case in labelled]
        placer = EdgePlacer.train(_some(sightings, _MOST_EDGES), task.is_points)
        progress.report(0.7, "Learning")
        named = _some(labelled, _MOST_NAMED)
        namer = Namer.train(
            [describe(hearers[case.lesson], case.examples[0].span) for case in named],
            [case.context.text for case in named],
            [task.one_text or case.examples[0].text for case in named],
        )
        return cls(task, count, None, Selection.of(task.source, cases), placer, namer)

    @classmethod
    def _naming(cls, task: Task, count: int, cases: list[Case], hearers: dict[Lesson, Hearer]) -> "TaughtModel":
        """Every context of a kind that was ever named is judged, and having no label is one of the answers."""
        selection = Selection(task.source, dict.fromkeys(task.broad_kinds, True))
        cases = _some([case for case in cases if selection.takes(case.context)], _MOST_NAMED)
        namer = Namer.train(
            [describe(hearers[case.lesson], case.context.span) for case in cases],
            [case.context.text for case in cases],
            [case.examples[0].text if case.examples else "" for case in cases],
        )
        return cls(task, count, None, selection, None, namer)

    def labels(self, utterance: Utterance, progress: Progress, span: Span | None = None) -> list[Label]:
        """What it finds in an utterance, or in a span of one."""
        hearer, (start, end) = Hearer(utterance.audio), span or (0.0, utterance.audio.duration)
        if self.finder:
            rough = self.finder.find(hearer, (start, end), progress.part(0, 0.7))
        else:
            rough = [each for each in self._contexts(utterance) if start <= each.middle < end]
        found: list[Label] = []
        for number, label in enumerate(rough):
            progress.report(0.7 + 0.3 * number / len(rough), "Placing")
            context = label.text
            if self.placer:
                placed = self.placer.place(Sighting(hearer, label.span))
                label = label._replace(
                    start=placed.start, end=placed.end, boundary_confidence=round(placed.confidence, 3)
                )
            if self.namer:
                text, confidence = self.namer.name(hearer, label.span, context)
                label = label._replace(text=text, confidence=confidence)
            if label.text:
                is_joined = bool(found and self.finder and rough[number - 1].end == rough[number].start)
                _append(found, label._replace(text="" if label.text == UNNAMED else label.text), is_joined)
        if self.placer:  # A named interval keeps its context's very edges.
            found = [a._replace(start=a.start and signed(a.start), end=a.end and signed(a.end)) for a in found]
        duration = utterance.audio.duration
        return [label._replace(end=min(label.end, duration)) for label in found if label.start < duration]

    def _contexts(self, utterance: Utterance) -> list[Label]:
        assert self.selection
        if (contexts := contexts_in(utterance, self.task.source)) is None:
            advice = "align it first" if self.task.source == PHONES else "label that first"
            cause = f"has no “{self.task.source}”, within which this model finds “{self.task.tier}”; {advice}"
            raise FileError(utterance.recording.audio, cause)
        return [Label(*each.span, each.text, Source.MODEL) for each in contexts if self.selection.takes(each)]

    def tier(self, labels: Sequence[Label], duration: float) -> Tier:
        if self.task.is_points:
            return Tier(self.task.tier, labels, 0.0, duration, is_points=True, model=self.name)
        return model_tier(self.task.tier, labels, duration, self.name)

    def state(self) -> State:
        return asdict(self)

    @classmethod
    def from_state(cls, state: State) -> "TaughtModel":
        task, finder, selection, placer, namer = (
            state[part] for part in ("task", "finder", "selection", "placer", "namer")
        )
        return cls(
            Task(**task | {"kind": Kind(task["kind"]), "broad_kinds": tuple(task["broad_kinds"])}),
            state["examples"],
            finder and EventFinder(**finder | {"classifier": Linear(**finder["classifier"])}),
            selection and Selection(**selection),
            placer and EdgePlacer.from_state(placer),
            namer and Namer(**namer | {"classifier": Linear(**namer["classifier"])}),
            state["training_audio"],
            state["front_end"],
        )


def _some(items: list[Item], most: int) -> list[Item]:
    return sampled(items, [1] * len(items), most)


def _append(found: list[Label], label: Label, is_joined: bool) -> None:
    """Add a label after the others. Two that overlap, or were found as neighbours, meet half way."""
    if found and label.duration and (is_joined or label.start < found[-1].end):
        meeting = round(max((label.start + found[-1].end) / 2, found[-1].start + MS), 4)
        if meeting + MS > label.end:
            return
        found[-1], label = found[-1]._replace(end=meeting), label._replace(start=meeting)
    if not found or label.start > found[-1].start:
        found.append(label)
