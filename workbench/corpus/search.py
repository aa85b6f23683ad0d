"""Finding and replacing labels across a corpus."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from unicodedata import normalize

import regex

from workbench.annotation.edits import set_texts
from workbench.annotation.label import Label
from workbench.annotation.model import Annotation, Role, Tier
from workbench.corpus.corpus import Corpus, map_recordings
from workbench.corpus.recordings import Recording
from workbench.errors import UsageError
from workbench.phonetics.trigraphs import without_trigraphs
from workbench.progress import Progress

_LONGEST_MATCH = 1.0  # A pattern may take so many seconds over one label.


class Hit(NamedTuple):
    recording: Recording
    tier: str
    tier_index: int
    label: Label
    context: str
    speaker: str  # This is the tier's speaker, if it has one.


@dataclass(frozen=True)
class Query:
    """Labels that match `pattern`, and whose middle lies in a label on `context_tier` that matches `context`.

    A blank tier name stands for every tier, and "phones" for "A - phones" too. With `whole`, a pattern must match
    all of a label.
    """

    pattern: str
    tier: str = ""
    context: str = ""
    context_tier: str = ""
    whole: bool = True

    @cached_property
    def expressions(self) -> tuple[regex.Pattern[str], regex.Pattern[str]]:
        def compiled(pattern: str) -> regex.Pattern[str]:
            try:
                return regex.compile(normalize("NFC", pattern), regex.DOTALL)
            except regex.error as error:
                raise UsageError(f"“{pattern}” is not a regular expression: {error}.") from error

        return compiled(self.pattern or ".+"), compiled(self.context or ".*")

    def _match(self, which: int, text: str) -> regex.Match[str] | None:
        """A label matches as it is written, or as Praat shows it."""
        match = self._match_as_written(which, text)
        return match if match or "\\" not in text else self._match_as_written(which, without_trigraphs(text))

    def _match_as_written(self, which: int, text: str) -> regex.Match[str] | None:
        expression, text = self.expressions[which], normalize("NFC", text)
        with _within_time(expression):
            if self.whole:
                return expression.fullmatch(text.strip(), concurrent=True, timeout=_LONGEST_MATCH)
            return expression.search(text, concurrent=True, timeout=_LONGEST_MATCH)

    def hits(self, recording: Recording, annotation: Annotation) -> Iterator[Hit]:
        for index, tier in enumerate(annotation.tiers):
            if not _is_named(tier, self.tier):
                continue
            others = [t for t in annotation.tiers if t is not tier and _is_named(t, self.context_tier)]
            others = [t for t in others if t.speaker == tier.speaker] or others
            texts = {text for text in tier.labels.distinct_texts if self._match(0, text)}
            for label in tier.labels.where(tier.labels.has_text(texts.__contains__)):
                around = [text for other in others for text in _texts_at(other, label) if self._match(1, text)]
                if around or not self.context:
                    yield Hit(recording, tier.name, index, label, next(filter(None, around), ""), tier.speaker)

    def replacement(self, text: str, template: str) -> str:
        try:
            if self.whole:
                return match.expand(template) if (match := self._match(0, text)) else text
            with _within_time(self.expressions[0]):
                return self.expressions[0].sub(
                    template, normalize("NFC", text), concurrent=True, timeout=_LONGEST_MATCH
                )
        except (regex.error, IndexError) as error:
            raise UsageError(f"“{template}” cannot be a replacement: {error}. Write a backslash as \\\\.") from error


@contextmanager
def _within_time(expression: regex.Pattern[str]) -> Iterator[None]:
    try:
        yield
    except TimeoutError as error:
        advice = "A repeat inside a repeat, as in (a+)+, is the usual cause."
        raise UsageError(f"“{expression.pattern}” takes too long to try on one label. {advice}") from error


def _is_named(tier: Tier, name: str) -> bool:
    """A second version of a tier is searched only by name, so that no token is counted twice."""
    if not name:
        return tier.role is not Role.ALTERNATIVE
    return name.casefold() in (tier.name.casefold(), tier.bare_name.casefold())


def _texts_at(tier: Tier, label: Label) -> list[str]:
    return (
        [point.text for point in tier.between(label.start, label.end)]
        if tier.is_points
        else [tier.text_at(label.middle)]
    )


def find(corpus: Corpus, query: Query, progress: Progress) -> list[Hit]:
    _ = query.expressions

    def one(recording: Recording) -> list[Hit]:
        return list(query.hits(recording, corpus.labels.read_fitted(recording, progress)))

    return [hit for hits in map_recordings(one, corpus.catalogue, progress, "Searching") for hit in hits]


def replaced(annotation: Annotation, changes: Iterable[tuple[Hit, str]]) -> Annotation:
    """The annotation with each hit's label given its new text, unless that label has been edited since it was found.

    The text is then a person's, which no model replaces. The boundaries keep their sources.
    """
    texts: dict[int, dict[int, str]] = defaultdict(dict)
    for hit, text in changes:
        if hit.tier_index < len(annotation.tiers) and (tier := annotation.tiers[hit.tier_index]).labels:
            label = tier.labels[index := tier.index_at(hit.label.start)]
            if (label.span, label.text) == (hit.label.span, hit.label.text):
                texts[hit.tier_index][index] = text
    for number, own in texts.items():
        annotation = annotation.with_tier(number, set_texts(annotation.tiers[number], own))
    return annotation
