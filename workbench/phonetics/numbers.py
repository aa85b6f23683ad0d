"""Reading digits aloud."""

import re

_CURRENCIES = {"$": "dollars", "£": "pounds", "€": "euros"}


def number_readings(word: str, language: str) -> list[list[str]]:
    """The ways to say an English number. For other languages eSpeak NG reads digits itself."""
    from num2words import num2words

    match = re.fullmatch(r"([$£€]?)(\d[\d,]{0,17})(?:([.:])(\d{1,9}))?(%|st|nd|rd|th|'?s)?", word)
    if not language.startswith("en") or not (match or word == "&"):
        return []
    if not match:
        return [["and"]]
    currency, digits, point, fraction, suffix = match.groups("")
    number = int(digits.replace(",", ""))
    texts = [num2words(number, to="ordinal" if suffix in ("st", "nd", "rd", "th") else "cardinal")]
    texts += [texts[0].replace(" and ", " "), re.sub("^one (?=hundred|thousand)", "a ", texts[0])]
    texts += [num2words(number, to="year")] if len(digits) == 4 and number >= 1000 else []
    texts += [" ".join(map(num2words, digits))] if word.isdigit() and len(digits) > 1 else []
    if point == "." and not currency:
        texts = [f"{text} point {' '.join(map(num2words, fraction))}" for text in texts]
    rest = [num2words(int(fraction))] if fraction and int(fraction) and (point == ":" or currency) else []
    tail = " ".join(
        [*[_CURRENCIES[currency].removesuffix("s" * (number == 1))] * bool(currency), *rest] if currency else rest
    )
    texts = [re.sub("y$", "ie", text) + "s" if suffix in ("s", "'s") else text for text in texts]
    return [re.findall(r"[a-z]+", f"{text} {tail} {'percent' * (suffix == '%')}") for text in dict.fromkeys(texts)]
