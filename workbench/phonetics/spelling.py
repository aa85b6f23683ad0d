"""Pronunciations for words that no dictionary has, from eSpeak NG.

What it cannot read, it names ("Chinese letter", "glottal stop"). Such a word gets no pronunciation here.
"""

import re
import threading
from functools import cache
from typing import Any

import regex

from workbench.phonetics import ipa
from workbench.phonetics.languages import base_language, language_names
from workbench.phonetics.phone_sets import Phone

_ESPEAK = threading.Lock()  # The library has one global state.
_UNUSABLE = ("th", "my")  # These voices take the letters one by one, and give vowel signs as consonants.
_LANGUAGES_BY_SCRIPT = {  # Every voice reads Latin letters too, as English if need be.
    "Arabic": "ar fa sd ug ur",
    "Armenian": "hy hyw",
    "Bengali": "as bn bpy",
    "Cherokee": "chr",
    "Cyrillic": "ba be bg bs cv kaa kk ky mk nog ru sr tt uk uz",
    "Devanagari": "hi kok mr ne",
    "Ethiopic": "am ti",
    "Georgian": "ka",
    "Greek": "el grc",
    "Gujarati": "gu",
    "Gurmukhi": "pa",
    "Han": "cmn yue",
    "Hangul": "ko",
    "Hebrew": "he",
    "Hiragana": "ja",
    "Kannada": "kn",
    "Katakana": "ja",
    "Malayalam": "ml",
    "Myanmar": "shn",
    "Oriya": "or",
    "Shavian": "en",
    "Sinhala": "si",
    "Tamil": "ta",
    "Telugu": "te",
}
_TONAL = ("cmn", "yue", "hak", "vi", "shn")  # These voices write a tone's number after its vowel, and 3 as ɜ.
_LONGEST_SYLLABLE = 4  # A Chinese character that gets more phones than this has been read as its code point.
# Where a voice has no IPA for a sound, it writes its own name for it, which for Cantonese is Jyutping.
_MISWRITTEN = {
    "cmn": {
        **{"ts.": "ʈʂ", "ts.h": "ʈʂʰ", "s.": "ʂ", "χ": "x", "i.": "ɨ", "i̪": "ɨ", "o-": "ɤ", "ər": "ɚ", "onɡ": "ʊ ŋ"},
        **{"ɑ": "a", "ɑu": "au", "iɑ": "ia", "yi": "y", "yə": "y"},
    },
    "yue": {
        **{"p": "pʰ", "t": "tʰ", "k": "kʰ", "c": "tsʰ", "b": "p", "d": "t", "ɡ": "k", "z": "ts", "nɡ": "ŋ"},
        **{"aa": "aː", "aai": "aːi", "aau": "aːu", "a": "ɐ", "ai": "ɐi", "au": "ɐu", "e": "ɛ", "o": "ɔ", "oi": "ɔi"},
        **{"eo": "ɵ", "eoi": "ɵy", "oe": "œ", "yu": "y", "aanɡ": "aː ŋ", "anɡ": "ɐ ŋ", "enɡ": "ɛ ŋ", "inɡ": "ɪ ŋ"},
        **{"onɡ": "ɔ ŋ", "oenɡ": "œ ŋ", "unɡ": "ʊ ŋ"},
    },
    "ko": {"q": "k", "q-": "k", "tʃh": "tɕʰ"},
}


def ipa_phones(written: str) -> list[Phone]:
    """From IPA with spaces between phones. What is not one phone, such as əl, is taken letter by letter."""
    phones = []
    for token in written.split():
        stress = "".join(mark for mark in "ˈˌ" if mark in token)[:1]
        bare = ipa.canonical(re.sub(r'[ˈˌ"^\d.]', "", token))
        parts = [bare] if ipa.is_simple(bare) and bare[-1] != "ɹ" else re.findall(r".[ːʲʰ\u0300-\u036f]*", bare)
        phones += [Phone(part, part, stress if ipa.is_vowel(part) else "") for part in parts if ipa.parts(part)]
    return phones


def has_voice(language: str) -> bool:
    """Whether eSpeak NG can pronounce a language."""
    return language in language_names() and language not in _UNUSABLE


@cache
def _voice(language: str) -> Any:
    import espeakng_loader
    from phonemizer.backend import EspeakBackend
    from phonemizer.backend.espeak.wrapper import EspeakWrapper

    EspeakWrapper.set_library(espeakng_loader.get_library_path())
    EspeakWrapper.set_data_path(espeakng_loader.get_data_path())
    return EspeakBackend(language, with_stress=True, language_switch="keep-flags")


def _transcribed(text: str, language: str) -> str:
    """eSpeak NG's output: spaces part phones, bars part words, and "(en)" marks a change of language."""
    from phonemizer.separator import Separator

    with _ESPEAK:
        written = _voice(language).phonemize([text], separator=Separator(phone=" ", word="|"), strip=True)
    return " ".join(written).strip("| ")


@cache
def _can_read(letter: str, language: str) -> bool:
    """Whether a voice reads a letter's script."""
    if not letter.isalpha() or regex.match(r"[\p{Latin}\p{Common}]", letter):
        return True
    scripts = [name for name, codes in _LANGUAGES_BY_SCRIPT.items() if base_language(language) in codes.split()]
    if not any(regex.match(rf"\p{{{script}}}", letter) for script in scripts):
        return False
    return scripts != ["Han"] or len(_transcribed(letter, language).split()) <= _LONGEST_SYLLABLE


def _is_spelt_out(word: str, written: str) -> bool:
    """Whether a letter that the voice does not know has made it name each of the word's letters."""
    letters = [letter for letter in word if letter.isalpha()]
    if word.isascii() or not letters or any(map(str.isdigit, word)):
        return False
    if not regex.search(r"\p{Latin}", word) and "(en)" in written:
        return True
    if regex.search(r"[\p{Han}\p{Hangul}]", word):
        return False
    if len(letters) == 1:
        return bool(regex.match(r"\p{Latin}", word)) and len(written.split()) > 2
    return written.count("|") + 1 >= len(letters)


def _in_ipa(written: str, language: str) -> str:
    """eSpeak NG's output with nothing but IPA: no tone numbers, and each aspirate as one phone."""
    base, tokens, is_native = base_language(language), [], True
    if base == "ko":
        written = written.replace("tʃ h", "tʃh")
    if base == "ja":  # A long vowel is written twice.
        written = re.sub(r"(ä|e̞|o̞|ɯᵝ)\1", r"\1ː", written)
    if base == "yue":  # A stop that closes a syllable is plain, which Jyutping elsewhere writes as b, d or g.
        written = re.sub(r"(?<= )[ptk](?= *(\||$))", lambda stop: {"p": "b", "t": "d", "k": "ɡ"}[stop[0]], written)
    for token in re.findall(r"\([\w-]+\)|[^\s|()]+", written):
        if token.startswith("("):
            is_native = base_language(token.strip("()")) == base
            continue
        stress, sound = re.sub("[^ˈˌ]", "", token), re.sub(r"[ˈˌ\d]", "", token)
        if is_native:
            sound = sound.removesuffix("ɜ") if base in _TONAL else sound
            sound = _MISWRITTEN.get(base, {}).get(sound, sound)
        tokens.append(stress + re.sub("(?<=[ptkcqʈsʃɕ])h$", "ʰ", sound))
    return " ".join(tokens)


def espeak(word: str, language: str) -> list[Phone]:
    """A word's phones, without tones, or nothing if eSpeak NG cannot read it."""
    if not has_voice(language) or not all(_can_read(letter, language) for letter in word):
        return []
    if regex.fullmatch(r"[\p{Ll}\p{Lu}]", word):  # With nothing after it, a word of one letter gets the letter's name.
        written = _transcribed(f"{word} {word}", language).partition("|")[0]
    else:
        written = _transcribed(word, language)
    return [] if _is_spelt_out(word, written) else ipa_phones(_in_ipa(written, language))
