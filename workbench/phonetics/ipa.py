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
_SPELLINGS = str.maketrans(
    {"g": "ɡ", ":": "ː", "'": "ʼ", "’": "ʼ", "!": "ǃ", "|": "ǀ", "ǝ": "ə", "ε": "ɛ", "γ": "ɣ", "φ": "ɸ"}  # look-alikes
    | {"ʧ": "tʃ", "ʤ": "dʒ", "ʦ": "ts", "ʣ": "dz", "ʨ": "tɕ", "ʥ": "dʑ", "\u0361": "", "\u035c": "", "‿": ""}
    | {"ȶ": "c", "ȡ": "ɟ", "ȵ": "ɲ", "ȴ": "ʎ", "ɿ": "ɨ", "ʅ": "ɨ˞", "ᴀ": "a", "ᴇ": "e\u031e"}  # as used for Chinese
    | {"ɩ": "ɪ", "ɷ": "ʊ", "ᵿ": "ʊ\u0308", "ł": "ɬ", "ƛ": "tɬ", "ʇ": "ǀ", "ʗ": "ǃ", "ʖ": "ǁ"}  # older usage
)
TONE_DIGITS = dict(zip("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹", strict=True))
_TONE_ACCENTS = "\u030b\u0301\u0304\u0300\u030f\u030c\u0302\u1dc4\u1dc5\u1dc6\u1dc7\u1dc8\u1dc9"
TONES = "˥˦˧˨˩꜒꜓꜔꜕꜖ꜜꜛ↓↑↗↘" + "".join(TONE_DIGITS.values()) + _TONE_ACCENTS
LENGTHS = "ːˑ\u0306"
STRESSES = "ˈˌ"
_OFFGLIDES = {"j": "ɪ", "w": "ʊ", "ɹ": "ɚ"}
_ONGLIDES = {"j": "i", "w": "u", "ɥ": "y"}
_PRENASALS = {"ⁿ": "n", "ᵐ": "m", "ᵑ": "ŋ", "ᶮ": "ɲ", "ᶯ": "ɳ", "ᶬ": "ɱ", "ᶰ": "ɴ"}
_ORDINARY_WORD = re.compile(r"(?=.*[aeiou])(?=.*[^aeioujwy])[a-z]{4,}")  # such as "noise"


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
    table |= {f"_{digit}": TONE_DIGITS[digit] for digit in "123456"}
    return re.compile("|".join(map(re.escape, sorted(table, key=len, reverse=True)))), table


def from_xsampa(text: str) -> str:
    pattern, table = _xsampa()
    return pattern.sub(lambda match: table[match[0]], text)


def to_xsampa(text: str) -> str:
    return "".join(letters()[letter].xsampa if letter in letters() else letter for letter in canonical(text))


def canonical(phone: str) -> str:
    """One spelling for each phone: marks apart from their letters, and no tie bars or ligatures."""
    return unicodedata.normalize("NFD", phone).replace("c\u0327", "ç").translate(_SPELLINGS)


def _is_mark(character: str) -> bool:
    is_modifier = unicodedata.category(character) in ("Mn", "Lm", "Sk") and not character.isascii()
    return is_modifier or character in TONES


def is_marks(text: str) -> bool:
    """Whether a text is nothing but diacritics, tones or lengths, which belong to a neighbouring phone."""
    return bool(text) and all(map(_is_mark, canonical(text)))


def _is_vowel_letter(character: str) -> bool:
    return letters()[character].manner == "vowel"


@lru_cache(maxsize=4096)
def parts(phone: str) -> tuple[Letter, ...]:
    """The letters of any string of IPA, with a diphthong's glides as vowels. Nothing if `phone` is not IPA."""
    bases = [character for character in canonical(phone) if not _is_mark(character)]
    if not bases or any(base not in letters() or letters()[base].manner == "mark" for base in bases):
        return ()
    if _ORDINARY_WORD.fullmatch(phone.replace("ɡ", "g")):
        return ()
    if len(bases) > 1 and _is_vowel_letter(bases[1]):
        bases[0] = _ONGLIDES.get(bases[0], bases[0])
    if _is_vowel_letter(bases[0]):
        bases[1:] = [_OFFGLIDES.get(base, base) for base in bases[1:]]
    return tuple(letters()[base] for base in bases)


def is_simple(phone: str) -> bool:
    """Whether a phone is one letter with any marks, a geminate, a falling diphthong, a triphthong or an affricate."""
    found = parts(phone)
    manners = [letter.manner for letter in found]
    is_nucleus = set(manners) == {"vowel"} and len(found) <= 3 and phone[0] not in _ONGLIDES
    is_affricate = manners == ["stop", "fricative"] and found[1].place != "glottal"
    return is_nucleus or is_affricate or (len(set(found)) == 1 and manners[0] != "vowel")


def simple_phones(written: str) -> list[str]:
    """A string of IPA divided into the longest simple phones: ndʒa is n, dʒ and a."""
    found: list[str] = []
    for character in canonical(written):
        if found and (_is_mark(character) or is_marks(found[-1]) or is_simple(found[-1] + character)):
            found[-1] += character
        else:
            found.append(character)
    return found


def gestures(phone: str) -> list[str]:
    """The simple phones that follow one another within a phone. A double stop, such as kp, has only one closure."""
    if not parts(phone) or all(letter.manner == "stop" for letter in parts(phone)):
        found = [phone]
    else:
        found = [phone] if is_simple(phone) else simple_phones(phone)
    return [_PRENASALS[phone[0]], found[0][1:], *found[1:]] if parts(phone) and phone[0] in _PRENASALS else found


def without(marks: str, written: str) -> str:
    """IPA without some marks, such as `TONES`, and otherwise as it was written."""

    def kept(character: str) -> str:
        decomposed = unicodedata.normalize("NFD", character)
        return unicodedata.normalize("NFC", "".join(c for c in decomposed if c.replace(":", "ː") not in marks))

    return "".join(map(kept, written))


def xsampa_without(marks: str, written: str) -> str:
    """X-SAMPA without whatever stands for some IPA marks."""
    pattern, table = _xsampa()
    return pattern.sub(lambda match: "" if table[match[0]] in marks else match[0], written)


def tone(phone: str) -> str:
    """A phone's tone letters or digits, or the names of its tone accents."""
    marks = [character for character in canonical(phone) if character in TONES]
    accents = [
        letters()[mark].quality.removesuffix(" tone") if mark in letters() else f"◌{mark}"
        for mark in marks
        if mark in _TONE_ACCENTS
    ]
    signs = unicodedata.normalize("NFKC", "".join(mark for mark in marks if mark not in _TONE_ACCENTS))
    return " ".join([signs, *accents]).strip()


def length(phone: str) -> str:
    """One of "overlong", "long", "half-long" and "extra-short", or nothing for a phone with no mark of length."""
    written = canonical(phone)
    if "ːː" in written:
        return "overlong"
    return next((letters()[mark].quality for mark in LENGTHS if mark in written), "")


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
