"""The sounds of a word that was broken off, such as "s-" or "thi-"."""

import unicodedata

import regex

from workbench.phonetics import ipa
from workbench.phonetics.phone_sets import Phone
from workbench.phonetics.spelling import espeak

_VOWELS = "aeiouyæøœıəаеиоуыэюяіїєαεηιουω"
# A letter's sound depends on what follows it, so several endings are tried. The first letter of each is a vowel.
_ENDINGS = {"Latin": ("at", "en", "in", "is", "o"), "Cyrillic": ("ат", "ит"), "Greek": ("ατ", "ιτ")}


def said_part(word: str) -> str:
    """The letters of a fragment that were said, as "sc" of "sc-" or "sc[rew]-"; nothing if the word is whole."""
    if not (word.endswith("-") or word.startswith("-[")):
        return ""
    return regex.sub(r"\[.*\]", "", word).strip("-")


def has_vowel(letters: str) -> bool:
    """Whether letters hold a vowel. Those of a script that need not write its vowels are taken to."""
    return not _endings(letters) or any(letter in _VOWELS for letter in unicodedata.normalize("NFD", letters))


def _endings(letters: str) -> tuple[str, ...]:
    return next((endings for script, endings in _ENDINGS.items() if regex.match(rf"\p{{{script}}}", letters)), ())


def opening_sounds(letters: str, language: str) -> list[list[Phone]]:
    """The sounds that letters may have at the start of a longer word. They are never the letters' names."""
    endings = _endings(letters)
    if has_vowel(letters):
        closed = [espeak(letters + ending[-1], language)[:-1] for ending in endings if not has_vowel(ending[-1])]
        return [phones for phones in (*closed, espeak(letters, language)) if phones]
    found = []
    for ending in endings:
        phones = espeak(letters + ending, language)
        vowels = [place for place, phone in enumerate(phones) if ipa.is_vowel(phone.ipa)]
        if len(vowels) == 1 and vowels[0]:  # With more vowels, eSpeak NG has spelt the letters out.
            found.append(phones[: vowels[0]])
    return found
