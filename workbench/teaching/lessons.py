"""One speaker's tier in one recording, with the stretches of it that may teach."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from unicodedata import normalize

from workbench.acoustics.sound import Array
from workbench.annotation.finished import finished_stretches, is_within
from workbench.annotation.label import Label, Span
from workbench.annotation.model import Role, Tier
from workbench.datasets.utterances import Utterance

UNNAMED = "•"  # This stands for the text of a point that has none.
_NEVER_TAUGHT = (Role.GUESSES, Role.ALTERNATIVE)


def same_name(one: str, other: str) -> bool:
    return normalize("NFC", one).strip().casefold() == normalize("NFC", other).strip().casefold()


def tier_of(utterance: Utterance, name: str) -> Tier | None:
    """The speaker's own tier of this name, which may be given with or without the speaker's."""
    speaker = utterance.tier_speaker
    tiers = [t for t in utterance.annotation.tiers if same_name(t.bare_name, name) or same_name(t.name, name)]
    own = (t for t in tiers if t.role not in _NEVER_TAUGHT and (not speaker or t.speaker in ("", speaker)))
    return min(own, key=lambda tier: (tier.speaker != speaker, tier.name != name), default=None)


@dataclass(frozen=True, eq=False)
class Lesson:
    utterance: Utterance
    tier: Tier
    finished: tuple[Span, ...]

    def covers(self, times: Array) -> Array:
        """Whether each time lies in a finished stretch."""
        return is_within(times, self.finished)

    @cached_property
    def examples(self) -> list[Label]:
        labels = self.tier.labels if self.tier.is_points else self.tier.labels.where(self.tier.labels.has_text())
        own = labels.where(self.covers(labels.middles))
        return [label._replace(text=normalize("NFC", label.text.strip()) or UNNAMED) for label in own]

    @property
    def seconds(self) -> float:
        return sum(end - start for start, end in self.finished)

    def within(self, spans: Sequence[Span]) -> "Lesson":
        """The lesson with only what lies in these ordered spans."""
        shared = ((max(a, c), min(b, d)) for a, b in self.finished for c, d in spans)
        return replace(self, finished=tuple((start, end) for start, end in shared if end > start))


def parts_with_tier(utterances: Sequence[Utterance], name: str) -> Iterator[tuple[Utterance, Tier | None]]:
    """Each utterance with its tier of this name. A tier that names no speaker goes with a recording's first alone."""
    shared = set()
    for utterance in utterances:
        tier = tier_of(utterance, name)
        if tier and not tier.speaker:
            if utterance.recording in shared:
                continue
            shared.add(utterance.recording)
        yield utterance, tier


def lessons_in(utterances: Sequence[Utterance], name: str) -> list[Lesson]:
    found = ((utterance, tier) for utterance, tier in parts_with_tier(utterances, name) if tier)
    lessons = (Lesson(utterance, tier, finished_stretches(tier, utterance.annotation)) for utterance, tier in found)
    return [each.within([(0.0, each.utterance.audio.duration)]) for each in lessons if each.finished]
