"""The ways in which numbers, money, times, dates and ranges are read aloud.

A reading is a phrase of words and signs, each of which the lexicon then pronounces.
"""

import re
import unicodedata
from collections.abc import Iterable
from itertools import islice, product

from workbench.phonetics.abbreviations import expansions
from workbench.phonetics.languages import base_language
from workbench.phonetics.transcripts import CURRENCIES, SCALES

_MOST_READINGS = 32
_LONGEST_NUMBER = 15  # More digits than this are read one by one.
_YEARS = range(1100, 2000)
# eSpeak NG reads the digits of other languages, for some of which num2words fails or never returns.
_NAMED_BY_NUM2WORDS = "ca cs da de en es fa fi fr hu id it ja ko nl pl pt ro ru sv tr uk"
_MONTHS = "january february march april may june july august september october november december"
_ORDINAL_ENDINGS = {"en": "st|nd|rd|th", "fr": "e|ème|eme", "nl": "e|de|ste", "es": "º", "pt": "º", "it": "º"}
_ENGLISH_FRACTIONS = {2: ["half"], 4: ["quarter", "fourth"]}
_ENGLISH_MINUTES = {15: "quarter", 30: "half"}


def has_number(word: str) -> bool:
    return any(character.isdecimal() or _is_fraction(character) for character in word)


def _is_fraction(character: str) -> bool:
    return unicodedata.decomposition(character).startswith("<fraction>")


def number_readings(word: str, language: str) -> list[str]:
    """The ways to say a word that holds digits, the most usual first. With none, eSpeak NG reads the digits itself."""
    text = "".join(f" {unicodedata.normalize('NFKC', c)}" if _is_fraction(c) else c for c in word)
    text = re.sub(r"(?<=\d)\s(?=\d{3}\b)", "", text.strip().replace("⁄", "/"))
    reader = _EnglishReader(language) if base_language(language) == "en" else _Reader(language)
    readings = dict.fromkeys(" ".join(reading.split()) for reading in reader.read(text))
    return [reading for reading in readings if reading not in (word, "")][:_MOST_READINGS]


def _joined(*choices: Iterable[str]) -> list[str]:
    """The phrases made of one of each set of choices."""
    return [" ".join(parts) for parts in islice(product(*choices), _MOST_READINGS)]


class _Reader:
    """Reads what most languages write alike."""

    _THOUSANDS = "[.,]"

    def __init__(self, language: str) -> None:
        self._language = language

    def _sign(self, sign: str) -> list[str]:
        return expansions(sign, self._language)

    def _named(self, number: int, kind: str = "cardinal") -> list[str]:
        """A number in words, if num2words knows that kind of number in the language."""
        from num2words import num2words

        if (base := base_language(self._language)) not in _NAMED_BY_NUM2WORDS.split():
            return []
        options = {"reading": True} if base == "ja" else {}  # This gives kana, which can be pronounced.
        try:
            text = num2words(number, lang=base, to=kind, **options)
        except (NotImplementedError, OverflowError, ValueError):
            return []
        return [re.sub("[-,]", " ", text.lower())] if isinstance(text, str) and not has_number(text) else []

    def read(self, text: str) -> list[str]:
        if text.isdecimal():
            return self._whole(text)
        if match := re.fullmatch(r"([-−+#])(.*\d.*)", text):
            sign = match[1].replace("-", "−")
            rest = self.read(match[2]) or [match[2]]
            return [*_joined(self._sign(sign) or [sign], rest), *rest]
        if match := re.fullmatch(rf"([{CURRENCIES}]?[\d.,:]+%?)[-–]([{CURRENCIES}]?\d[\d.,:]*[^-–\d]*)", text):
            return self._range(match[1], match[2])
        if match := re.fullmatch(rf"([{CURRENCIES}])([\d.,]+) ?({SCALES}|k|m|bn)?", text):
            return self._money(match[2], match[1], match[3] or "")
        currencies = "|".join([f"[{CURRENCIES}]", *self._sign("currency/names")])
        if match := re.fullmatch(rf"([\d.,]+)\s?({currencies})", text):
            return self._money(match[1], match[2], "")
        if (match := re.fullmatch(r"(\d\d?)[:.](\d\d)\s?(\w+)", text)) and match[3] in self._sign("clock/names"):
            return self._time(int(match[1]), match[2], self._sign("clock/names")[0])
        if (match := re.fullmatch(r"(\d\d?)h(\d\d)", text)) and self._sign("clock/names"):
            return self._time(int(match[1]), match[2])
        if base_language(self._language) == "de" and (match := re.fullmatch(r"(\d{1,3})\.", text)):
            ordinals = self._named(int(match[1]), "ordinal")
            # The full stop may only end a sentence.
            return [name + ending for name in ordinals for ending in ("", "n", "r", "s", "m")] + [match[1]]
        if match := re.fullmatch(r"(\d\d?):(\d\d)", text):
            return self._time(int(match[1]), match[2])
        endings = _ORDINAL_ENDINGS.get(base_language(self._language))
        if endings and (match := re.fullmatch(rf"(\d[\d,]{{0,14}})(?:{endings})", text)):
            return self._named(int(match[1].replace(",", "")), "ordinal")
        return self._amount(text) or self._in_parts(text)

    def _whole(self, digits: str) -> list[str]:
        if len(digits) > _LONGEST_NUMBER:
            return self._one_by_one(digits)
        number = int(digits)
        if not (readings := self._named(number)):
            return [digits]
        if len(digits) == 4 and number > 1000:
            readings += self._named(number, "year")
        return readings + self._one_by_one(digits)

    def _one_by_one(self, digits: str) -> list[str]:
        names = {digit: (self._named(int(digit)) or [digit])[0] for digit in set(digits)}
        return [" ".join(names[digit] for digit in digits)]

    def _amount(self, text: str) -> list[str]:
        """Readings of a number with marks between its thousands or before its decimals, whichever they may be."""
        readings = []
        if re.fullmatch(rf"[1-9]\d{{0,2}}({self._THOUSANDS})\d{{3}}(\1\d{{3}})*", text):
            readings += self._whole(re.sub("[.,]", "", text))
        if match := re.fullmatch(r"(\d*|\d{1,3}(?:[.,]\d{3})+)([.,])(\d+)", text):
            whole, point, decimals = match.groups()
            if point not in whole and (points := self._sign(point)):
                readings += self._decimal(re.sub("[.,]", "", whole), points, decimals)
        if self._sign("clock/names") and (match := re.fullmatch(r"([01]?\d|2[0-4])\.([0-5]\d)", text)):
            readings += self._time(int(match[1]), match[2])
        return readings

    def _decimal(self, whole: str, points: list[str], decimals: str) -> list[str]:
        return _joined(self._whole(whole or "0")[:1], points, self._whole(decimals))

    def _in_parts(self, text: str) -> list[str]:
        """Readings of each number and each run of letters in turn, as for "10km", "mp3" or "555-0123"."""
        parts = re.findall(rf"\d*(?:[.,:/]?\d)+|°[cf]?|[%¢{CURRENCIES}]|[^\W\d_]+(?:'[^\W\d_]+)?", text)
        if parts == [text]:
            if re.fullmatch(r"\d+[.,]\d+", text) and not self._sign("."):
                return []
            parts = re.findall(r"\d+", text)
        choices = []
        for part in parts:
            if has_number(part):
                choices.append((self.read(part) if part != text else []) or [part])
            else:
                choices.append([part, ". ".join(part) + "."] if part.isalpha() and len(part) < 3 else [part])
        return _joined(*choices)

    def _range(self, first: str, last: str) -> list[str]:
        if first[0] in CURRENCIES:  # "$5-10" is five to ten dollars.
            first, last = first[1:], first[0] + last.lstrip(CURRENCIES)
        firsts, lasts = self.read(first) or [first], self.read(last) or [last]
        # Both ends are read in the same style, or else the last one is read plainly, as in "1990-95".
        pairs = [*zip(firsts, lasts, strict=False), *product(firsts, lasts[:1]), (firsts[-1], lasts[-1])]
        return [f"{start} {link} {end}" for start, end in dict.fromkeys(pairs) for link in (*self._sign("–"), "")]

    def _money(self, amount: str, currency: str, scale: str) -> list[str]:
        if scale or not (match := re.fullmatch(r"(\d[\d.,]*)[.,](\d\d)", amount)):
            return _joined(self.read(amount) or [amount], [scale], [currency])
        wholes, cents = self._counted(re.sub("[.,]", "", match[1])), self._whole(match[2])[:1]
        if not int(match[2]):
            return _joined(wholes, [currency])
        links, hundredths = ["", *self._sign("currency/with")], self._sign("currency/100")
        return [
            *_joined(wholes, [currency, ""], links, cents),
            *_joined(wholes, links, cents, [currency]),
            *_joined(wholes, [currency], links + self._sign("currency/and"), cents, hundredths),
            *(_joined(cents, hundredths) if not match[1].strip("0") else []),
            *_joined(self.read(amount), [currency]),
        ]

    def _counted(self, digits: str) -> list[str]:
        """A number as it is said before a noun, where "eins" becomes "ein"."""
        return self._sign(digits) + self._whole(digits)[:1]

    def _time(self, hour: int, minutes: str, unit: str = "") -> list[str]:
        """`unit` is the word for hours, if one is written after the time. It is said once at most."""
        rest = self._whole(minutes)[:1] if int(minutes) else [""]
        hours, links = self._counted(str(hour)), [*self._sign(":"), ""]
        readings = _joined(hours, links, rest)
        if unit:
            readings += _joined(hours, [link for link in links if unit not in link], rest, [unit])
        this, following = (self._counted(str(each % 12 or 12)) for each in (hour, hour + 1))
        for phrase in self._sign(f":{minutes}"):
            readings += [phrase.format(hour=now, next=then) for now, then in product(this, following)]
        return readings


class _EnglishReader(_Reader):
    _THOUSANDS = ","

    def _name(self, number: int, kind: str = "cardinal") -> str:
        return self._named(number, kind)[0]

    def read(self, text: str) -> list[str]:
        if match := re.fullmatch(r"(\d{1,4})'?s", text):
            return [f"{name}'s" for name in self._whole(match[1])]  # A plural sounds as a possessive does.
        if match := re.fullmatch(r"(?:(\d{1,4}) )?(\d{1,3})/(\d{1,3})", text):
            fractions = self._fraction(int(match[2]), int(match[3]))
            if match[1]:
                return _joined(self._whole(match[1])[:1], ["and"], fractions)
            return [*fractions, *self._date(int(match[2]), int(match[3]), ""), *self._in_parts(text)]
        if match := re.fullmatch(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)", text):
            return self._date(int(match[1]), int(match[2]), match[3]) + self._in_parts(text)
        if match := re.fullmatch(r"(\d{4})-(\d\d)-(\d\d)", text):
            return self._date(int(match[2]), int(match[3]), match[1]) + self._in_parts(text)
        return super().read(text)

    def _whole(self, digits: str) -> list[str]:
        if len(digits) > _LONGEST_NUMBER or (digits.startswith("0") and len(digits) > 1):
            return self._one_by_one(digits)
        number, name = int(digits), self._name(int(digits))
        readings = [name, name.replace(" and ", " ")]
        readings += [re.sub(r"^one (?=hundred|thousand|.illion)", "a ", reading) for reading in readings]
        if len(digits) in (3, 4) and number % 1000:  # Years, rooms and prices are read in pairs.
            in_pairs = f"{self._name(number // 100)} {self._pair(number % 100) or 'hundred'}"
            readings.insert(0 if number in _YEARS else len(readings), in_pairs)
        return list(dict.fromkeys(readings + self._one_by_one(digits)))

    def _pair(self, number: int) -> str:
        """The last two digits of a year or a time, which are not said if both are zero."""
        if not number:
            return ""
        return self._name(number) if number >= 10 else f"oh {self._name(number)}"

    def _one_by_one(self, digits: str) -> list[str]:
        (reading,) = super()._one_by_one(digits)
        return list(dict.fromkeys([reading, reading.replace("zero", "oh")]))

    def _decimal(self, whole: str, points: list[str], decimals: str) -> list[str]:
        wholes = self._whole(whole)[:2] if whole.strip("0") else ["zero", "", "oh", "nought"]
        readings = _joined(wholes, points, self._one_by_one(decimals))
        if len(decimals) == 2 and 0 < len(whole) <= 2:  # It may be a time or a price.
            readings.append(f"{self._name(int(whole))} {self._pair(int(decimals))}")
        return readings

    def _fraction(self, above: int, below: int) -> list[str]:
        names = _ENGLISH_FRACTIONS.get(below, [self._name(below, "ordinal")])
        if above == 1:
            named = _joined(["one", "a", ""], names)
        else:
            named = _joined([self._name(above)], [f"{name}s".replace("halfs", "halves") for name in names])
        return named + _joined([self._name(above)], ["over", "out of"], [self._name(below)])

    def _date(self, first: int, second: int, year: str) -> list[str]:
        """Readings with the month first, and with the day first."""
        days = []
        for month, day in ((first, second), (second, first)):
            if 1 <= month <= 12 and 1 <= day <= 31:
                name, ordinal = _MONTHS.split()[month - 1], self._name(day, "ordinal")
                days += [f"{name} {ordinal}", f"the {ordinal} of {name}"]
        return _joined(days, self._whole(year)[:3] if year else [""])

    def _money(self, amount: str, currency: str, scale: str) -> list[str]:
        units, hundredths = self._sign(currency), self._sign(f"{currency}/100")
        match = re.fullmatch(r"([\d,]*)\.(\d\d)", amount)
        if scale or not match:
            scales = [name for name in self._sign(scale) if re.fullmatch(SCALES, name)] or [scale]
            return _joined(self.read(amount), scales, [units[-1] if amount == "1" and not scale else currency, ""])
        whole, cents = match[1].replace(",", "").lstrip("0"), int(match[2])
        if not cents:
            return self._money(whole or "0", currency, "")
        small = _joined([self._name(cents)], [hundredths[-1 if cents == 1 else 0]])
        if not whole:
            return small
        wholes = self._whole(whole)[:2] + (["a"] if whole == "1" else [])
        large = _joined(wholes, [units[-1] if whole == "1" else units[0]])
        return [
            *_joined(large, ["and", ""], small),
            *_joined(large, [self._name(cents)]),
            *_joined(wholes, [self._pair(cents)]),
        ]

    def _time(self, hour: int, minutes: str, unit: str = "") -> list[str]:
        past, on_clock, following = int(minutes), self._name(hour % 12 or 12), self._name(hour % 12 + 1)
        hours = list(dict.fromkeys([self._name(hour), on_clock]))
        if not past:
            return _joined(hours, ["o'clock", "", "hundred"])
        readings = _joined(hours, [self._pair(past)])
        if past % 5 == 0 and past < 60:
            gap = min(past, 60 - past)
            link = f"past {on_clock}" if past <= 30 else f"to {following}"
            readings.append(f"{_ENGLISH_MINUTES.get(gap, self._name(gap))} {link}")
        return readings
