"""IPA letters with their features, X-SAMPA, and how alike two phones are."""

import csv
import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from workbench.storage import RESOURCES

UNRELEASED = "\u031a"
_PLACES = "bilabial labiodental dental alveolar postalveolar retroflex alveolopalatal palatal velar uvular pharyngeal"
_HEIGHTS = "close near-close close-mid mid open-mid near-open open"
_POSITIONS = {
    name: number
    for scale in (_PLACES + " glottal", _HEIGHTS, "front central back")
    for number, name in enumerate(scale.split())
}
_OPENNESS = {"stop": 0, "tap": 2, "nasal": 2, "fricative": 1, "trill": 2.5, "lateral": 3, "approximant": 3}
_SPELLINGS = str.maketrans({"g": "ɡ", ":": "ː", "ʧ": "tʃ", "ʤ": "dʒ", "ʦ": "ts", "ʣ": "dz", "\u0361": "", "\u035c": ""})
_TONES = "˥˦˧˨˩"
_OFFGLIDES = {"j": "ɪ", "w": "ʊ", "ɹ": "ɚ"}


class Letter(NamedTuple):
    ipa: str
    xsampa: str
    manner: str  # or "vowel", or "mark" for diacritics and suprasegmentals
    place: str
    height: str
    quality: str

    @property
    def description(self) -> str:
        return " ".join(filter(None, (self.quality, self.height, self.place, self.manner.removesuffix("mark"))))


@cache
def letters() -> dict[str, Letter]:
    lines = (RESOURCES / "ipa.tsv").read_text(encoding="utf-8").splitlines()[1:]
    return {row[0]: Letter(*row) for row in csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)}


@cache
def _xsampa() -> tuple[re.Pattern[str], dict[str, str]]:
    table = {letter.xsampa: letter.ipa for letter in letters().values()}
    table |= {"_j": "ʲ", "_~": "\u0303", "_=": "\u0329", "v\\": "ʋ"}
    return re.compile("|".join(map(re.escape, sorted(table, key=len, reverse=True)))), table


def from_xsampa(text: str) -> str:
    pattern, table = _xsampa()
    return pattern.sub(lambda match: table[match[0]], text)


def to_xsampa(text: str) -> str:
    return "".join(letters()[letter].xsampa if letter in letters() else letter for letter in canonical(text))


def canonical(phone: str) -> str:
    """One spelling for each phone: marks apart from their letters, and no tie bars or ligatures."""
    return unicodedata.normalize("NFD", phone).replace("c\u0327", "ç").translate(_SPELLINGS)


@lru_cache(maxsize=4096)
def parts(phone: str) -> tuple[Letter, ...]:
    """The letters of a single phone, such as a diphthong's two; empty if `phone` is not one phone."""
    bases = [c for c in canonical(phone) if unicodedata.category(c) not in ("Mn", "Lm") and c not in _TONES + "˞"]
    if not bases or any(base not in letters() or letters()[base].manner == "mark" for base in bases):
        return ()
    if letters()[bases[0]].manner == "vowel":
        bases[1:] = [_OFFGLIDES.get(base, base) for base in bases[1:]]
    found = tuple(letters()[base] for base in bases)
    manners = [letter.manner for letter in found]
    is_nucleus = set(manners) == {"vowel"} and len(found) <= 3
    is_affricate = manners == ["stop", "fricative"] and found[1].place != "glottal"
    return found if is_nucleus or is_affricate or len(set(found)) == 1 else ()


def manner(phone: str) -> str:
    """The manner with which a phone begins: "stop" for an affricate too, and "" for silence."""
    return parts(phone)[0].manner if parts(phone) else ""


def is_vowel(phone: str) -> bool:
    """Voiceless vowels, which have no formants to measure, do not count."""
    return manner(phone) == "vowel" and "\u0325" not in phone


def has_closure(phone: str) -> bool:
    """Whether it is an oral stop or affricate, and not only the closure of one."""
    return manner(phone) == "stop" and parts(phone)[0].place != "glottal" and UNRELEASED not in phone


def closure_of(phone: str) -> str:
    return parts(phone)[0].ipa + UNRELEASED


def _letter_distance(a: Letter, b: Letter) -> float:
    if a == b:
        return 0
    if (a.manner == "vowel") != (b.manner == "vowel"):
        return 20
    place = abs(_POSITIONS[a.place] - _POSITIONS[b.place])
    if a.manner == "vowel":
        rhotic = (a.ipa in "ɚɝ") != (b.ipa in "ɚɝ")
        height = abs(_POSITIONS[a.height] - _POSITIONS[b.height])
        return 0.1 + 1.2 * place + height + 0.8 * (a.quality != b.quality) + 3 * rhotic
    kind = (a.manner != b.manner) * (2 + abs(_OPENNESS[a.manner] - _OPENNESS[b.manner]) + 3 * ("nasal" in a + b))
    return 0.1 + 0.5 * place + kind + 1.5 * (a.quality != b.quality)


@lru_cache(maxsize=1 << 16)
def distance(a: str, b: str) -> float:
    """How unlike two phones are, by their first and last letters' features and then by their marks."""
    first, second = parts(a), parts(b)
    if not first or not second:
        return 0 if a == b else 100
    ends = _letter_distance(first[0], second[0]) + _letter_distance(first[-1], second[-1])
    marks = [{c for c in phone if unicodedata.combining(c)} for phone in (a, b)]
    return (
        ends + (len(first) != len(second)) + 0.05 * len(marks[0] ^ marks[1]) + 30 * (UNRELEASED in marks[0] ^ marks[1])
    )


def nearest(phone: str, candidates: Iterable[str]) -> str:
    return min(candidates, key=lambda candidate: (candidate != phone, distance(phone, candidate)))


def in_parts(phone: str, known: Collection[str]) -> tuple[str, ...]:
    """The two ends of a diphthong that is like none of the `known` phones; any other phone whole."""
    ends = parts(phone)
    is_strange = (
        is_vowel(phone) and len(set(ends)) > 1 and phone not in known and distance(phone, nearest(phone, known)) > 2
    )
    return (ends[0].ipa, ends[-1].ipa) if is_strange else (phone,)
