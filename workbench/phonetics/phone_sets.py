"""Phone sets: what each label means, given as IPA, and how stops are divided."""

import re
import unicodedata
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from workbench.errors import FileError
from workbench.formats.tables import read_table
from workbench.formats.toml_file import TomlModel
from workbench.phonetics import ipa
from workbench.phonetics.trigraphs import without_trigraphs
from workbench.storage import RESOURCES

# Earlier sets win a tie when guessing.
BUILT_IN = ("arpabet", "timit", "pinyin", "ipa", "emu", "prosodylab-fr", "prosodylab-de", "sampa-tones", "sampa")
PAUSES = {"", "sil", "sp", "pau", "silence", "<sil>", "<p:>", "<p>", "#", "_", "..."}
_NOISES = {"spn", "<unk>", "<nib>", "<usb>"}


class Phone(NamedTuple):
    symbol: str  # as the set spells it, without stress
    ipa: str  # empty for a pause
    stress: str = ""


NOISE = Phone("spn", "*")  # marked on purpose as something other than a phone


class PhoneSet(TomlModel, frozen=True):
    description: str = ""
    stops: Literal["whole", "release", "closure"] = "whole"  # the part of a stop that its label covers
    release: str = ""  # where stops are closures, the label of any release
    notation: Literal["list", "ipa", "x-sampa"] = "list"  # beyond `phones`, any phone so written belongs
    ignore_case: bool = False
    stress: str = ""  # marks that may open or close a label
    phones: dict[str, str] = {}
    marks: dict[str, str] = {}  # what may follow a phone's symbol, such as a tone's digit, with its IPA
    aliases: dict[str, str] = {}
    label_map: dict[str, str] = {}  # a corpus's own labels, as this set's
    signature: list[str] = []  # the set is guessed only if each of these patterns matches some label

    def phone(self, label: str) -> Phone | None:
        """What a label means, or None if it is not in the set. Praat's trigraphs count as their symbols."""
        label = label.strip()
        label = self.label_map.get(label, label).strip()
        if "\\" in label and (self.notation != "x-sampa" or not self._phone(label)):
            label = label if label in self.phones else without_trigraphs(label)
        return self._phone(label)

    def _phone(self, label: str) -> Phone | None:
        label = label.lower() if self.ignore_case else label
        bare = label if self._listed(label) is not None else label.strip(self.stress)
        stress = label.replace(bare, "", 1)
        symbol = self.aliases.get(label, self.aliases.get(bare, bare))
        base, marks = self._divided(symbol)
        if (sound := self._listed(base)) is None:
            if label.lower() in PAUSES:
                return Phone(label, "")
            if label.lower() in _NOISES:
                return NOISE
            sound = ipa.from_xsampa(base) if self.notation == "x-sampa" else base
            if self.notation == "list" or not ipa.parts(sound):
                return None
        elif sound and sound[0] in ipa.STRESSES:
            stress, sound = sound[0], sound[1:]
        return Phone(symbol, ipa.canonical(sound + "".join(self.marks[mark] for mark in marks)), stress)

    def _listed(self, symbol: str) -> str | None:
        """The IPA that the set lists for a symbol, whatever the symbol's Unicode form."""
        forms = (symbol, unicodedata.normalize("NFC", symbol), unicodedata.normalize("NFD", symbol))
        return next((self.phones[form] for form in forms if form in self.phones), None)

    def _divided(self, symbol: str) -> tuple[str, list[str]]:
        """A symbol without the `marks` that close it, and those marks."""
        marks: list[str] = []
        while self._listed(symbol) is None:
            closing = [mark for mark in self.marks if mark and symbol.endswith(mark) and symbol != mark]
            if not closing or (self.notation == "x-sampa" and symbol[-2] == "_"):
                break
            marks.insert(0, max(closing, key=len))
            symbol = symbol.removesuffix(marks[0])
        return symbol, marks

    def without(self, ipa_marks: str, symbol: str) -> str:
        """The symbol of the same phone without some IPA marks, such as `ipa.TONES`.

        A set that is only a list has chosen its own categories, so its listed symbols stay.
        """
        base, marks = self._divided(symbol)
        kept = "".join(mark for mark in marks if ipa.without(ipa_marks, self.marks[mark]))
        if (sound := self._listed(base)) is None:
            return (ipa.xsampa_without if self.notation == "x-sampa" else ipa.without)(ipa_marks, base) + kept
        plain = ipa.without(ipa_marks, ipa.canonical(sound))
        if self.notation == "list" or plain == ipa.canonical(sound):
            return base + kept
        alike = [own for own, other in self.phones.items() if ipa.without(ipa_marks, ipa.canonical(other)) == plain]
        return min(alike, key=lambda own: len(ipa.canonical(self.phones[own]))) + kept

    def is_usual(self, label: str) -> bool:
        """Whether a label is evidence for this set: it is listed, a pause or a noise, or else a simple phone."""
        if not (phone := self.phone(label)):
            return False
        base, marks = self._divided(phone.symbol)
        if self._listed(base) is not None or not ipa.parts(phone.ipa):
            return True
        if self.notation == "x-sampa" and not base.isascii():
            return False
        return ipa.is_simple(phone.ipa) and (not marks or ipa.manner(phone.ipa) in ("vowel", "nasal"))

    def fit(self, labels: Collection[str]) -> int:
        """How many of some distinct labels are usual in the set."""
        return sum(map(self.is_usual, labels))

    def phone_as_written(self, label: str) -> Phone | None:
        """What a label means, with the whole label as its symbol."""
        return phone._replace(symbol=label) if (phone := self.phone(label)) else None

    def spell(self, phone: Phone) -> str | None:
        """This set's label for another set's phone, or None if it has none."""
        level = {"ˈ": "1", '"': "1", "ˌ": "2", "%": "2"}.get(phone.stress, phone.stress)
        if not phone.ipa:
            return ""
        if self.notation != "list":
            written = {"1": "ˈ", "2": "ˌ"}.get(level, "") + phone.ipa
            return ipa.to_xsampa(written) if self.notation == "x-sampa" else written
        symbols = {ipa.canonical(sound): symbol for symbol, sound in self.phones.items()}
        plain = phone.ipa.replace("ː", "")
        symbol = symbols.get(phone.ipa) or symbols.get(plain) or symbols.get({"r": "ɹ"}.get(plain, plain + "ː"))
        return symbol and symbol + (level if level in self.stress else "")


@cache
def built_in(name: str) -> PhoneSet:
    return PhoneSet.read(RESOURCES / "phone_sets" / f"{name}.toml")


def load_phone_set(name: str, folder: Path) -> PhoneSet:
    """A built-in set, or a file relative to `folder`: TOML, or a table of `symbol` and `ipa` that adds to IPA."""
    if name in BUILT_IN:
        return built_in(name)
    if (path := folder / name).suffix.lower() not in (".csv", ".tsv"):
        return PhoneSet.read(path)
    phones = {row["symbol"]: without_trigraphs(row.get("ipa", "")) for row in read_table(path, "symbol", True)}
    for symbol, sound in phones.items():
        if not (phone := built_in("ipa").phone(sound)) or not sound:
            raise FileError(path, f"needs one phone in IPA for “{symbol}” in a column headed “ipa”")
        phones[symbol] = phone.stress + phone.ipa
    return built_in("ipa").model_copy(update={"phones": phones, "description": f"{path.name} or IPA"})


def guess_phone_set(labels: Collection[str]) -> str:
    """The built-in set that knows most of these labels."""
    distinct = set(labels)

    def is_possible(name: str) -> bool:
        phone_set = built_in(name)
        is_signed = all(any(re.fullmatch(sign, label) for label in distinct) for sign in phone_set.signature)
        return is_signed and phone_set.release in ("", *distinct)

    def score(name: str) -> tuple[int, int]:
        """Unusual labels that a set can read break a tie, and so do its own names of several letters, such as "sh"."""
        phones = list(filter(None, map(built_in(name).phone, distinct)))
        names = sum(len(phone.symbol) > 1 and phone.symbol in built_in(name).phones for phone in phones)
        return built_in(name).fit(distinct), len(phones) + names

    return max(filter(is_possible, BUILT_IN), key=score)
