"""The words in a transcript as people type it."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import regex

from workbench.errors import FileError
from workbench.phonetics.abbreviations import expansions
from workbench.phonetics.languages import base_language
from workbench.phonetics.trigraphs import without_trigraphs
from workbench.phonetics.unspaced import UNSPACED, divided
from workbench.storage import read_text

CURRENCIES = "$£€¥₹"
SCALES = "thousand|million|billion|trillion"
RANGE_DASH = "–"  # With spaces, as in "10 – 12", this is a word of its own, which may or may not be said.
_NOISE = r"\[[^\[\]\n]*\]|<[^<>\n]*>|\{[^{}\n]*\}|\(\([^()\n]*\)\)"
_PLAIN_FORMS = dict.fromkeys("’‘`´", "'") | dict.fromkeys("‐‑", "-") | dict.fromkeys("\u00ad\u200b\ufeff", "")
_WITH_DOTLESS_I = ("tr", "az", "crh", "gag", "kaa", "tt")
_LETTERS = r"\p{L}\p{N}\p{M}\u02c2-\u02ff\ua700-\ua721"  # The ranges hold tone letters and other phonetic marks.
_JOINERS = "'-·\u200c\u200d׳״"  # Between letters, these never end a word.
_SENTENCE_MARKS = '.,;…—–/"“”()[]<>{}。，、'  # These end a word, unless the dictionary has it with them.
_LONGEST_HEADWORD = 100
# A character of these scripts is a syllable or more, and any other letter is about one sound.
_SOUNDS_OF_LETTERS = {r"\p{Han}": 3, r"[\p{Hiragana}\p{Katakana}\p{Hangul}\p{Ethiopic}]": 2}
_MOST_SOUNDS = 40
_INITIALISM = regex.compile(r"\p{Lu}[\p{Lu}\d]{1,5}(?:'?s)?")


class Capitals(str):
    """A word, in lower case, that was written in capitals among others that were not. It may have been spelt out."""


def is_noise(word: str) -> bool:
    return bool(re.fullmatch(_NOISE, word))


def spelt_sounds(word: str) -> int:
    """About how many sounds a word has, to judge by its length. A noise has none."""
    if is_noise(word):
        return 0
    count = sum(map(str.isalnum, word))
    if not word.isascii():
        count += sum((sounds - 1) * len(regex.findall(script, word)) for script, sounds in _SOUNDS_OF_LETTERS.items())
    return min(count, _MOST_SOUNDS)


def _tidied(text: str) -> str:
    """Text with one form of each accented letter, apostrophe and hyphen, and with Praat's trigraphs as symbols."""
    text = unicodedata.normalize("NFC", without_trigraphs(text))
    for character, plain in _PLAIN_FORMS.items():  # On a dictionary's headwords this is far quicker than translate.
        text = text.replace(character, plain)
    return text


def _lower_case(text: str, language: str) -> str:
    """Text in lower case by the language's rules, with each character in the same place."""
    if language and base_language(language) in _WITH_DOTLESS_I:
        text = text.replace("I", "ı")
    return text.replace("İ", "i").lower()


def normalised(text: str, language: str = "") -> str:
    """Text in the form in which words are looked up and labelled."""
    return _lower_case(_tidied(text), language)


@dataclass(frozen=True)
class WordSplitter:
    """Finds words by general rules, unless a dictionary has something longer at the same place."""

    language: str = ""
    is_listed: Callable[[str], bool] = frozenset[str]().__contains__
    headword_characters: frozenset[str] = frozenset()  # Between letters, these do not end a word.
    letters: frozenset[str] = frozenset()  # A spelling table's characters belong to a word even at its edge.

    @cached_property
    def _letter(self) -> str:
        own = "".join(sorted(self.letters - set(" -.,")))
        return rf"[[{_LETTERS}{regex.escape(own)}]--{UNSPACED}]"

    @cached_property
    def _word(self) -> regex.Pattern[str]:
        own = {mark for mark in self.headword_characters if not mark.isalnum() and not mark.isspace()}
        joiners = regex.escape("".join(sorted(set(_JOINERS) | own - set(_SENTENCE_MARKS))))
        letter, money = self._letter, f"[{CURRENCIES}]"
        opening = rf"(?:(?<![\w\-.%°])[-−+#%]?{money}?\.?(?=\d)|{money}(?=\d))?"
        spaced = r"(?<=(?<![\w.,:/])\d{1,3}) (?=(?:000|\d\d\d 000|\d/\d)(?![\w/]))"  # as in "10 000" and "2 1/2"
        within_number = rf"(?:(?<=\d)(?:[.,:/⁄\u00a0\u202f]|%?[-–]{money}?)(?=\d)|{spaced})"
        closing = rf"(?<=\d)(?:[%¢]|{money}|°(?:[cf]\b)?)|(?<=\p{{L}}\p{{M}}*)-(?![\w-])"
        patterns = (
            rf"{letter}+\[{letter}+\]-|-\[{letter}+\]{letter}+",  # Switchboard writes a fragment as sc[rew]-.
            _NOISE,
            *self._number_patterns(),
            rf"(?:ph\.d|[bm]\.sc)\b\.?|(?:(?={letter})\p{{L}}\.){{2,}}(?:\p{{L}}\b)?(?:'s\b)?",
            rf"{money}\d[\d.,]* (?:{SCALES})\b",
            rf"{UNSPACED}[{UNSPACED}\p{{M}}]*",
            rf"{opening}(?!\p{{M}}){letter}+(?:(?:[{joiners}]+(?<!--|'')|{within_number}){letter}+)*(?:{closing})?",
            # Away from numbers, these signs are more often a transcriber's marks than words.
            rf"&|(?<=\d\s?)(?:[%¢]|°(?:[cf]\b)?|{money}|[+=×÷](?=\s?[-\d]))|(?:§|{money})(?=\s?\d)",
            rf"\A(?:[%¢+=×÷§]|°[cf]?|{money})\Z",
        )
        return regex.compile("|".join(patterns), regex.V1)

    def _number_patterns(self) -> Iterator[str]:
        """Patterns for what a language says in another order than it is written, or reads by the marks beside it."""
        units = "|".join([f"[{CURRENCIES}]", *(rf"{name}\b" for name in expansions("currency/names", self.language))])
        if self.language:
            yield rf"(?:\d{{1,3}}(?:[.,\s]\d{{3}}){{1,4}}|\d{{1,15}})[.,]\d\d[^\S\n](?:{units})(?!\d)"
        if hours := "|".join(expansions("clock/names", self.language)):
            yield rf"(?:\d\d?(?:[:.]\d\d)?[-–])?\d\d?[:.][0-5]\d[^\S\n]?(?:{hours})\b"
        if base_language(self.language) == "de":  # A full stop makes an ordinal, as in "3. Mai".
            yield r"\d{1,3}\.(?=,?[^\S\n]+[\w–-])|\A\d{1,3}\.\Z"
        if expansions(RANGE_DASH, self.language):
            yield rf"(?<=\d[.%{CURRENCIES}]? )[-–](?= [{CURRENCIES}]?\d)|\A{RANGE_DASH}\Z"

    @cached_property
    def _word_end(self) -> regex.Pattern[str]:
        letter = rf"[[{_LETTERS}]--{UNSPACED}]"
        return regex.compile(rf"(?<=\S)(?!(?<={letter}){letter}|(?<={UNSPACED}){UNSPACED})", regex.V1)

    def words(self, text: str) -> list[str]:
        """Words in lower case and without punctuation. Numbers, hyphenated words and [noises] stay whole."""
        written = _tidied(text)
        if "ʼ" not in self.headword_characters | self.letters:
            written = written.replace("ʼ", "'")
        spans, words = list(self._spans(_lower_case(written, self.language))), list[str]()
        capitals_stand_out = len(spans) == 1 or not re.sub(_NOISE, "", written).isupper()
        for word, start, end in spans:
            if capitals_stand_out and _INITIALISM.fullmatch(written, start, end):
                words.append(Capitals(word))
            elif not word.isascii() and regex.match(UNSPACED, word, regex.V1) and not self.letters:
                words += divided(word, self.is_listed)
            else:
                words.append(RANGE_DASH if word == "-" else word)
        return words

    def _spans(self, text: str) -> Iterator[tuple[str, int, int]]:
        """Each word, with where it starts and ends."""
        start = 0
        while start < len(text):
            if text[start].isspace():
                start += 1
                continue
            match = self._word.match(text, start)
            end = match.end() if match else start
            word, end = self._headword(text, start, end) or (text[start:end], end)
            if word.strip("'"):
                yield word, start, end
            start = max(end, start + 1)

    def _headword(self, text: str, start: int, earliest_end: int) -> tuple[str, int] | None:
        """The longest listed word that starts at a place, with where it ends."""
        reach = text[start : start + _LONGEST_HEADWORD]
        if " " not in self.headword_characters:
            reach = reach.split(maxsplit=1)[0]
        for end in range(start + len(reach), max(start, earliest_end - 1), -1):
            written = text[start:end]
            if written[-1] in ".," and self.is_listed(written[:-1]):
                continue
            word = next(filter(self.is_listed, _variants(written)), "")
            if word and self._word_end.match(text, end) and regex.search(r"[^\p{P}\s]", word):
                return word, end
        return None


def _variants(word: str) -> tuple[str, ...]:
    """A word, and the ways of typing it that look the same."""
    if word.isascii() and "'" not in word:
        return (word,)
    return word, word.replace("ʼ", "'"), word.replace("'", "ʼ"), word.replace("\u200c", "").replace("\u200d", "")


_PLAIN = WordSplitter()


def words_in(text: str) -> list[str]:
    """The words of a text whose language and dictionary are not known. See `Lexicon.words` for those that are."""
    return list(map(str, _PLAIN.words(text)))


def read_word_list(path: Path) -> list[str]:
    """One word a line, as it is written there."""
    if not (words := [line.strip().strip('",;') for line in read_text(path).splitlines() if line.strip('",; \t')]):
        raise FileError(path, "holds no words")
    return list(dict.fromkeys(words))
