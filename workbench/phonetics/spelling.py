"""Pronunciations for words that no dictionary has, from eSpeak NG."""

import re
import threading
from functools import cache
from typing import Any

from workbench.errors import UsageError
from workbench.phonetics import ipa
from workbench.phonetics.phone_sets import Phone

_ESPEAK = threading.Lock()  # the library has one global state


def ipa_phones(written: str) -> list[Phone]:
    """From IPA with spaces between phones. What is not one phone, such as əl, is taken letter by letter."""
    phones = []
    for token in written.split():
        stress = "".join(mark for mark in "ˈˌ" if mark in token)[:1]
        bare = ipa.canonical(re.sub(r'[ˈˌ"^\d.]', "", token))
        parts = [bare] if ipa.parts(bare) and bare[-1] != "ɹ" else re.findall(r".[ːʲʰ\u0300-\u036f]*", bare)
        phones += [Phone(part, part, stress if ipa.is_vowel(part) else "") for part in parts if ipa.parts(part)]
    return phones


@cache
def _voice(language: str) -> Any:
    import espeakng_loader
    from phonemizer.backend import EspeakBackend
    from phonemizer.backend.espeak.wrapper import EspeakWrapper

    EspeakWrapper.set_library(espeakng_loader.get_library_path())
    EspeakWrapper.set_data_path(espeakng_loader.get_data_path())
    if not EspeakBackend.is_supported_language(language):
        raise UsageError(
            f"No pronunciations are known for the language “{language}”; give a dictionary or a spelling table."
        )
    return EspeakBackend(language, with_stress=True, language_switch="remove-flags")


def espeak(word: str, language: str) -> list[Phone]:
    from phonemizer.separator import Separator

    with _ESPEAK:
        written = _voice(language).phonemize([word], separator=Separator(phone=" ", word="|"), strip=True)
    return ipa_phones(" ".join(written).replace("|", " "))
