"""An utterance whose labels wait in a temporary file until they are asked for."""

from dataclasses import dataclass, fields
from typing import Any

from workbench.annotation.model import Annotation, Tier
from workbench.datasets.store import TemporaryStore
from workbench.datasets.utterances import Segment, Utterance


@dataclass(frozen=True, eq=False, init=False, kw_only=True)
class StoredUtterance(Utterance):
    """It keeps the labels that it was made with, whatever happens to their files afterwards.

    Properties stand in for four of its fields, which works since none is ever set, though mypy does not allow it.
    """

    store: TemporaryStore

    def __init__(
        self,
        annotation: Annotation,
        phones: Tier | None,
        words: Tier | None,
        segments: tuple[Segment, ...],
        **rest: Any,
    ) -> None:
        vars(self).update(rest)
        vars(self).update(tiers_number=self.store.put((annotation, phones, words)))
        vars(self).update(segments_number=self.store.put(segments))

    @classmethod
    def of(cls, utterance: Utterance, store: TemporaryStore) -> "StoredUtterance":
        return cls(store=store, **{field.name: getattr(utterance, field.name) for field in fields(Utterance)})

    @property
    def _tiers(self) -> tuple[Annotation, Tier | None, Tier | None]:
        return self.store.get(vars(self)["tiers_number"])

    @property  # type: ignore[misc]
    def annotation(self) -> Annotation:
        annotation, _, _ = self._tiers
        return annotation

    @property  # type: ignore[misc]
    def phones(self) -> Tier | None:
        _, phones, _ = self._tiers
        return phones

    @property  # type: ignore[misc]
    def words(self) -> Tier | None:
        _, _, words = self._tiers
        return words

    @property  # type: ignore[misc]
    def segments(self) -> tuple[Segment, ...]:
        return self.store.get(vars(self)["segments_number"])
