"""Recognising from its examples what kind of task a tier is, or saying what must be labelled first."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import combinations

from workbench.annotation.finished import is_teachable
from workbench.annotation.model import Role
from workbench.errors import WorkbenchError
from workbench.teaching.contexts import PHONES, WORDS, Case, Selection, cases_in
from workbench.teaching.lessons import Lesson, same_name

FEWEST = 4  # A tier can be taught from so many examples,
FEWEST_OF_A_TEXT = 2  # and a text from so many.
_MOST_TEXTS = 60
_NEARLY_ALL, _USUALLY = 0.8, 0.6
_LEAST_BACKGROUND = 0.3  # Seconds.


class Kind(StrEnum):
    EVENTS = "events"
    EDGES = "edges"
    NAMES = "names"


class NeedsExamples(WorkbenchError):
    """The message says what to label next."""


@dataclass(frozen=True)
class Task:
    tier: str
    kind: Kind
    is_points: bool
    source: str = ""  # The contexts come from this tier.
    broad_kinds: tuple[str, ...] = ()  # They are of these kinds.
    one_text: str = ""  # Every label gets this text, where the examples' texts hardly ever recur.

    @property
    def description(self) -> str:
        things = "points" if self.is_points else "intervals"
        among = " and ".join(f"{kind}s" for kind in self.broad_kinds) if self.source == PHONES else f"“{self.source}”"
        return {
            Kind.EVENTS: f"finding {things} anywhere in the sound",
            Kind.EDGES: f"placing {things} within {among}",
            Kind.NAMES: f"naming the intervals of {among}",
        }[self.kind]

    def cases(self, lessons: Sequence[Lesson]) -> list[Case]:
        return cases_in(lessons, self.source, set(self.broad_kinds))


def task_of(name: str, lessons: Sequence[Lesson]) -> Task:
    """Work out the task, or raise `NeedsExamples`."""
    if not all(is_teachable(lesson.tier) for lesson in lessons):
        raise NeedsExamples(
            f"“{name}” holds words, phones or a transcript, which the aligner learns. Use Learn instead."
        )
    texts = Counter(example.text for lesson in lessons for example in lesson.examples)
    if len({lesson.tier.is_points for lesson in lessons}) > 1:
        odd = min((True, False), key=lambda kind: sum(lesson.tier.is_points == kind for lesson in lessons))
        where = next(lesson.utterance.recording.name for lesson in lessons if lesson.tier.is_points == odd)
        raise NeedsExamples(
            f"“{name}” holds {'points' if odd else 'intervals'} in {where}, but not elsewhere. Rename it there."
        )
    if (count := texts.total()) < FEWEST:
        raise NeedsExamples(
            f"“{name}” has {count} finished example{'s' * (count != 1)}. Label at least {FEWEST - count} more, and "
            "about 20 in all. Label every case in a stretch, since the rest of it shows what is none."
        )
    is_points = lessons[0].tier.is_points
    recurring = sum(own for own in texts.values() if own >= FEWEST_OF_A_TEXT)
    one_text = name if recurring < count / 2 or len(texts) > _MOST_TEXTS else ""
    for kind in (Kind.EDGES,) if is_points else (Kind.NAMES, Kind.EDGES):
        for source in _sources(name, lessons):
            if broad := _fitting_kinds(kind, lessons, source, texts):
                if kind is Kind.NAMES and one_text:
                    raise NeedsExamples(
                        f"“{name}” names the intervals of “{source}”, but most of its texts occur only once. Label "
                        f"at least {FEWEST_OF_A_TEXT} intervals with each text that is to be learnt."
                    )
                return Task(name, kind, is_points, source, broad, one_text)
    spent = sum(example.duration for lesson in lessons for example in lesson.examples)
    if len(texts) == 1 and count < 2 * FEWEST and sum(each.seconds for each in lessons) - spent < _LEAST_BACKGROUND:
        raise NeedsExamples(
            f"The finished stretches hold nothing but “{name}”. Mark a stretch without any as finished."
        )
    return Task(name, Kind.EVENTS, is_points, one_text=one_text)


def _sources(name: str, lessons: Sequence[Lesson]) -> list[str]:
    """The tiers whose intervals the taught one may belong to."""
    tiers = lessons[0].utterance.other_tiers.values()
    others = (tier.bare_name for tier in tiers if tier.role in (Role.OTHER, Role.UTTERANCES))
    return [PHONES, WORDS, *(other for other in others if not same_name(other, name))]


def _fitting_kinds(kind: Kind, lessons: Sequence[Lesson], source: str, texts: Counter[str]) -> tuple[str, ...]:
    """The broadest kinds of context to which nearly all examples belong in this way, one to each; or else none."""
    is_speech, cases, enough = source in (PHONES, WORDS), cases_in(lessons, source), _NEARLY_ALL * texts.total()
    if kind is Kind.NAMES:
        # One text on another tier's intervals is rather an event, from which that tier was made.
        named = [case for case in cases if case.is_named and (is_speech or len(texts) > 1)]
        return tuple(sorted({case.context.kinds[-1] for case in named})) if len(named) >= enough else ()
    owners = sorted({case.context.kinds[-1] for case in cases if case.examples}) if source == PHONES else []
    fitting = {}
    for broad in (*combinations(owners, 1), *combinations(owners, 2)):
        own = cases_in(lessons, source, set(broad))
        selection = Selection.of(source, own)
        taken = [case for case in own if selection.takes(case.context)]
        inside = sum(len(case.examples) == 1 and _lies_within(case) for case in taken)
        if inside >= enough and inside >= _USUALLY * len(taken):
            # The best kinds hold the most examples in the fewest contexts.
            fitting[broad] = inside - 0.2 * sum(case.context.kinds[-1] in broad for case in own)
    return max(fitting, key=fitting.__getitem__, default=())


def _lies_within(case: Case) -> bool:
    """Whether an example keeps to its context, but for an aligner's error."""
    return case.examples[0].start > case.context.start - 0.05 and case.examples[0].end < case.context.end + 0.05
