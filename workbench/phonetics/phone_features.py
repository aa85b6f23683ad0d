"""A phone as a weighted set of features, by which a model can score one that it has never heard."""

from collections import Counter
from functools import lru_cache

from workbench.phonetics import ipa
from workbench.phonetics.ipa import Letter

PAUSE_FEATURE = "pause"
LETTER = "letter "  # A feature that starts so names a whole letter, and covers what its other features do not.
# Each place of articulation is a blend of those that the training languages tell apart.
_PLACES = {
    "bilabial": {"labial": 1.0},
    "labiodental": {"labial": 0.7, "dental": 0.3},
    "dental": {"dental": 0.7, "alveolar": 0.3},
    "alveolar": {"alveolar": 1.0},
    "postalveolar": {"postalveolar": 1.0},
    "retroflex": {"postalveolar": 0.6, "alveolar": 0.4},
    "alveolopalatal": {"postalveolar": 0.5, "palatal": 0.5},
    "palatal": {"palatal": 0.7, "velar": 0.15, "postalveolar": 0.15},
    "velar": {"velar": 1.0},
    "uvular": {"velar": 0.5, "uvular": 0.5},
    "pharyngeal": {"uvular": 0.3, "glottal": 0.7},
    "glottal": {"glottal": 1.0},
}
_HEIGHTS = {
    "close": {"close": 1.0},
    "near-close": {"close": 0.5, "close-mid": 0.5},
    "close-mid": {"close-mid": 1.0},
    "mid": {"close-mid": 0.5, "open-mid": 0.5},
    "open-mid": {"open-mid": 1.0},
    "near-open": {"open-mid": 0.5, "open": 0.5},
    "open": {"open": 1.0},
}
_GLIDES = {"j": "i", "w": "u", "ɥ": "y", "ɰ": "ɯ"}  # Each sounds like a short form of its vowel.
_MARKS = {
    "ʰ": "aspirated",
    "ʱ": "aspirated",
    "ʲ": "palatalised",
    "ʷ": "rounded",
    "\u0303": "nasalised",
    "˞": "rhotic",
    "ˠ": "back",
    "ˤ": "back",
    "\u0334": "back",
}
_RHOTICS, _SIBILANTS, _DARK = "ɚɝɹɻ", "szʃʒʂʐɕʑ", "ɫʟ"
_CLICKS, _BREATHY, _CREAKY = "ʘǀǃǂǁ", "\u0324", "\u0330"
_VOICELESS, _VOICED = "\u0325\u030a", "\u032c"
GLOTTAL_HOLD = "ʔ" + ipa.UNRELEASED


def is_voiced(phone: str) -> bool:
    """By its first letter, unless a mark says otherwise."""
    if any(mark in phone for mark in _VOICELESS):
        return False
    return _VOICED in phone or ipa.parts(phone)[0].quality != "voiceless"


@lru_cache(maxsize=4096)
def features_of(phone: str) -> dict[str, float]:
    """The features of a simple phone in IPA. A stop is its release, unless it is marked as unreleased."""
    if not (letters := ipa.parts(phone)):
        return {PAUSE_FEATURE: 1.0}
    first, last, found = letters[0], letters[-1], Counter[str]()
    if first.manner == "vowel":
        found.update({"vowel": 1, "sonorant": 1})
        for letter, share in ((first, 0.6), (last, 0.4)):
            found.update({name: share * weight for name, weight in _quality(letter).items()})
        if first != last:
            found[f"glide to {last.place}"] = 1
    else:
        found.update(_consonant(last, is_voiced(phone), ipa.UNRELEASED in phone))
        found["affricate"] = first != last
    written = ipa.canonical(phone)
    # Neither aspiration nor rounding is heard during a closure.
    found.update({name: 1 for mark, name in _MARKS.items() if mark in written and ipa.UNRELEASED not in phone})
    found[
        LETTER + "".join(dict.fromkeys(each.ipa for each in letters)) + ipa.UNRELEASED * (ipa.UNRELEASED in phone)
    ] = 1
    return {name: float(weight) for name, weight in found.items() if weight}


def _quality(vowel: Letter) -> dict[str, float]:
    found = {vowel.place: 1.0, vowel.quality: 1.0, "rhotic": float(vowel.ipa in _RHOTICS)}
    for height, weight in _HEIGHTS[vowel.height].items():
        found |= {height: weight, f"{height} {vowel.place}": weight}
    return found


def _consonant(letter: Letter, is_voiced: bool, is_closure: bool) -> dict[str, float]:
    manner, voicing = letter.manner, "voiced" if is_voiced else "voiceless"
    if manner == "stop":
        manner = "glottal stop" if letter.place == "glottal" else "closure" if is_closure else "release"
    found = {manner: 1.0, voicing: 1.0, f"{voicing} {manner}": 1.0}
    found["obstruent" if letter.manner in ("stop", "fricative") else "sonorant"] = 1.0
    for place, weight in _PLACES[letter.place].items():
        found |= {place: weight, f"{place} {manner}": weight}
    if letter.ipa in _GLIDES:
        found |= _quality(ipa.letters()[_GLIDES[letter.ipa]])
    others = {"sibilant": _SIBILANTS, "rhotic": _RHOTICS, "back": _DARK}
    found |= {name: 1.0 for name, members in others.items() if letter.ipa in members}
    return found | {"tap or trill": float(manner in ("tap", "trill"))}


def tail_of(phone: str) -> str:
    """The sound that may end a consonant: its aspiration, or the silence of an ejective's or a click's closure."""
    letters, written = ipa.parts(phone), ipa.canonical(phone)
    if not letters or letters[0].manner not in ("stop", "fricative") or ipa.UNRELEASED in phone:
        return ""
    if "ʼ" in written or any(letter.ipa in _CLICKS for letter in letters):
        return GLOTTAL_HOLD
    if any(mark in written[1:] for mark in "ʰʱ" + _BREATHY):
        return "ɦ" if is_voiced(phone) else "h"
    return ""


def variants_of(phone: str) -> dict[str, float]:
    """How else a phone may sound, with the weight of each way. No training language has most of these phonations."""
    first, written = ipa.parts(phone)[0], ipa.canonical(phone)
    is_sonorant = first.manner not in ("stop", "fricative")
    if is_sonorant and not is_voiced(phone):
        return {first.ipa: 0.5, "h": 0.5}
    if is_sonorant and (_BREATHY in written or _CREAKY in written):
        return {"ɦ" if _BREATHY in written else "ʔ": 0.3}
    if first.manner in ("trill", "tap"):
        return {"ɾ" if first.manner == "trill" else "r": 0.5, "h": 0.1}
    if first.place == "pharyngeal":
        return {"ɑ": 0.2, "ʔ": 0.3} if is_voiced(phone) else {"h": 0.5, "χ": 0.5}
    return {}
