"""Phone sets: what each label means, given as IPA, and how stops are divided."""

from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from workbench.formats.toml_file import TomlModel
from workbench.phonetics import ipa
from workbench.storage import RESOURCES

BUILT_IN = ("arpabet", "timit", "ipa", "emu", "sampa")  # earlier ones win a tie when guessing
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
    aliases: dict[str, str] = {}

    def phone(self, label: str) -> Phone | None:
        """What a label means, or None if it is not in the set."""
        label = label.strip().lower() if self.ignore_case else label.strip()
        bare = label if label in self.phones else label.strip(self.stress)
        stress = label.replace(bare, "", 1)
        symbol = self.aliases.get(label, self.aliases.get(bare, bare))
        if symbol in self.phones:
            return Phone(symbol, ipa.canonical(self.phones[symbol]), stress)
        if label.lower() in PAUSES:
            return Phone(label, "")
        if label.lower() in _NOISES:
            return NOISE
        if self.notation == "list":
            return None
        written = ipa.canonical(ipa.from_xsampa(symbol) if self.notation == "x-sampa" else symbol)
        return Phone(symbol, written, stress) if ipa.parts(written) else None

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
    """A built-in set, or a file relative to `folder`."""
    return built_in(name) if name in BUILT_IN else PhoneSet.read(folder / name)


def guess_phone_set(labels: Collection[str]) -> str:
    """The built-in set that knows most of these labels."""
    distinct = set(labels)
    possible = [name for name in BUILT_IN if built_in(name).release in ("", *distinct)]
    return max(possible, key=lambda name: sum(built_in(name).phone(label) is not None for label in distinct))
