"""How a corpus's labels and transcripts are to be understood: its settings, and guesses for what they leave out."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from workbench.corpus.settings import Settings
from workbench.phonetics.lexicon import Lexicon
from workbench.phonetics.phone_sets import Phone, PhoneSet, guess_phone_set, load_phone_set
from workbench.phonetics.tier_schemes import TierScheme, load_tier_scheme
from workbench.storage import place_to_read, place_to_write

_OWN_ALIGNER = "learnt-aligner.model"


@dataclass(frozen=True)
class Conventions:
    """`home` is the folder of the settings. `phone_labels` and `tier_names` are those of a sample of the corpus."""

    home: Path
    settings: Settings
    phone_labels: frozenset[str] = frozenset()
    tier_names: tuple[str, ...] = ()
    _phones: dict[str, Phone | None] = field(default_factory=dict, init=False, compare=False, repr=False)

    def __getstate__(self) -> dict[str, Any]:
        """A worker loads its own dictionary."""
        return {name: value for name, value in vars(self).items() if name != "lexicon"}

    @cached_property
    def phone_set_name(self) -> str:
        return self.settings.phone_set or guess_phone_set([self._mapped(label) for label in self.phone_labels])

    @cached_property
    def phone_set(self) -> PhoneSet:
        return load_phone_set(self.phone_set_name, self.home)

    def _mapped(self, label: str) -> str:
        return self.settings.label_map.get(label.strip(), label)

    def phone(self, label: str) -> Phone | None:
        """What one of the corpus's labels means, or None if it is not in the phone set."""
        if label not in self._phones:
            self._phones[label] = self.phone_set.phone(self._mapped(label))
        return self._phones[label]

    @cached_property
    def tier_scheme(self) -> TierScheme:
        def to_ipa(label: str) -> str | None:
            return phone.ipa if (phone := self.phone(label)) else None

        return load_tier_scheme(self.settings.tier_scheme, self.home, to_ipa)

    @cached_property
    def lexicon(self) -> Lexicon:
        settings = self.settings
        dictionary, spelling = (self.home / name if name else None for name in (settings.dictionary, settings.spelling))
        return Lexicon(settings.language.lower(), dictionary, spelling, self.phone_set if settings.phone_set else None)

    @property
    def own_aligner_target(self) -> Path:
        return place_to_write(self.home / _OWN_ALIGNER)

    @property
    def own_aligner(self) -> Path | None:
        """What learning from corrections has made, which then takes the shipped aligner's place."""
        return path if (path := place_to_read(self.home / _OWN_ALIGNER)).exists() else None
