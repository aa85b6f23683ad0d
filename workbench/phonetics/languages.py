"""The languages that eSpeak NG has voices for, and the many ways in which people name them."""

import re
from functools import cache
from pathlib import Path

AMERICAN = "en-us"
PHONETIC = "ipa"  # In this language, each word is written as its own IPA.
# These choices differ from eSpeak NG's own, or settle a name that several of its voices share.
_PREFERRED = {
    **dict.fromkeys(("en", "english", "en-ca", "american english", "us english"), AMERICAN),
    **dict.fromkeys(("british english", "en-uk", "en-au", "en-nz", "en-ie", "en-za", "en-in"), "en-gb"),
    **dict.fromkeys(("zh", "chinese"), "cmn"),
    **dict.fromkeys(("zh-hk", "zh-mo"), "yue"),
    **dict.fromkeys(("es-ar", "es-cl", "es-co", "es-pe", "es-us", "es-ve", "mexican spanish"), "es-419"),
    "brazilian portuguese": "pt-br",
    "french": "fr-fr",
    "farsi": "fa",
}


@cache
def _voices() -> list[tuple[str, list[str]]]:
    """Each voice's name and its codes, of which the first is its own. The files are read without loading eSpeak NG."""
    import espeakng_loader

    voices = []
    for path in sorted((Path(espeakng_loader.get_data_path()) / "lang").rglob("*")):
        text = path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
        names, codes = re.findall(r"^name\s+(.*\S)", text, re.M), re.findall(r"^language\s+(\S+)", text, re.M)
        if names and codes:
            voices.append((names[0], codes))
    return voices


def language_names() -> dict[str, str]:
    """The English name of each language by its code, in the order of the names."""
    names: dict[str, str] = {}
    for name, codes in sorted(_voices()):
        names.setdefault(codes[0], name)
    return names


def base_language(code: str) -> str:
    """A language's code without its region or script."""
    return code.partition("-")[0]


@cache
def language_code(written: str) -> str:
    """eSpeak NG's code for a language given as `fr`, `de-DE`, `deu` or `French`. Any other is kept, in lower case."""
    wanted = " ".join(written.lower().replace("_", "-").split())
    if wanted in (AMERICAN, PHONETIC):
        return wanted
    codes = {code.lower(): own[0] for _, own in reversed(_voices()) for code in own}
    codes |= {code.lower(): code for code in language_names()} | _PREFERRED
    if wanted in codes:
        return codes[wanted]
    if re.fullmatch(r"[a-z]{2,3}(-[a-z\d]+)*", wanted):
        from icu4py.locale import Locale

        locale = Locale(wanted.replace("-", "_"))  # ICU turns a three-letter code into a two-letter one.
        tags = f"{locale.language}-{locale.country}".lower(), locale.language
        return next((codes[tag] for tag in tags if tag in codes), wanted)
    words = set(re.findall(r"\w+", wanted))
    named = [code for code, name in language_names().items() if words <= set(re.findall(r"\w+", name.lower()))]
    return min(named, key=len) if words and named else wanted
