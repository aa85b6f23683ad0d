"""One label, and who made it. Times are in seconds."""

from enum import StrEnum
from typing import NamedTuple

Span = tuple[float, float]


class Source(StrEnum):
    UNKNOWN = "unknown"  # Such a label is neither counted as a person's nor replaced by a model.
    PERSON = "person"
    MODEL = "model"
    DERIVED = "derived"  # A rule made it from another tier.


class Label(NamedTuple):
    """An interval, or a point if `start == end`.

    `source` says who gave the text. Each boundary has its own source, which is the text's if it is left out.
    """

    start: float
    end: float
    text: str
    source: Source
    accepted: bool = False  # A person has vouched for this one label.
    confidence: float | None = None
    boundary_confidence: float | None = None  # This is the confidence in its start.
    start_source: Source | None = None
    end_source: Source | None = None
    finished: bool = False  # It lies in a finished region. The tier that holds it sets this.

    @property
    def span(self) -> Span:
        return self.start, self.end

    @property
    def duration(self) -> float:
        return self.end - self.start

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2

    @property
    def sources(self) -> set[Source]:
        """Everyone who had a hand in its text and its two boundaries."""
        return {self.source, self.start_source or self.source, self.end_source or self.source}

    @property
    def checked(self) -> bool:
        return self.accepted or self.finished

    @property
    def trusted(self) -> bool:
        """Whether a person checked it or made all of it, so that it may be trained on and scored as theirs."""
        return self.checked or self.sources == {Source.PERSON}

    def made_by(self, source: Source) -> "Label":
        """The same label with one source for its text and both boundaries, and nobody's check."""
        return self._replace(source=source, start_source=source, end_source=source, accepted=False, finished=False)
