"""The three parts of an open corpus, which commands take together."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from workbench.annotation.model import Annotation, Role
from workbench.corpus.catalogue import Catalogue
from workbench.corpus.conventions import Conventions
from workbench.corpus.label_store import LabelStore
from workbench.corpus.recordings import Recording
from workbench.corpus.roles import transcribed_language
from workbench.corpus.settings import Settings, find_settings
from workbench.errors import FileError
from workbench.phonetics.languages import PHONETIC
from workbench.progress import Progress
from workbench.threads import map_readable

Result = TypeVar("Result")
_SAMPLE = 40  # Conventions are guessed from so many recordings,
_SAMPLE_LABELS = 30_000  # or from fewer that hold so many labels.


class Corpus:
    """A recording or a folder of them: its `catalogue` of files, its `conventions` and its `labels`."""

    def __init__(self, path: str | Path, settings: Settings | None = None) -> None:
        self.catalogue = Catalogue(Path(path), settings)
        self.labels = LabelStore(self.catalogue.settings)
        self._in_languages: dict[str, Corpus] = {}

    @cached_property
    def conventions(self) -> Conventions:
        """They are guessed on first use, and stay as they are from then on."""
        recordings = self.catalogue.recordings
        pool = [each for each in recordings if each.may_have_labels] or recordings
        phones, names, count = set[str](), dict[str, None](), 0
        for recording in pool[:: max(1, len(pool) // _SAMPLE)]:
            with suppress(FileError):
                for tier in self.labels.read(recording).tiers:
                    names[tier.bare_name], count = None, count + len(tier.labels)
                    if tier.role is Role.PHONES:
                        phones.update(text.strip() for text in tier.labels.distinct_texts if text.strip())
            if count > _SAMPLE_LABELS and phones:
                break
        linked = next((each.audio for each in recordings if each.output_folder), None)
        source = Conventions(*find_settings(linked.resolve().parent)) if linked else None
        return Conventions(self.catalogue.home, self.catalogue.settings, frozenset(phones), tuple(names), source)

    def in_language(self, language: str) -> "Corpus":
        """The same corpus, with its words pronounced as in another language. A blank one changes nothing."""
        if not language or language == self.conventions.lexicon.language:
            return self
        if language not in self._in_languages:
            other, settings = copy(self), self.catalogue.settings.model_copy(update={"language": language})
            other.conventions = replace(self.conventions, settings=settings)
            self._in_languages[language] = other
        return self._in_languages[language]

    def for_language_of(self, annotation: Annotation) -> "Corpus":
        """The corpus in the language that a model transcribed these tiers in, unless the settings give another."""
        language = transcribed_language(annotation)
        return self if self.catalogue.settings.has_language and language != PHONETIC else self.in_language(language)

    def with_changes(
        self, settings: Settings | None = None, unsaved: Mapping[Path, Annotation] | None = None
    ) -> "Corpus":
        """The same recordings, whose conventions will be guessed afresh. See `LabelStore` for `unsaved`."""
        changed = copy(self)
        vars(changed).pop("conventions", None)
        changed._in_languages = {}
        changed.catalogue = self.catalogue.with_settings(settings or self.catalogue.settings)
        changed.labels = LabelStore(changed.catalogue.settings, unsaved or {})
        return changed


def map_recordings(
    function: Callable[[Recording], Result], catalogue: Catalogue, progress: Progress, message: str
) -> list[Result]:
    """Do light work on every recording that can be read. Heavy work is a `Batch`."""
    recordings = catalogue.recordings
    catalogue.report_scan(progress)
    return map_readable(function, recordings, progress, message)
