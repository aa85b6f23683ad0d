"""A corpus's phone table: what its symbols mean, in its dictionary, its spelling table and its labels alike."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from workbench.phonetics import ipa
from workbench.phonetics.phone_sets import PhoneSet, built_in, guess_phone_set

_MOSTLY_SPELT = 0.8  # Labels are in a spelling table's symbols if it lists this share of them. This is a judgement.


@dataclass(frozen=True)
class PhoneTable:
    """What the settings say about symbols. Each method completes that with a guess, and returns the set to read by."""

    declared: PhoneSet | None = None
    label_map: Mapping[str, str] = field(default_factory=dict)
    spelt: Mapping[str, str] = field(default_factory=dict)  # the IPA of each symbol that a spelling table gives
    prefers_ipa: bool = False  # A few lines of IPA, such as "v y", could also be ARPABET.

    def _guessed(self, symbols: Collection[str]) -> PhoneSet:
        mapped = {self.label_map.get(symbol.strip(), symbol) for symbol in symbols}
        name = guess_phone_set(mapped)
        may_be_ipa = name == "arpabet" and built_in("ipa").fit(mapped) >= built_in(name).fit(mapped)
        return built_in("ipa" if self.prefers_ipa and may_be_ipa else name)

    def for_dictionary(self, symbols: Collection[str], sample: Sequence[Sequence[str]]) -> PhoneSet:
        """The set for a dictionary with these distinct symbols. `sample` holds the symbols of some of its lines."""

        def reads_most(phone_set: PhoneSet) -> bool:
            known = {symbol for symbol in symbols if phone_set.phone(symbol)}
            return 2 * sum(map(known.issuperset, sample)) >= len(sample)

        if self.is_spelt(symbols):
            return self._completed(self.declared or built_in("ipa"))
        is_declared = self.declared and reads_most(self._completed(self.declared, symbols))
        own = self.declared if self.declared and is_declared else self._guessed(symbols)
        return self._completed(own, reserved=[symbol for symbol in symbols if own.phone(symbol)])

    def for_labels(self, labels: Collection[str], dictionary_set: PhoneSet | None) -> PhoneSet:
        """The declared set, or that of the dictionary or spelling table if the labels are in it, or else a guess."""
        if self.declared and not (self.spelt and dictionary_set):
            return self._completed(self.declared)
        other = self._completed(self.declared or self._guessed(labels), reserved=self.spelt)
        if not (own := dictionary_set or (self._completed(built_in("ipa")) if self.spelt else None)):
            return other
        is_spelt = sum(label in self.spelt for label in labels) >= _MOSTLY_SPELT * len(labels)
        return own if is_spelt or own.fit(labels) >= other.fit(labels) else other

    def is_spelt(self, symbols: Collection[str]) -> bool:
        """Whether a dictionary's symbols are the spelling table's: most are in it, and none is its IPA for another."""
        sounds = set(self.spelt.values())
        if any(symbol not in self.spelt and ipa.canonical(symbol) in sounds for symbol in symbols):
            return False
        return 2 * sum(symbol in self.spelt for symbol in symbols) > len(symbols)

    def _completed(self, phone_set: PhoneSet, reserved: Collection[str] = ()) -> PhoneSet:
        """A set with the label map, and with the spelling table's symbols but for those that are `reserved`."""
        spelt = {symbol: sound for symbol, sound in self.spelt.items() if symbol not in reserved}
        marks = {symbol: sound for symbol, sound in spelt.items() if ipa.is_marks(sound)}
        phones = {symbol: sound for symbol, sound in spelt.items() if symbol not in marks}
        changes = {
            "phones": phone_set.phones | phones,
            "marks": phone_set.marks | marks,
            "label_map": phone_set.label_map | dict(self.label_map),
        }
        return phone_set.model_copy(update=changes) if spelt or self.label_map else phone_set
