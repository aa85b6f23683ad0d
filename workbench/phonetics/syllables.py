"""Syllable grammars: which onsets, vowels and codas a language's monosyllables may have."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from workbench.formats.toml_file import TomlModel
from workbench.phonetics import ipa
from workbench.storage import RESOURCES


class Syllable(NamedTuple):
    """Clusters have spaces between their phones. Everything after a word's first vowel counts as its coda."""

    onset: str
    vowel: str
    coda: str

    @classmethod
    def of(cls, phones: Sequence[str]) -> "Syllable | None":
        at = next((n for n, phone in enumerate(phones) if ipa.is_vowel(phone)), None)
        return None if at is None else cls(" ".join(phones[:at]), phones[at], " ".join(phones[at + 1 :]))


class SyllableGrammar(TomlModel, frozen=True):
    description: str = ""
    onsets: tuple[str, ...]
    vowels: tuple[str, ...]
    short: tuple[str, ...] = ()
    codas: tuple[str, ...]
    same: dict[str, str] = {}

    def codas_after(self, vowel: str) -> list[str]:
        return [coda for coda in self.codas if coda or vowel not in self.short]

    def allows(self, syllable: Syllable) -> bool:
        return (
            syllable.vowel in self.vowels
            and syllable.onset in self.onsets
            and syllable.coda in self.codas_after(syllable.vowel)
        )

    def spelt_as(self, used: Collection[str]) -> "SyllableGrammar":
        """In the symbols of a dictionary or a corpus that has the phones `used`."""
        theirs = {own: other for other, own in self.same.items() if other in used and own not in used}
        parts = ("onsets", "vowels", "short", "codas")
        return self.model_copy(
            update={
                part: tuple(
                    " ".join(theirs.get(p, p) for p in map(ipa.canonical, each.split())) for each in getattr(self, part)
                )
                for part in parts
            }
        )

    def extended(self, syllables: Iterable[Syllable]) -> "SyllableGrammar":
        """With whatever else these syllables need."""
        found = sorted(set(syllables))
        own = {"onsets": self.onsets, "vowels": self.vowels, "codas": self.codas}
        more = {part: tuple(dict.fromkeys([*old, *(s[n] for s in found)])) for n, (part, old) in enumerate(own.items())}
        opened = {syllable.vowel for syllable in found if not syllable.coda}
        return self.model_copy(update=more | {"short": tuple(vowel for vowel in self.short if vowel not in opened)})


def load_grammar(name: str, folder: Path) -> SyllableGrammar:
    """Huckvale's, or a file relative to `folder`."""
    return SyllableGrammar.read(RESOURCES / "grammars" / "huckvale.toml" if name == "huckvale" else folder / name)
