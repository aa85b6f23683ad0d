"""Pronunciations from a table that gives the sound of each letter, or group of letters, of an orthography."""

import re
from collections.abc import Callable
from pathlib import Path

from workbench.errors import FileError
from workbench.formats.tables import read_table
from workbench.phonetics.phone_sets import Phone
from workbench.phonetics.spelling import ipa_phones
from workbench.phonetics.transcripts import normalised


class SpellingTable:
    """Columns `spelling` and `ipa`. The longest spelling that fits is taken first, and labels its phones."""

    def __init__(self, path: Path, fold: Callable[[str], str] = normalised) -> None:
        self._phones: dict[str, list[Phone]] = {}
        for row in read_table(path, "spelling", lower_case=True):
            phones = ipa_phones(row.get("ipa", ""))
            if "ipa" not in row or (row["ipa"] and not phones):
                raise FileError(path, f"needs IPA for “{row['spelling']}” in a column headed “ipa”")
            own = [phones[0]._replace(symbol=row["spelling"])] if len(phones) == 1 else phones
            self._phones[fold(row["spelling"])] = own
        self._pattern = re.compile("|".join(map(re.escape, sorted(self._phones, key=len, reverse=True))) + r"|\w")

    @property
    def letters(self) -> frozenset[str]:
        """Every character that the table spells with. A word keeps these, even an apostrophe or a colon at its edge."""
        return frozenset("".join(self._phones))

    def __call__(self, word: str) -> list[Phone]:
        """Nothing if the word has a letter that the table lacks."""
        parts = self._pattern.findall(word)
        return [phone for part in parts for phone in self._phones[part]] if set(parts) <= self._phones.keys() else []
