"""The intervals of another tier to which a taught tier's labels belong, and which kinds of them get one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workbench.annotation.label import Label, Span
from workbench.datasets.utterances import Utterance
from workbench.phonetics import ipa
from workbench.teaching.lessons import Lesson, tier_of

PHONES, WORDS = "phones", "words"
_SAME_EDGE = 0.004  # Boundaries within so many seconds are the same one.
_NEAR = 0.03  # A label belongs to a context that it comes within so many seconds of.
_ENOUGH, _USUAL = 3, 0.3  # A kind that is met so often is labelled if it has been in at least this share of cases.


class Context(NamedTuple):
    start: float
    end: float
    text: str
    kinds: tuple[str, ...]  # These go from the narrowest to the broadest.

    @property
    def span(self) -> Span:
        return self.start, self.end


def contexts_in(utterance: Utterance, source: str) -> list[Context] | None:
    """The intervals of the phones, the words or a named tier; or None, if the utterance lacks that."""
    if source == PHONES:
        starts = utterance.words.labels.starts if utterance.words else np.zeros(0)
        found = []
        for segment in (segment for segment in utterance.segments if segment.ipa):
            place = "initial " if len(starts) and np.abs(starts - segment.start).min() < _SAME_EDGE else ""
            manner = "closure" if ipa.UNRELEASED in segment.ipa else ipa.manner(segment.ipa)
            manner = "affricate" if manner == "stop" and len(set(ipa.parts(segment.ipa))) > 1 else manner
            found.append(
                Context(segment.start, segment.end, segment.symbol, (place + segment.symbol, place + manner, manner))
            )
        return found or None
    tier = utterance.words if source == WORDS else tier_of(utterance, source)
    if not tier or tier.is_points or tier.is_blank:
        return None
    return [Context(*label.span, label.text.strip(), (f"“{label.text.strip()}”", "any")) for label in tier.labelled]


def owner(example: Label, contexts: Sequence[Context], starts: np.ndarray) -> int | None:
    """The context that holds most of an example, or failing that the nearest, if it is near."""
    after = int(starts.searchsorted(example.end + _NEAR))
    shared = {
        n: min(contexts[n].end, example.end) - max(contexts[n].start, example.start)
        for n in range(max(0, after - 8), after)
    }
    best = max(shared, key=shared.__getitem__, default=None)
    return best if best is not None and shared[best] > -_NEAR else None


class Case(NamedTuple):
    """A context in a finished stretch, with the examples that belong to it."""

    lesson: Lesson
    context: Context
    examples: list[Label]

    @property
    def is_named(self) -> bool:
        """Whether one example has the context's own edges."""
        spans = [example.span for example in self.examples]
        return len(spans) == 1 and bool(np.allclose(spans[0], self.context.span, rtol=0, atol=_SAME_EDGE))


def cases_in(lessons: Sequence[Lesson], source: str, kinds: set[str] | None = None) -> list[Case]:
    """With `kinds`, an example goes to a context of one of those broadest kinds, if one is near."""
    cases = []
    for lesson in lessons:
        contexts = contexts_in(lesson.utterance, source) or []
        own = [Case(lesson, context, []) for context in contexts]
        likely = [case for case in own if kinds is None or case.context.kinds[-1] in kinds]
        chosen, starts = [case.context for case in likely], np.array([case.context.start for case in likely])
        for example in lesson.examples:
            if (index := owner(example, chosen, starts)) is not None:
                likely[index].examples.append(example)
        is_finished = lesson.covers(np.array([sum(context.span) / 2 for context in contexts]))
        cases += [case for case, finished in zip(own, is_finished, strict=True) if finished or case.examples]
    return cases


@dataclass(frozen=True)
class Selection:
    """Which contexts get a label: a kind's own record decides, and where that is short, the next broader kind's."""

    source: str
    verdicts: dict[str, bool]

    @classmethod
    def of(cls, source: str, cases: Sequence[Case]) -> "Selection":
        met = Counter(kind for case in cases for kind in set(case.context.kinds))
        labelled = Counter(kind for case in cases if case.examples for kind in set(case.context.kinds))
        known = (kind for kind, count in met.items() if count >= _ENOUGH or labelled[kind])
        return cls(source, {kind: labelled[kind] >= _USUAL * met[kind] for kind in known})

    def takes(self, context: Context) -> bool:
        return next((self.verdicts[kind] for kind in context.kinds if kind in self.verdicts), False)
