"""CHAT, the format of CHILDES and TalkBank. Only the main tiers are speech."""

import re

from workbench.errors import ContentError
from workbench.formats.transcripts.model import Passage, Transcript

_MAIN_TIER = re.compile(r"^\*([^:\s]+):\s*(.*(?:\n[\t ].*)*)", re.MULTILINE)
_BULLET = re.compile(r"[\x15•·](?:%\w+:\"[^\"]*\"_)?(\d+)_(\d+)-?[\x15•·]")  # Its times are in milliseconds.
_REWRITES = (
    (r"\[[^\[\]]*\]|[<>⌈⌉⌊⌋‹›^ˈˌ]|\([\d.:]+\)|&\*\S+|&[{}]\S+", ""),  # These are codes, scopes and pauses.
    (r"(?<!\S)(?:\+\S*|0\S*|www)(?!\S)|@[\w:$]+", ""),  # These are terminators, omitted words and the kinds of word.
    (r"\(\w+\)", ""),  # In "(be)cause", the part in brackets was not said.
    (r"&=(\S+)", lambda event: f"(({event[1].replace(':', ' ')}))"),
    (r"(?<!\S)(?:xxx?|yyy?)(?!\S)", "[xxx]"),
    (r"&\+(\S+)", r"\1-"),
    (r"&[-~]?(?=\w)", ""),
    (r"(?<=\w)[+_](?=\w)", " "),
)


def matches(text: str) -> bool:
    return bool(re.match(r"\s*@(?:UTF8|Begin)\b", text))


def parse(text: str) -> Transcript:
    if not (tiers := _MAIN_TIER.findall(text)):
        raise ContentError("holds no utterances: no line starts with a speaker's code, such as *CHI:")
    passages = []
    for speaker, content in tiers:
        *timed, rest = _BULLET.split(content)
        for said, start, end in zip(timed[::3], timed[1::3], timed[2::3], strict=True):
            passages.append(Passage(speaker, _spoken(said), int(start) / 1000, int(end) / 1000))
        passages.append(Passage(speaker, _spoken(rest)))
    passages = [passage for passage in passages if re.search(r"\w", passage.text)]
    return Transcript(passages, is_timed=all(passage.end is not None for passage in passages))


def _spoken(text: str) -> str:
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    return " ".join(text.split())
