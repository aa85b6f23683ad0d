"""Telling Western European text from another code page's that has been read as Windows-1252."""

import re

# The letters beyond ASCII that one word may hold. Icelandic is left out, since Turkish comes out in its letters.
_ALPHABETS = (
    "àâçéèêëîïôùûüÿœ",  # French
    "äöüßé",  # German
    "áéíóúüñ",  # Spanish
    "áàâãçéêíóôõú",  # Portuguese
    "àçéèíïóòúüìù",  # Catalan and Italian
    "åäöæøé",  # the Nordic languages
    "æðøçœ",  # IPA
)
_WORD = re.compile(r"(?<![A-Za-z\x80-\U0010ffff])[A-Za-z]*+[\x80-\U0010ffff][A-Za-z\x80-\U0010ffff]*+")
_PUNCTUATION = re.compile(r"\A[¿¡«‹„‚]+|[»›ªº²³®™]\Z|[‘’“”–—…•·°´«»£€§©±×\xa0\xad]")
_UNLIKE_ANY_LANGUAGE = re.compile(
    r"[^\x00-\x7f]{4}|\A[^\x00-\x7f]{3}\Z"  # Other scripts come out as accented letters only.
    r"|[a-z][À-Þ]|[ÂÃ]\Z"  # So do UTF-8 and the Macintosh's quotation marks, with capitals out of place.
    r"|ì[a-z]|\Aè[a-z]|è[aeiou]|õ(?!e)|[aeiou]æ\Z|iê\Z"  # These are ě, č, ő, ć and ę in Central European text.
)


def garbled_word(text: str) -> str:
    """The first word that no Western European language would spell so, or "" if there is none."""
    for word in dict.fromkeys(_WORD.findall(text)):
        for part in _PUNCTUATION.split(word):
            letters = {letter for letter in part.lower() if not letter.isascii()}
            if _UNLIKE_ANY_LANGUAGE.search(part) or not any(letters <= set(alphabet) for alphabet in _ALPHABETS):
                return word
    return ""
