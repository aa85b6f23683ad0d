"""Sorting vowels into classes, such as Wells's lexical sets, by tables of rules that a user can replace."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from workbench.corpus.corpus import Corpus
from workbench.datasets.utterances import Segment
from workbench.formats.tables import Cell, read_table
from workbench.phonetics import ipa
from workbench.phonetics.phone_features import is_voiced
from workbench.storage import RESOURCES

EDGE = "#"
_BUILT_IN = {"lexical_set": "wells.tsv", "labov_class": "labov.tsv"}
_CORONAL = ("dental", "alveolar", "postalveolar", "retroflex")
_ENDINGS = ("", "s", "'s", "es", "d", "ed", "ing", "r", "er", "est", "ly", "ers")
Rule = tuple[str, dict[str, frozenset[str]]]


@cache
def _names(phone: str) -> frozenset[str]:
    """All that a rule may call a phone."""
    if not (parts := ipa.parts(phone)):
        return frozenset([EDGE])
    kinds = [parts[0].manner, parts[0].place, "voiced" if is_voiced(phone) else "voiceless"]
    kinds += ["consonant"] * (parts[0].manner != "vowel") + ["coronal"] * (parts[0].place in _CORONAL)
    return frozenset([ipa.canonical(phone), *kinds])


def _stems(word: str) -> frozenset[str]:
    word = word.casefold().replace("’", "'").strip('.,;:!?"“” ')
    stems = [word.removesuffix(ending) for ending in _ENDINGS if word.endswith(ending)]
    return frozenset([*stems, *([word[:-3] + "e"] if word.endswith("ing") else [])])


def _rules(path: Path) -> list[Rule]:
    def options(column: str, cell: str) -> frozenset[str]:
        given = cell.casefold().split() if column == "words" else cell.split()
        return frozenset([*given, *map(ipa.canonical, given)])

    rows = read_table(path, "class", lower_case=True)
    return [
        (row["class"], {name: options(name, cell) for name, cell in row.items() if cell and name != "class"})
        for row in rows
    ]


class VowelClasses:
    """The built-in tables are for English with ARPABET's vowels. A table that the settings name serves any phones."""

    def __init__(self, corpus: Corpus) -> None:
        settings, conventions = corpus.catalogue.settings, corpus.conventions
        is_american = conventions.phone_set_name in ("arpabet", "timit") and settings.language.lower().startswith("en")
        self._tables: dict[str, list[Rule]] = {}
        for (column, built_in), own in zip(
            _BUILT_IN.items(), (settings.lexical_sets, settings.labov_classes), strict=True
        ):
            if own or is_american:
                self._tables[column] = _rules(
                    corpus.catalogue.home / own if own else RESOURCES / "vowel_classes" / built_in
                )
        self._known: dict[tuple[object, ...], dict[str, Cell]] = {}

    def of(self, vowel: Segment, earlier: Sequence[str], later: Sequence[str], word: str) -> dict[str, Cell]:
        """A vowel's class by each table's first rule that fits, given the IPA on each side of it in its word."""
        previous, (following, then, *_) = earlier[-1] if earlier else "", [*later, "", ""]
        if (key := (vowel.symbol, vowel.stress, previous, following, then, word)) not in self._known:
            facts = {
                "previous": _names(previous),
                "next": _names(following),
                "then": _names(then),
                "words": _stems(word),
            }
            facts |= {"vowel": _names(vowel.ipa) | {vowel.symbol}, "stress": frozenset([vowel.stress])}

            def fits(conditions: dict[str, frozenset[str]]) -> bool:
                return all(facts[name] & wanted for name, wanted in conditions.items() if name in facts)

            self._known[key] = {
                column: next((name for name, conditions in rules if fits(conditions)), "")
                for column, rules in self._tables.items()
            }
        return self._known[key]
