"""Pronouncing dictionaries, as CMU, HTK, the Montreal Forced Aligner and spreadsheets write them."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from workbench.errors import FileError, blaming
from workbench.formats.fields import check_count
from workbench.phonetics import ipa
from workbench.phonetics.dictionary_layouts import in_plain_layout, keep_phones_column
from workbench.phonetics.phone_sets import NOISE, Phone, PhoneSet
from workbench.phonetics.phone_table import PhoneTable
from workbench.phonetics.transcripts import normalised
from workbench.storage import read_text

Pronunciation = tuple[Phone, ...]
_SAMPLE = 1000  # So many lines, evenly spread, show how a dictionary is written.
_NAMED = 10  # So many unreadable lines are named, and the rest are counted.
_VARIANT = re.compile(r"\(\d+\)$", re.MULTILINE)
_COMMENT = re.compile(r"^(?:;;;|# ).*|[ \t]#[ \t].*", re.MULTILINE)
_DECIMAL = r"(?:\d*+[.,]\d++(?:[eE][-+]?\d++)?|\d++[eE]-\d++)"
_GAP = r"[ \t]++"
# MFA writes a probability and up to three figures about silence. A whole number could also be a phone in X-SAMPA.
_FIGURES = (
    rf"(?:{_DECIMAL}|[01]){_GAP}(?:(?:{_DECIMAL}|\d++){_GAP}){{3}}"
    rf"|(?:[01](?=\t|{_GAP}{_DECIMAL}){_GAP})?(?:{_DECIMAL}{_GAP})*"
)
_HEADWORD = r"[^\t\n]*+(?=\t[^\S\n]*+\S)|\S*+"  # Where a tab follows it, a headword may hold spaces.
_LINE = re.compile(rf"^[^\S\n]*+({_HEADWORD})[^\S\n]*+((?=[\d.])(?:{_FIGURES}))?(.*)", re.MULTILINE)
_PROBABILITY = re.compile(rf"(?:{_DECIMAL}|[01])\s+(?=\S)")


class WeightedPronunciation(Pronunciation):
    """A pronunciation to which a dictionary gives a probability. It equals the plain tuple of its phones."""

    probability = 1.0


def weighted(phones: Pronunciation, probability: float) -> Pronunciation:
    pronunciation = WeightedPronunciation(phones)
    pronunciation.probability = probability
    return pronunciation


def probability_of(phones: Pronunciation) -> float:
    """The probability of a pronunciation, which is 1 unless a dictionary says otherwise."""
    return phones.probability if isinstance(phones, WeightedPronunciation) else 1.0


@dataclass(eq=False)
class Dictionary(Mapping[str, list[Pronunciation]]):
    """Pronunciations by folded headword. Going through the headwords is cheap, and going through the values is not."""

    phone_set: PhoneSet | None = None  # what its symbols were read by
    phones: dict[str, Phone] = field(default_factory=dict)  # every spoken symbol in use, as written, with its phone
    problems: list[str] = field(default_factory=list)  # a sentence for each line that could not be read
    _figures: list[str] = field(default_factory=list)  # by line
    _symbols: list[str] = field(default_factory=list)  # by line
    _last_line: dict[str, int] = field(default_factory=dict)  # of each headword
    _earlier_line: dict[int, int] = field(default_factory=dict)  # with the same headword

    def __getitem__(self, word: str) -> list[Pronunciation]:
        lines = [self._last_line[word]]
        while lines[-1] in self._earlier_line:
            lines.append(self._earlier_line[lines[-1]])
        return [self._pronunciation(line) for line in reversed(lines)]

    def __contains__(self, word: object) -> bool:
        return word in self._last_line

    def __iter__(self) -> Iterator[str]:
        return iter(self._last_line)

    def __len__(self) -> int:
        return len(self._last_line)

    def _pronunciation(self, line: int) -> Pronunciation:
        assert self.phone_set
        phones: list[Phone] = []
        stress = ""
        for symbol in self._symbols[line].split():
            if symbol in self.phones and not stress:
                phones.append(self.phones[symbol])
            elif symbol in ipa.STRESSES:
                stress = symbol
            elif _is_mark(self.phone_set, symbol):
                if phones and (marked := self.phone_set.phone_as_written(phones[-1].symbol + symbol)):
                    phones[-1] = marked
            elif phone := self.phones.get(symbol):
                if ipa.is_vowel(phone.ipa):
                    phone, stress = self.phone_set.phone_as_written(stress + symbol) or phone, ""
                phones.append(phone)
        figures = self._figures[line].split()
        found = tuple(phones) or (NOISE,)
        return weighted(found, float(figures[0].replace(",", "."))) if figures else found

    def problem_report(self) -> list[str]:
        """What the user should be told about the lines that were left out, if any were."""
        more = f"; and {len(self.problems) - _NAMED:,} more" if len(self.problems) > _NAMED else ""
        advice = "Symbols of your own need phone_set or label_map in the settings."
        listed = "; ".join(self.problems[:_NAMED])
        return [f"Left out of the dictionary: {listed}{more}. {advice}"] if self.problems else []


def _is_mark(phone_set: PhoneSet, symbol: str) -> bool:
    """Whether a symbol is a syllable break, or a tone, stress or diacritic that stands apart from its phone."""
    is_mark = symbol == "." or symbol in phone_set.marks or ipa.is_marks(symbol)
    return is_mark and not phone_set.phone(symbol)


def _columns(text: str) -> tuple[list[str], list[str], list[str]]:
    """Each line's headword, figures and symbols, of which any may be empty."""
    has_comments = any(mark in text for mark in ("# ", "#\t", ";;;"))
    lines = _LINE.findall(_COMMENT.sub("", text) if has_comments else text)
    words, figures, symbols = ([line[column] for line in lines] for column in range(3))
    keep_phones_column(symbols)
    return list(map(str.rstrip, words)), figures, symbols


def _take_probability(line: int, figures: list[str], symbols: list[str]) -> None:
    """Read a line's first symbol as its probability, if it has none yet and the symbol can be one."""
    if not figures[line] and (match := _PROBABILITY.match(symbols[line])):
        figures[line], symbols[line] = match[0], symbols[line][match.end() :]


def read_dictionary(path: Path, table: PhoneTable | None = None, fold: Callable[[str], str] = normalised) -> Dictionary:
    """Read a word, any figures and the phones from each line, under the headword that `fold` makes of the word.

    For speed, `fold` is given all the words at once, one to a line.
    A line that cannot be read is left out and named in `problems`. A file with no other lines is refused.
    """
    with blaming(path):
        text = read_text(path)
        check_count(text.count("\n"))
    words, figures, symbols = _columns(in_plain_layout(text))
    if not (lines := [line for line, word in enumerate(words) if word]):
        raise FileError(path, "holds no pronunciations")
    sample = lines[:: 1 + len(lines) // _SAMPLE]
    if 2 * sum(bool(figures[line] or _PROBABILITY.match(symbols[line])) for line in sample) > len(sample):
        for line in (line for line in lines if not figures[line]):
            _take_probability(line, figures, symbols)
    distinct = dict.fromkeys(chain.from_iterable(map(str.split, symbols)))
    phone_set = (table or PhoneTable()).for_dictionary(distinct, [symbols[line].split() for line in sample])
    phones = {symbol: phone_set.phone_as_written(symbol) for symbol in distinct}
    unknown = {symbol for symbol, phone in phones.items() if not phone and not _is_mark(phone_set, symbol)}
    spoken = {symbol: phone for symbol, phone in phones.items() if phone and phone.ipa}
    if not any(len(symbols[line].split()) > 1 for line in sample) and any(map(_is_whole_word, spoken.values())):
        raise FileError(path, "needs a space between each phone and the next")
    problems = {line: f"“{words[line][:40]}” has no phones" for line in lines if not symbols[line]}
    for line in _lines_with(unknown, symbols):
        _take_probability(line, figures, symbols)
        if odd := next((symbol for symbol in symbols[line].split() if symbol in unknown), None):
            known = phone_set.description or "the phone set"
            problems[line] = f"“{odd[:40]}” in “{words[line][:40]}” is not a phone in {known}"
    named = [f"line {line + 1}: {problems[line]}" for line in sorted(problems)]
    if len(problems) == len(lines):
        raise FileError(path, f"{named[0]}, and no other line can be read")
    headwords = fold(_VARIANT.sub("", "\n".join(words))).split("\n")
    last_line, earlier_line = dict[str, int](), dict[int, int]()
    for line in lines:
        if line not in problems:
            if (word := headwords[line]) in last_line:
                earlier_line[line] = last_line[word]
            last_line[word] = line
    return Dictionary(phone_set, spoken, named, figures, symbols, last_line, earlier_line)


def _lines_with(wanted: set[str], symbols: list[str]) -> list[int]:
    """The lines that hold one of some symbols. A search for their first characters rules most lines out quickly."""
    search = re.compile(f"[{re.escape(''.join({symbol[0] for symbol in wanted}))}]").search if wanted else None
    return [line for line, own in enumerate(symbols) if search(own) and wanted & set(own.split())] if search else []


def _is_whole_word(phone: Phone) -> bool:
    """Whether a symbol has a vowel and too many other sounds to be meant as one phone."""
    sounds = ipa.simple_phones(phone.ipa)
    return len(sounds) > 2 and any(map(ipa.is_vowel, sounds))
