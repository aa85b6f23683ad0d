"""Finding and replacing labels across a corpus."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple
from unicodedata import normalize

from workbench.annotation.model import Annotation, Label, Tier
from workbench.corpus.corpus import Corpus
from workbench.corpus.recordings import Recording
from workbench.errors import UsageError
from workbench.progress import Progress


class Hit(NamedTuple):
    recording: Recording
    tier: str
    tier_index: int
    label: Label
    context: str
    speaker: str  # as far as the tier's name tells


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
    def expressions(self) -> tuple[re.Pattern[str], re.Pattern[str]]:
        def compiled(pattern: str) -> re.Pattern[str]:
            try:
                return re.compile(normalize("NFC", pattern), re.DOTALL)
            except re.error as error:
                raise UsageError(f"“{pattern}” is not a regular expression: {error}.") from error

        return compiled(self.pattern or ".+"), compiled(self.context or ".*")

    def _match(self, which: int, text: str) -> re.Match[str] | None:
        expression, text = self.expressions[which], normalize("NFC", text)
        return expression.fullmatch(text.strip()) if self.whole else expression.search(text)

    def hits(self, recording: Recording, annotation: Annotation) -> Iterator[Hit]:
        for index, tier in enumerate(annotation.tiers):
            if not _is_named(tier, self.tier):
                continue
            others = [t for t in annotation.tiers if t is not tier and _is_named(t, self.context_tier)]
            others = [t for t in others if t.speaker == tier.speaker] or others
            texts = {text for text in {label.text for label in tier.labels} if self._match(0, text)}
            for label in (label for label in tier.labels if label.text in texts):
                around = [text for other in others for text in _texts_at(other, label) if self._match(1, text)]
                if around or not self.context:
                    yield Hit(recording, tier.name, index, label, next(filter(None, around), ""), tier.speaker)

    def replacement(self, text: str, template: str) -> str:
        try:
            if self.whole:
                return match.expand(template) if (match := self._match(0, text)) else text
            return self.expressions[0].sub(template, normalize("NFC", text))
        except (re.error, IndexError) as error:
            raise UsageError(f"“{template}” cannot be a replacement: {error}. Write a backslash as \\\\.") from error


def _is_named(tier: Tier, name: str) -> bool:
    return not name or name.casefold() in (tier.name.casefold(), tier.role.casefold())


def _texts_at(tier: Tier, label: Label) -> list[str]:
    return (
        [point.text for point in tier.between(label.start, label.end)]
        if tier.is_points
        else [tier.text_at(label.middle)]
    )


def find(corpus: Corpus, query: Query, progress: Progress) -> list[Hit]:
    _ = query.expressions

    def one(recording: Recording) -> list[Hit]:
        return list(query.hits(recording, corpus.fitted_annotation(recording)))

    return [hit for hits in corpus.map(one, progress, "Searching") for hit in hits]


def replaced(annotation: Annotation, changes: Iterable[tuple[Hit, str]]) -> Annotation:
    """With each hit's label given its new text, unless that label has been edited since it was found.

    Labels keep their source, since nobody has listened to them.
    """
    texts = {(hit.tier_index, hit.label[:3]): text for hit, text in changes}
    for index in {index for index, _ in texts if index < len(annotation.tiers)}:
        tier = annotation.tiers[index]
        labels = (label._replace(text=texts.get((index, label[:3]), label.text)) for label in tier.labels)
        annotation = annotation.with_tier(index, replace(tier, labels=tuple(labels)))
    return annotation
