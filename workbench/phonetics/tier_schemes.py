"""Tier schemes: tables from phones to each tier's elements."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from workbench.errors import FileError
from workbench.formats.tables import read_table
from workbench.phonetics import ipa
from workbench.phonetics.transitions import CLASSES, TRANSITION
from workbench.storage import RESOURCES

SILENCE = "sil"
BUILT_IN = ("huckvale", "features")
Elements = dict[str, tuple[str, ...]]  # by tier; several elements share the phone's time equally


@dataclass(frozen=True)
class TierScheme:
    """The transition tier's column holds broad classes, from whose junctions its elements follow."""

    tiers: tuple[str, ...]
    rows: dict[str, Elements]  # by IPA; silence is ""
    path: Path | None = field(default=None, compare=False)  # of a user's own table, which may leave phones out
    _found: dict[str, Elements] = field(default_factory=dict, compare=False)

    def elements(self, phone: str) -> Elements:
        """A phone that the table lacks goes with the most similar one, or a diphthong with its two ends."""
        if phone not in self._found:
            self._found[phone] = self.rows.get(phone) or self._inferred(phone)
        return self._found[phone]

    def _inferred(self, phone: str) -> Elements:
        letters = ipa.parts(phone)
        plain = "".join(letter.ipa for letter in letters) + ipa.UNRELEASED * (ipa.UNRELEASED in phone)
        if ipa.UNRELEASED in phone and not any(ipa.UNRELEASED in row for row in self.rows):
            return self.elements(letters[0].ipa)  # a table of whole stops gives the closure its stop's elements
        if plain in self.rows or len(set(letters)) < 2:
            return self.rows[ipa.nearest(plain, self.rows)]
        first, last = self.elements(letters[0].ipa), self.elements(letters[-1].ipa)
        if letters[0].manner != "vowel":  # once released, an affricate is its fricative
            return last
        joined = {tier: tuple(key for key, _ in groupby(first[tier] + last[tier])) for tier in self.tiers}
        return joined | ({TRANSITION: ("diphthong",)} if TRANSITION in joined else {})

    def silent_element(self, tier: str) -> str:
        return "SIL" if tier == TRANSITION else self.elements("")[tier][0]

    def check_covers(self, phones: Iterable[str]) -> None:
        """Refuse a user's table that leaves the elements of any of these IPA phones to a guess.

        A table that lists all that a built-in one does has a near neighbour for any phone, and is not refused.
        """
        if not self.path or any(load_tier_scheme(name, Path()).rows.keys() <= self.rows.keys() for name in BUILT_IN):
            return
        unsettled = {phone.replace(ipa.UNRELEASED, "") for phone in set(phones) if not self._settles(phone)}
        if unsettled:
            cause = f"does not say which elements these phones have: {' '.join(sorted(unsettled))}. Add each to a row"
            raise FileError(self.path, cause)

    def _settles(self, phone: str) -> bool:
        """Whether a phone is listed, or is made of letters that are each listed or of a class that is not divided."""
        letters = ipa.parts(phone)
        if phone in self.rows or "".join(letter.ipa for letter in letters) in self.rows:
            return True
        deciding = letters if letters[0].manner == "vowel" else letters[-1:]  # an affricate goes with its fricative
        return all(letter.ipa in self.rows or self._is_class_undivided(letter) for letter in deciding)

    def _is_class_undivided(self, letter: ipa.Letter) -> bool:
        """Whether the table shows that all phones of a letter's broad class have the elements that it would get."""
        classes: dict[str, list[tuple[ipa.Letter, Elements]]] = defaultdict(list)
        for phone, elements in self.rows.items():
            if len(letters := ipa.parts(phone)) == 1 and ipa.UNRELEASED not in phone:
                classes[_broad_class(letters[0])].append((letters[0], elements))
        own = classes.get(_broad_class(letter), [])
        if not own or any(elements != self.elements(letter.ipa) for _, elements in own):
            return False
        if letter.manner == "vowel":  # a few similar vowels do not speak for the rest
            heights = {member.height for member, _ in own}
            return bool(heights & {"close", "near-close"} and heights & {"open", "near-open"})
        # A table that tells the places of some consonants apart may mean to for all.
        consonants = (members for name, members in classes.items() if name != "vowel")
        return all(elements == members[0][1] for members in consonants for _, elements in members)


def _broad_class(letter: ipa.Letter) -> str:
    if letter.manner in ("stop", "fricative"):
        return f"{letter.quality} {letter.manner}"
    return letter.manner if letter.manner in ("vowel", "nasal") else "approximant"


def load_tier_scheme(name: str, folder: Path, to_ipa: Callable[[str], str | None] = lambda label: None) -> TierScheme:
    """A built-in scheme, or a table relative to `folder` that lists phones in IPA or in labels that `to_ipa` knows."""
    is_own = name not in BUILT_IN
    path = folder / name if is_own else RESOURCES / "tier_schemes" / f"{name}.tsv"
    table = read_table(path, "phones")
    tiers = tuple(column for column in (table[0] if table else ()) if column != "phones")
    if not tiers:
        raise FileError(path, "needs a column for each tier beside “phones”, and a row for each group of phones")
    if taken := {"phones", "monophones", "words", "candidates"} & {tier.lower() for tier in tiers}:
        raise FileError(path, f"a tier cannot be called “{taken.pop()}”")
    rows: dict[str, Elements] = {}
    for row in table:
        elements = {tier: (row[tier],) if tier == TRANSITION else tuple(row[tier].split()) for tier in tiers}
        if blank := [tier for tier in tiers if not row[tier]]:
            raise FileError(path, f"the row for “{row['phones']}” has no element for “{blank[0]}”")
        if TRANSITION in row and row[TRANSITION] not in CLASSES:
            raise FileError(path, f"“{row[TRANSITION]}” is not one of the transition classes: {', '.join(CLASSES)}")
        for label in row["phones"].split():
            phone = "" if label == SILENCE else to_ipa(label) if is_own else None
            if phone is None and not ipa.parts(label):
                raise FileError(path, f"“{label}” is neither in the corpus's phone set nor an IPA phone")
            if rows.setdefault(ipa.canonical(label) if phone is None else phone, elements) != elements:
                raise FileError(path, f"“{label}” is in two rows")
    rows.setdefault("", {tier: ("silence",) if tier == TRANSITION else ("SIL",) for tier in tiers})
    return TierScheme(tiers, rows, path if is_own else None)
