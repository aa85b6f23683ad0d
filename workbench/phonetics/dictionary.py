"""Pronouncing dictionaries, as CMU and the Montreal Forced Aligner write them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from workbench.errors import ContentError, blaming
from workbench.formats.fields import numbered_lines
from workbench.phonetics.phone_sets import NOISE, Phone, PhoneSet, built_in, guess_phone_set
from workbench.phonetics.transcripts import normalised
from workbench.storage import read_text

Pronunciation = tuple[Phone, ...]
_VARIANT = re.compile(r"\(\d+\)$")
_PROBABILITY = re.compile(r"\d*\.\d+(e-?\d+)?")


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

    _entries: dict[str, list[Pronunciation]] = field(default_factory=dict)
    phones: dict[str, Phone] = field(default_factory=dict)  # every symbol in use, as written, with its phone
    problems: list[str] = field(default_factory=list)  # a sentence for each line that could not be read

    def __getitem__(self, word: str) -> list[Pronunciation]:
        return self._entries[word]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)


def read_dictionary(
    path: Path, phone_set: PhoneSet | None = None, fold: Callable[[str], str] = normalised
) -> Dictionary:
    """A word and its phones on each line, under the headword that `fold` makes of the word."""
    lines = []
    with blaming(path):
        for number, line in numbered_lines(read_text(path)):
            if not line.startswith((";;;", "# ")):
                word, *fields = re.sub(r"\s#\s.*", "", line).split()
                if "\t" in line.strip():
                    word, fields = line.split("\t")[0].strip(), line.split("\t", 1)[1].partition(" # ")[0].split()
                if not (symbols := [field for field in fields if not _PROBABILITY.fullmatch(field)]):
                    raise ContentError(f"“{word}” has no phones", number)
                lines.append((number, fold(_VARIANT.sub("", word)), symbols))
        if not lines:
            raise ContentError("holds no pronunciations")
        distinct = dict.fromkeys(symbol for _, _, symbols in lines for symbol in symbols)
        if not phone_set or not all(map(phone_set.phone, distinct)):
            phone_set = built_in(guess_phone_set(distinct))
        phones, entries = {symbol: phone_set.phone_as_written(symbol) for symbol in distinct}, defaultdict(list)
        for number, word, symbols in lines:
            if unknown := [symbol for symbol in symbols if not phones[symbol]]:
                raise ContentError(f"“{unknown[0]}” in “{word}” is not a phone in {phone_set.description}", number)
            entries[word].append(
                tuple(phone for symbol in symbols if (phone := phones[symbol]) and phone.ipa) or (NOISE,)
            )
    return Dictionary(dict(entries), {symbol: phone for symbol, phone in phones.items() if phone and phone.ipa})
