"""Pronunciations from a table that gives the sound of each letter, or group of letters, of an orthography."""

import re
import unicodedata
from collections.abc import Callable
from pathlib import Path

from workbench.errors import FileError
from workbench.formats.tables import read_table
from workbench.phonetics import ipa
from workbench.phonetics.phone_sets import Phone, built_in
from workbench.phonetics.transcripts import normalised
from workbench.phonetics.trigraphs import without_trigraphs

_DIGITS = str.maketrans(ipa.TONE_DIGITS)


def _sounds(written: str) -> list[str]:
    """The phones in a cell, which spaces divide. So does the edge between a consonant and a vowel, unless tied."""
    sounds = []
    for token in without_trigraphs(written).replace(".", " ").translate(_DIGITS).split():
        simple = ipa.simple_phones(token)
        is_mixed = len({ipa.manner(sound) == "vowel" for sound in simple}) > 1
        sounds += simple if is_mixed and not re.search("[\u0361\u035c]", token) else [ipa.canonical(token)]
    return sounds


class SpellingTable:
    """Columns `spelling` and `ipa`. The longest spelling that fits is taken first, and labels its phone.

    A spelling whose IPA is only a tone, a length or a diacritic joins the phone before it.
    `symbols` holds the IPA of every label, which is what the corpus's phone table needs to read them.
    """

    def __init__(self, path: Path, fold: Callable[[str], str] = normalised) -> None:
        rows: dict[str, list[str]] = {}
        for row in read_table(path, "spelling", lower_case=True):
            sounds = _sounds(row.get("ipa", ""))
            if "ipa" not in row or not all(ipa.parts(sound) or ipa.is_marks(sound) for sound in sounds):
                raise FileError(path, f"needs IPA for “{row['spelling']}” in a column headed “ipa”")
            if row["spelling"]:
                rows[row["spelling"]] = sounds
        self.symbols = {spelling: sounds[0] for spelling, sounds in rows.items() if len(sounds) == 1}
        self._labels = {
            fold(spelling): [spelling] if len(sounds) == 1 else list(map(self._label, sounds))
            for spelling, sounds in rows.items()
        }
        self._pattern = re.compile("|".join([*map(re.escape, sorted(self._labels, key=len, reverse=True)), r"\w"]))

    def _label(self, sound: str) -> str:
        """One of several phones of a spelling is labelled in IPA, unless those letters spell another sound."""
        if self.symbols.get(sound, sound) == sound:
            return sound
        label = next((symbol for symbol, own in self.symbols.items() if own == sound), f"/{sound}/")
        self.symbols[label] = sound
        return label

    @property
    def letters(self) -> frozenset[str]:
        """Every character that the table spells with. A word keeps these, even an apostrophe or a colon at its edge."""
        return frozenset("".join(self._labels))

    def __call__(self, word: str) -> list[Phone]:
        """Nothing if the word has a letter that the table lacks."""
        letters = self.letters
        decomposed = (unicodedata.normalize("NFD", letter) for letter in word)
        word = "".join(
            parts if letter not in letters and letters.issuperset(parts) else letter
            for letter, parts in zip(word, decomposed, strict=True)
        )
        spellings = self._pattern.findall(word)
        if not self._labels.keys() >= set(spellings):
            return []
        phones: list[Phone] = []
        for label in (label for spelling in spellings for label in self._labels[spelling]):
            sound = self.symbols.get(label, label)
            if not ipa.is_marks(sound):
                phone = built_in("ipa").phone(sound) or Phone(sound, sound)
                phones.append(phone._replace(symbol=label))
            elif phones and sound not in ipa.STRESSES:
                vowels = [n for n, phone in enumerate(phones) if ipa.tone(sound) and ipa.is_vowel(phone.ipa)]
                bearer = phones[at := vowels[-1] if vowels else -1]
                phones[at] = bearer._replace(symbol=bearer.symbol + label, ipa=bearer.ipa + sound)
        return phones
