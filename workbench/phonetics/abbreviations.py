"""What abbreviations and signs stand for, and the letters of words that are spelt out."""

from functools import cache

import regex

from workbench.phonetics.languages import base_language
from workbench.storage import RESOURCES


@cache
def _table() -> dict[tuple[str, str], list[str]]:
    rows = (line.split("\t") for line in (RESOURCES / "readings.tsv").read_text(encoding="utf-8").splitlines()[1:])
    return {(language, written): readings.split("|") for language, written, readings in rows}


def expansions(word: str, language: str) -> list[str]:
    """The phrases that an abbreviation or a sign may be read as, the most usual first."""
    table, base = _table(), base_language(language)
    return table.get((base, word)) or table.get((base, f"{word}."), [])


def is_initials(word: str) -> bool:
    """Whether a word is letters with full stops among them, as "u.s.a" and "ph.d." are."""
    return bool(regex.fullmatch(r"(?:\p{L}{1,2}\.)+\p{L}{1,2}\.?", word))


def spelt_out(word: str) -> str:
    """A word as the names of its letters, each written with a full stop, and with any numbers between."""
    return " ".join(f"{part}." if part.isalpha() else part for part in regex.findall(r"\p{L}|\d+", word))
