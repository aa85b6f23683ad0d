"""Writing pronunciations from CMUdict or eSpeak NG in the symbols of the user's dictionary."""

from collections.abc import Iterable
from functools import cache

from workbench.phonetics import ipa
from workbench.phonetics.dictionary import Dictionary, Pronunciation
from workbench.phonetics.phone_sets import NOISE, Phone, PhoneSet, built_in, guess_phone_set

# A dictionary of so many words is taken to hold every sound of its language. This is a judgement, fitted to no data.
_COMPLETE = 2000
_PRIMARY_STRESS = ("1", "ˈ", '"')
_NOT_IN_CMUDICT = ("ux", "ix", "hv", "nx", "em", "en", "eng", "el", "dx", "q")


class Notation:
    """A complete dictionary lends its nearest phones. Any other only lends its way of writing, and changes no sound."""

    def __init__(self, dictionary: Dictionary, phone_set: PhoneSet | None, is_american: bool) -> None:
        phones = [phone for phone in dictionary.phones.values() if phone.ipa != NOISE.ipa]
        self._by_sound = {phone.ipa: phone for phone in phones}
        self._by_stress = {(phone.ipa, phone.stress): phone for phone in phones}
        self.is_complete = bool(phones) and len(dictionary) >= _COMPLETE
        self.phone_set = _set_of(phones, phone_set, is_american)

    def written(self, phones: Iterable[Phone]) -> Pronunciation:
        return tuple(map(self._nearest if self.is_complete else self._same, phones))

    def _own(self, sound: str, stress: str) -> Phone | None:
        """The dictionary's symbol for a sound with a level of stress."""
        levels = _PRIMARY_STRESS if stress in _PRIMARY_STRESS else (stress, "0")
        return next(filter(None, (self._by_stress.get((sound, level)) for level in (*levels, ""))), None)

    def _nearest(self, phone: Phone) -> Phone:
        """A phone without a tone takes none from the dictionary's."""
        sound = ipa.nearest(phone.ipa, self._by_sound)
        own = self._own(sound, phone.stress) or self._by_sound[sound]
        if ipa.tone(own.ipa) and not ipa.tone(phone.ipa):
            return self.phone_set.phone_as_written(self.phone_set.without(ipa.TONES, own.symbol)) or own
        return own

    def _same(self, phone: Phone) -> Phone:
        if self.phone_set is built_in("arpabet"):
            return phone if _is_arpabet(phone) else _in_arpabet(phone)
        if own := self._own(phone.ipa, phone.stress):
            return own
        if self.phone_set is built_in("ipa") and not _is_arpabet(phone):
            return phone
        symbol = self.phone_set.spell(phone._replace(stress=""))
        return phone._replace(symbol=symbol or phone.ipa, stress="")


def _set_of(phones: list[Phone], chosen: PhoneSet | None, is_american: bool) -> PhoneSet:
    """The phone set in which a dictionary is written, or without one, that of the language's usual source."""
    if is_american and all(_is_arpabet(phone._replace(symbol=phone.symbol.upper())) for phone in phones):
        return built_in("arpabet")
    if all(ipa.canonical(phone.symbol.strip("ˈˌ")) == phone.ipa for phone in phones):
        return built_in("ipa")
    symbols = [phone.symbol for phone in phones]
    return chosen if chosen and all(map(chosen.phone, symbols)) else built_in(guess_phone_set(symbols))


@cache
def _is_arpabet(phone: Phone) -> bool:
    """Whether a phone is written in ARPABET. A letter that means the same in IPA counts only as a capital."""
    own = built_in("arpabet").phone(phone.symbol)
    return bool(own and own.ipa == phone.ipa != phone.symbol)


@cache
def plain(phone: Phone) -> Phone:
    """A phone with its symbol as its set spells it, without stress."""
    arpabet = built_in("arpabet").phone(phone.symbol)
    return arpabet if arpabet and arpabet.ipa == phone.ipa else phone._replace(symbol=phone.symbol.strip(phone.stress))


@cache
def _in_arpabet(phone: Phone) -> Phone:
    arpabet = built_in("arpabet")
    symbols = {sound: symbol for symbol, sound in arpabet.phones.items() if symbol not in _NOT_IN_CMUDICT}
    symbol = symbols[ipa.nearest({"ɾ": "t", "ʔ": "t", "ɜː": "ɝ", "ɐ": "ə"}.get(phone.ipa, phone.ipa), symbols)]
    stress = {"ˈ": "1", "ˌ": "2"}.get(phone.stress, "0") if ipa.is_vowel(phone.ipa) else ""
    return arpabet.phone_as_written({"ax": "AH0", "axr": "ER0"}.get(symbol, symbol.upper() + stress)) or NOISE
