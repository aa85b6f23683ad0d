"""Sub-phonemic labels for monosyllables, by Huckvale's three rules.

Acoustic changes get labels: a stop's gap and burst, the transitions between stop and vowel, a diphthong's halves.
So does each phonological distinction. And so do contextual variants: "f-" in an onset and "-f" in a coda, the
unaspirated burst after s, r after t or d, and approximants devoiced by p, t or k.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from workbench.annotation.label import Label
from workbench.phonetics import ipa
from workbench.phonetics.tier_schemes import SILENCE, TierScheme, load_tier_scheme
from workbench.phonetics.transitions import TRANSITION

TIER = "subphonemic"
TRANSITION_FRAMES = 3


class Subphoneme(NamedTuple):
    name: str
    unit: str  # the phone, or the part of a stop, through which it maps to each tier

    @property
    def is_transition(self) -> bool:
        return ">" in self.name


@cache
def _huckvale() -> TierScheme:
    return load_tier_scheme("huckvale", Path())


def _place(stop: str) -> str:
    return _huckvale().elements(ipa.closure_of(stop))[TRANSITION][0][:3]


def subphonemes(units: Sequence[str]) -> list[list[Subphoneme]]:
    """The labels of each of a word's units."""
    found, is_coda = [], False
    for before, unit, after in zip(["", *units], units, [*units[1:], ""], strict=False):
        if not ipa.is_vowel(unit):
            names = [f"-{_consonant('', unit)}" if is_coda else f"{_consonant(before, unit)}-"] if unit else [SILENCE]
        else:
            is_coda, classes = True, _huckvale().elements(unit)["non-obstruent"]
            opening = (
                [f"{_place(before)}>{classes[0]}"] if ipa.has_closure(before) and len(ipa.parts(before)) == 1 else []
            )
            closing = [f"{classes[-1]}>{_place(after)}"] if ipa.UNRELEASED in after else []
            names = [*opening, *([f"{unit}1", f"{unit}2"] if len(set(ipa.parts(unit))) > 1 else [unit]), *closing]
        found.append([Subphoneme(name, unit) for name in names])
    return found


def _consonant(before: str, unit: str) -> str:
    if ipa.UNRELEASED in unit:
        return f"{ipa.parts(unit)[0].ipa}.gap"
    if ipa.has_closure(unit) and len(ipa.parts(unit)) == 1:
        return f"{'s' * (before in ('p̚', 't̚', 'k̚'))}{unit}.burst"  # in an onset, only s makes a voiceless gap audible
    if unit in ("ɹ", "r") and before in ("t", "d"):
        return f"{before}.{unit}"
    return f"{unit}\u0325" if before in ("p", "t", "k") and ipa.manner(unit) in ("approximant", "lateral") else unit


def divided(units: Sequence[Label]) -> list[tuple[Label, Subphoneme]]:
    """Timed units as sub-phonemic labels: transitions have a fixed length, and a diphthong's halves are equal."""
    found = []
    for unit, parts in zip(units, subphonemes([unit.text for unit in units]), strict=True):
        fixed = min(TRANSITION_FRAMES / 100, unit.duration / 4)
        steady = [part for part in parts if not part.is_transition]
        start = unit.start
        for part in parts:
            length = fixed if part.is_transition else (unit.duration - fixed * (len(parts) - len(steady))) / len(steady)
            end = unit.end if part is parts[-1] else start + length
            found.append((unit._replace(start=start, end=end, text=part.name), part))
            start = end
    return found
