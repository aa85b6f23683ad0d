"""The words by which events, headers and speakers are known in a transcript."""

import re
import tomllib
from functools import cache
from typing import Literal

from workbench.storage import RESOURCES

Kind = Literal["events", "pauses", "placeholders", "headings", "roles", "not_names"]


@cache
def _pattern(kind: Kind) -> re.Pattern[str]:
    lists = tomllib.loads((RESOURCES / "transcript-words.toml").read_text(encoding="utf-8"))
    return re.compile(rf"(?<!\w)(?:{'|'.join(lists[kind].split())})(?!\w)", re.IGNORECASE)


def is_one_of(kind: Kind, text: str) -> bool:
    return bool(_pattern(kind).fullmatch(text))


def mentions(kind: Kind, text: str) -> bool:
    return bool(_pattern(kind).search(text))
