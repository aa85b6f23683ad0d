"""Praat's backslash trigraphs, which are three ASCII characters that it draws as one symbol."""

import re
from functools import cache

from workbench.storage import RESOURCES

_TRIGRAPH = re.compile(r"\\[^\\\n]{2}")


@cache
def _symbols() -> dict[str, str]:
    """The table holds what Praat 6.1.38 makes of each pair of characters after a backslash."""
    lines = (RESOURCES / "trigraphs.tsv").read_text(encoding="utf-8").splitlines()[1:]
    return {trigraph: symbol for trigraph, _, symbol in (line.partition("\t") for line in lines)}


def without_trigraphs(text: str) -> str:
    """The text as Praat shows it. A backslash that opens no trigraph stays."""
    return _TRIGRAPH.sub(lambda match: _symbols().get(match[0], match[0]), text) if "\\" in text else text
