"""The words in a transcript as people type it."""

import re
import unicodedata
from pathlib import Path

from workbench.errors import FileError
from workbench.storage import read_text

_NOISE = r"\[[^\[\]\n]*\]|<[^<>\n]*>|\{[^{}\n]*\}|\(\([^()\n]*\)\)"
_NUMBER = r"[$£€]?\d+(?:[.,:]\d+)*(?:%|'?[^\W\d_]+)?"
_APOSTROPHES = str.maketrans(
    dict.fromkeys("’‘`´", "'") | dict.fromkeys("‐‑", "-") | dict.fromkeys("\u00ad\u200b\ufeff", "")
)


def is_noise(word: str) -> bool:
    return bool(re.fullmatch(_NOISE, word))


def normalised(text: str) -> str:
    return unicodedata.normalize("NFC", text).translate(_APOSTROPHES).lower()


def words_in(text: str) -> list[str]:
    """In lower case and without punctuation. Numbers, hyphenated words and [noises] stay whole."""
    text = normalised(text)
    marks = "".join({c for c in text if unicodedata.category(c).startswith("M")})  # \w leaves out vowel signs and tones
    letter = rf"(?:[^\W_]{f'|[{marks}]' if marks else ''})"
    initials = r"(?:[a-z]\.){2,}"
    return re.findall(rf"{_NOISE}|{initials}|{_NUMBER}(?![\w-])|{letter}+(?:['-]{letter}+)*|&", text)


def read_word_list(path: Path) -> list[str]:
    """One word a line, as it is written there."""
    if not (words := [line.strip().strip('",;') for line in read_text(path).splitlines() if line.strip('",; \t')]):
        raise FileError(path, "holds no words")
    return list(dict.fromkeys(words))
