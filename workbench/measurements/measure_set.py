"""What a set of measures is: which phones it suits, what it finds in each, and how that is described."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from workbench.acoustics.sound import Array
from workbench.formats.tables import Cell
from workbench.measurements.signal import Signal
from workbench.measurements.vot import ReleaseFinder, Stop
from workbench.vowels.tokens import Token


class Undefined(NamedTuple):
    """Stands for a value that a token does not have."""

    reason: str


Values = dict[str, Any]  # Each is a cell, or Undefined; or under a name that starts with _, an array for later use.


class MarkedVot(NamedTuple):
    """A stop's label on the tier of VOTs."""

    start: float
    end: float
    is_negative: bool
    labelled_by: str


class Site(NamedTuple):
    """All that measures are told of a token. It may be sent to another process."""

    start: float
    end: float
    sets: tuple[str, ...]
    ipa: str = ""
    before: str = ""  # These are the neighbours' IPA, which is blank for a pause.
    after: str = ""
    corrected: list[list[float]] | None = None  # These are a person's F1 to F4, at equal steps through the token.
    stop: Stop | None = None
    vot: MarkedVot | Undefined | None = None


@dataclass(frozen=True, eq=False)
class Options:
    points: int = 0  # Without a number, each set has its own.
    finder: ReleaseFinder | None = None  # Without one that has learnt from corrections, the shipped one serves.

    def percents(self, usual: Sequence[float]) -> dict[str, float]:
        """The middles of so many equal parts of a token, by their names in columns."""
        own = 100 * (np.arange(self.points) + 0.5) / self.points if self.points else usual
        return {f"{round(percent, 2):g}": float(percent) for percent in own}


class Subject(NamedTuple):
    """One token, ready to be measured."""

    signal: Signal
    site: Site
    options: Options
    formants: Array | None = None  # F1 to F4 at each 5%, for a set that needs them.

    def times(self, percents: Sequence[float] | Array) -> Array:
        return self.site.start + (self.site.end - self.site.start) * np.asarray(percents) / 100


@dataclass(eq=False)
class Measured:
    token: Token
    sets: tuple[str, ...]
    found: Values  # These are as measured. `values` follow corrections, and other tokens of the speaker.
    values: Values = field(default_factory=dict)
    description: Mapping[str, Cell] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)
    corrected: bool = False
    excluded: bool = False

    @property
    def describes_its_speaker(self) -> bool:
        """Whether it counts towards its speaker's means: it is not excluded, nor a copy, and its speaker is known."""
        return not (self.excluded or self.token.utterance.copy_of or self.token.utterance.speaker_doubt)

    @property
    def is_edited(self) -> bool:
        """Whether a person has corrected its formants, its f0 or its VOT."""
        return self.corrected or bool(self.found.get("_is_edited"))

    @property
    def title(self) -> str:
        where = f" in “{word}”" if (word := self.description.get("word")) else ""
        doubts = f" ({', '.join(self.doubts)})" if self.doubts else ""
        return f"{self.token.category}{where}, {self.token.utterance.name}{doubts}"


@dataclass(frozen=True)
class MeasureSet:
    name: str
    suits: Callable[[str], bool]  # Whether it is for a phone, given in IPA.
    measure: Callable[[Subject], Values]
    method: str  # This is a paragraph for a paper.
    effort: float  # A token is about as much work as aligning so many seconds of audio.
    finish: Callable[[Sequence[Measured]], None] = lambda tokens: None  # This is given one speaker's tokens.
    needs_formants: bool = False


def or_undefined(values: Mapping[str, float], reason: str, decimals: int = 2) -> Values:
    """The values rounded, with a reason in place of each that is NaN."""
    missing = Undefined(reason)
    return {name: round(float(value), decimals) if value - value == 0 else missing for name, value in values.items()}


def no_scale(tokens: Sequence[Measured]) -> str:
    """Why one speaker's values cannot be normalised."""
    return "the speaker is in doubt" if tokens[0].token.utterance.speaker_doubt else "the speaker has too few tokens"
