"""How a corpus's labels and transcripts are to be understood: its settings, and guesses for what they leave out."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from workbench.corpus.settings import Settings
from workbench.errors import WorkbenchError
from workbench.phonetics.lexicon import Lexicon
from workbench.phonetics.phone_sets import BUILT_IN, Phone, PhoneSet, built_in, load_phone_set
from workbench.phonetics.phone_table import PhoneTable
from workbench.phonetics.spelling_table import SpellingTable
from workbench.phonetics.tier_schemes import TierScheme, load_tier_scheme
from workbench.phonetics.trigraphs import without_trigraphs


@dataclass(frozen=True)
class Conventions:
    """`home` is the folder of the settings. `phone_labels` and `tier_names` are those of a sample of the corpus.

    A folder of results has a `source`, whose dictionary and spelling table say what the aligner's labels mean.
    """

    home: Path
    settings: Settings
    phone_labels: frozenset[str] = frozenset()
    tier_names: tuple[str, ...] = ()
    source: "Conventions | None" = None
    _phones: dict[str, Phone | None] = field(default_factory=dict, init=False, compare=False, repr=False)

    def __getstate__(self) -> dict[str, Any]:
        """A worker loads its own dictionary."""
        return {name: value for name, value in vars(self).items() if name != "lexicon"}

    @cached_property
    def phone_table(self) -> PhoneTable:
        settings = self.settings
        return PhoneTable(
            load_phone_set(settings.phone_set, self.home) if settings.phone_set else None,
            settings.label_map,
            SpellingTable(self.home / settings.spelling).symbols if settings.spelling else {},
        )

    @cached_property
    def phone_set(self) -> PhoneSet:
        """What the corpus's labels are read by."""
        table, own = self.phone_table, self._dictionary_set()
        if self.source and not (own or table.spelt or table.declared):
            table = replace(table, spelt=self.source.phone_table.spelt)
            own = self.source._dictionary_set()
        return table.for_labels(self.phone_labels, own)

    @cached_property
    def phone_set_name(self) -> str:
        """The declared set's name, or else that of the built-in one which the labels are read by."""
        names = (name for name in BUILT_IN if built_in(name).description == self.phone_set.description)
        return self.settings.phone_set or next(names, "dictionary's")

    def _dictionary_set(self) -> PhoneSet | None:
        with suppress(WorkbenchError):  # Labels can be read without the dictionary, and aligning reports its fault.
            return self.lexicon.entries.phone_set if self.settings.dictionary else None
        return None

    def phone(self, label: str) -> Phone | None:
        """What one of the corpus's labels means, or None if it is not in the phone set."""
        if label not in self._phones:
            self._phones[label] = self.phone_set.phone(label)
        return self._phones[label]

    def shown(self, label: str) -> str:
        """A label with Praat's trigraphs as their symbols, unless its backslash is part of a phone as it stands."""
        phone = self.phone(label) if "\\" in label else None
        return label if phone and "\\" in phone.symbol else without_trigraphs(label)

    @cached_property
    def tier_scheme(self) -> TierScheme:
        def to_ipa(label: str) -> str | None:
            return phone.ipa if (phone := self.phone(label)) else None

        return load_tier_scheme(self.settings.tier_scheme, self.home, to_ipa)

    @cached_property
    def lexicon(self) -> Lexicon:
        settings = self.settings
        dictionary, spelling = (self.home / name if name else None for name in (settings.dictionary, settings.spelling))
        return Lexicon(settings.language.lower(), dictionary, spelling, self.phone_table)
