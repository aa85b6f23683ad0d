"""Taking the speaker's name and the time stamp off the front of each line of a typed transcript."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from workbench.formats.transcripts.model import CLOCK, seconds
from workbench.formats.transcripts.vocabulary import is_one_of

_TO = r"\s*(?:--?>|[-–—])\s*"
_SECONDS = r"\d+\.\d+s?"
# Each form has two groups, a start and an optional end. The last is f4's, whose tenths follow a hyphen.
STAMP = re.compile(
    rf"[\[(<{{]\s*({CLOCK})(?:{_TO}({CLOCK}))?\s*[\])>}}]|\[({_SECONDS})(?:{_TO}({_SECONDS}))?\]|#({CLOCK})(?:-\d+)?#()"
)
_BARE_STAMP = re.compile(rf"({CLOCK})(?:{_TO}({CLOCK}))?(?=\s|\Z)")
_NAME = r"[^\W_][\w\u0300-\u036f\u0900-\u0dff.'’#-]{0,24}(?: [\w\u0300-\u036f\u0900-\u0dff.'’#-]{1,24}){0,3}"
_ANY_STAMP = rf"[\[(]?{CLOCK}[\])]?"
_PREFIX = re.compile(
    rf"(?:>>|[-–—*]+)?\s*(?P<name>{_NAME})(?: \([^\d()]{{1,30}}\))?(?:\s*(?P<stamp>{_ANY_STAMP}))?"
    r"(?P<mark>\**(?: ?:\**(?:\s+|\Z)|：|\t+)|:(?=[^\d:/]))"
)
_NAME_AND_STAMP = re.compile(
    rf"(?P<name>{_NAME})\s+(?P<stamp>{_ANY_STAMP})|(?P<first>{_ANY_STAMP})\s+(?P<last>{_NAME})"
)
SENTENCE_END = re.compile(r"[.?!…。？！।][\"'”’»)\]]*\Z")
_NAME_IN_LINE = re.compile(r"(?<=[.?!…]) +(?=(\w+): +(\S))")
_LINE_NUMBER = re.compile(r"\s*(\d{1,4})[.)]?(?:\s|\Z)")
_PARTICLES = ("de", "la", "del", "da", "van", "von", "der", "bin", "al", "of")


class Line(NamedTuple):
    whole: str
    text: str
    name: str = ""
    start: float | None = None
    end: float | None = None
    is_name_doubtful: bool = False  # It is in lower case, or lacks a colon and a space, so it may be a spoken word.


def split_lines(texts: Sequence[str]) -> list[Line]:
    """One for each of `texts`. A name that comes only once, and may well be a spoken word, stays in the text."""
    texts = [text.strip() for text in _without_line_numbers(texts)]
    has_bare_stamps = _has_bare_stamps(texts)
    unnamed = [_stamped(Line(text, text), has_bare_stamps) for text in texts]
    lines = [_named(line, has_bare_stamps) for line in unnamed]
    filled = [index for index, text in enumerate(texts) if text]
    for index, following in pairwise(filled):
        if not lines[following].name and lines[following].start is None and not STAMP.search(texts[following]):
            lines[index] = _as_caption(texts[index]) or lines[index]
    counts = Counter(line.name.casefold() for line in lines if line.name)
    is_all_named = counts.total() == len(filled) > 1 and len(counts) > 1

    def is_speaker(line: Line) -> bool:
        is_common = counts[line.name.casefold()] > 1 and len(counts) > 1
        return not line.is_name_doubtful or is_common or (is_all_named and (": " in line.whole or "\t" in line.whole))

    return [line if is_speaker(line) else plain for line, plain in zip(lines, unnamed, strict=True)]


def one_turn_a_line(texts: Sequence[str]) -> list[str]:
    """Break up a paragraph such as "Ann: Hi. Bo: Hello. Ann: Bye.", in which a speaker's name comes again."""
    opening = {prefix["name"] for text in texts if (prefix := _PREFIX.match(text))}

    def broken(text: str) -> list[str]:
        if not _PREFIX.match(text) or not any(gap[1] in opening for gap in _NAME_IN_LINE.finditer(text)):
            return [text]
        return _NAME_IN_LINE.sub(lambda gap: "\n" if is_turn(gap[1], gap[2]) else gap[0], text).split("\n")

    def is_turn(name: str, first_letter: str) -> bool:
        is_name = looks_like_name(name) and not is_one_of("not_names", name) and not is_one_of("headings", name)
        return is_name and (name in opening or not first_letter.islower())

    return [part for text in texts for part in broken(text)]


def looks_like_name(text: str) -> bool:
    words = text.split()
    is_capitalised = all(not word[0].islower() or word in _PARTICLES for word in words)
    return bool(re.fullmatch(_NAME, text)) and is_capitalised and not words[0][0].islower()


def times_in(stamp: re.Match[str]) -> tuple[float, float | None]:
    start, *end = (seconds(time) for time in stamp.groups() if time)
    return start, end[0] if end else None


def _without_line_numbers(texts: Sequence[str]) -> Sequence[str]:
    """Numbers are the lines' own if they count up, and a speaker's name follows one. Otherwise they may be spoken."""
    found = [match for text in texts if (match := _LINE_NUMBER.match(text))]
    steps = sum(int(second[1]) == int(first[1]) + 1 for first, second in pairwise(found))
    if 2 * steps < len(found) or not any(_PREFIX.match(match.string[match.end() :].strip()) for match in found):
        return texts
    return [text[match.end() :] if (match := _LINE_NUMBER.match(text)) else text for text in texts]


def _has_bare_stamps(texts: Sequence[str]) -> bool:
    """One line that opens with 9:05 may be telling the time."""
    found = [match for text in texts if (match := _BARE_STAMP.match(text))]
    return len(found) > 1 or any(not re.fullmatch(r"(?:[1-9]|0[1-9]|[12]\d):\d\d", match[0]) for match in found)


def _stamped(line: Line, has_bare_stamps: bool) -> Line:
    if not (stamp := STAMP.match(line.text) or (_BARE_STAMP.match(line.text) if has_bare_stamps else None)):
        return line
    start, end = times_in(stamp)
    return line._replace(text=line.text[stamp.end() :].lstrip(" \t:–—-"), start=start, end=end)


def _named(line: Line, has_bare_stamps: bool) -> Line:
    if not (prefix := _PREFIX.match(line.text)) or is_one_of("not_names", name := prefix["name"]):
        return line
    is_code = bool(re.fullmatch(r"[^\W\d]+[ _-]?\d+", name))
    is_known = is_one_of("roles", name) or is_one_of("headings", name)
    is_name = is_code or is_known or (looks_like_name(name) and not name.isdigit())
    if not is_name and " " in name:
        return line
    if prefix["mark"].startswith("\t"):
        is_clear = line.start is not None
    else:
        is_clear = prefix["mark"] != ":" or prefix.end() == len(line.text)
    line = line._replace(text=line.text[prefix.end() :], name=name, is_name_doubtful=not (is_name and is_clear))
    if prefix["stamp"]:
        return line._replace(start=seconds(prefix["stamp"].strip("[]()")))
    return line if line.start is not None else _stamped(line, has_bare_stamps)


def _as_caption(text: str) -> Line | None:
    """A line such as "Speaker 1  0:03", which transcription services put above each turn."""
    if not (match := _NAME_AND_STAMP.fullmatch(text)):
        return None
    name, stamp = match["name"] or match["last"], match["stamp"] or match["first"]
    if not looks_like_name(name) or name.endswith(".") or is_one_of("not_names", name):
        return None
    return Line(text, "", name, seconds(stamp.strip("[]()")))
