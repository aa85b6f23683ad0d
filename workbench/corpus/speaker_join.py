"""Matching names in a table to names in a corpus, which seldom agree to the letter."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass


def folded(name: str) -> str:
    """Return a name without its case, Unicode form, leading zeros, edge spaces or kind of slash."""
    plain = unicodedata.normalize("NFKC", name).casefold().replace("\\", "/").strip().strip("/")
    return re.sub(r"(?<!\d)0+(?=\d)", "", plain)


def _endings(name: str) -> list[str]:
    """Return a folded path, and then the same without each more of its parent folders."""
    parts = folded(name).split("/")
    return ["/".join(parts[first:]) for first in range(len(parts))]


@dataclass(frozen=True)
class Join:
    keys: dict[str, str]  # the table's key for each name that has one
    ambiguous: dict[str, list[str]]  # names that fit several keys, or share one with another name, and those keys
    unmatched_names: list[str]
    unmatched_keys: list[str]


def join(names: Iterable[str], keys: Iterable[str]) -> Join:
    """Pair names with a table's keys: exactly, then when folded, then without parent folders on one side.

    A pair is made only if neither of the two fits another equally well.
    """
    free_names, free_keys = dict.fromkeys(names), dict.fromkeys(keys)
    paired: dict[str, str] = {}
    ambiguous: dict[str, list[str]] = {}

    def pair(name_forms: Callable[[str], list[str]], key_forms: Callable[[str], list[str]]) -> None:
        by_form, claims = defaultdict(list), defaultdict(list)
        for key in free_keys:
            for form in key_forms(key):
                by_form[form].append(key)
        for name in list(free_names):
            if fitting := next(filter(None, map(by_form.get, name_forms(name))), None):
                ambiguous[name] = fitting
                claims[fitting[0]].append(name)
                del free_names[name]
        for claimants in claims.values():
            fitting = ambiguous[claimants[0]]
            if len(claimants) == len(fitting) == 1:
                paired[claimants[0]] = ambiguous.pop(claimants[0])[0]
            for key in fitting:
                free_keys.pop(key, None)

    pair(lambda name: [name], lambda key: [key])
    pair(lambda name: [folded(name)], lambda key: [folded(key)])
    pair(_endings, lambda key: [folded(key)])
    pair(lambda name: [folded(name)], _endings)
    return Join(paired, ambiguous, list(free_names), list(free_keys))


def listed(names: Iterable[str], most: int = 10) -> str:
    """Return the first few names in quotation marks, and how many more there are."""
    names = list(names)
    shown = ", ".join(f"“{name}”" for name in names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown


def join_notes(found: Join, table: str) -> list[str]:
    """Return sentences that name whatever could not be joined between speakers and the rows of `table`."""
    notes = []
    if found.ambiguous:
        keys = dict.fromkeys(key for fitting in found.ambiguous.values() for key in fitting)
        notes.append(f"In {table}, {listed(keys)} cannot be matched one to one with {listed(found.ambiguous)}.")
    if found.unmatched_names:
        notes.append(f"Speakers who are not in {table}: {listed(found.unmatched_names)}.")
    if found.unmatched_keys:
        notes.append(f"In {table}, but matching no speaker here: {listed(found.unmatched_keys)}.")
    return notes
