"""HTK label files. Times are in units of 100 ns."""

import re
from collections import defaultdict
from itertools import takewhile

from workbench.annotation.label import Label, Source
from workbench.annotation.model import Annotation
from workbench.annotation.tiling import tiled_annotation
from workbench.errors import ContentError
from workbench.formats.fields import loose_tier, numbered_lines, one_line_labels, span, to_number
from workbench.storage import decode

UNITS = 10_000_000
_FIELD = re.compile(r'"(?:\\.|[^"\\])*"(?=\s|$)|\S+')
_OCTAL = re.compile(r"(?:\\[0-3][0-7]{2})+")
# In X-SAMPA a backslash ends a symbol, as in r\' and ts\'. Only where it looks like part of a word is it an escape.
_ESCAPE = re.compile(r"""^\\(?=['"][^\W\d_])|\\(?='[^\W\d_])|(?<=[^\W\d_]{3})\\(?=['"]$)""")
_PLAIN = re.compile(r"""[^\s"'\\][^\s\\]*""")
_TIMED = re.compile(r"\s*\d+(\.\d+)?[ \t]+\d+(\.\d+)?[ \t]+\S+")
Line = tuple[int, str]


def matches(text: str) -> bool:
    return bool(_TIMED.match(text))


def parse(text: str) -> Annotation:
    return parse_lines(list(numbered_lines(text)))


def has_times(line: str) -> bool:
    """Whether a line opens with a time. A number on its own is a word."""
    first, *others = line.split()
    return bool(others) and to_number(first) is not None


def untimed_names(lines: list[Line]) -> list[str]:
    """The first alternative's labels, at the highest level that the lines have."""
    rows = [_FIELD.findall(line) for _, line in takewhile(lambda numbered: numbered[1].strip() != "///", lines)]
    levels = [[name, *(field for field in others if to_number(field) is None)] for name, *others in rows]
    depth = max(map(len, levels), default=0)
    return [_unescaped(names[-1]) for names in levels if len(names) == depth]


def parse_lines(lines: list[Line]) -> Annotation:
    """A line holds a label for each level that starts there, each with an optional score. /// starts an alternative."""
    in_seconds = any("." in "".join(line.split()[:2]) for _, line in lines)  # as some synthesis tools write them
    levels: dict[tuple[int, int], list[Label]] = defaultdict(list)
    alternative = 0
    for number, line in lines:
        if line.strip() == "///":
            alternative += 1
            continue
        fields = _FIELD.findall(line)
        start, end = span(fields, number, 1 if in_seconds else UNITS)
        names = fields[2:3] + [field for field in fields[3:] if to_number(field) is None]
        for level, name in enumerate(names):
            levels[alternative, level].append(Label(start, end, _unescaped(name), Source.UNKNOWN))
        for (owner, level), labels in levels.items():
            if owner == alternative and level >= max(1, len(names)):
                labels[-1] = labels[-1]._replace(end=end)
    return tiled_annotation([loose_tier(_level_name(*key), labels) for key, labels in levels.items()])


def _level_name(alternative: int, level: int) -> str:
    name = ("phones", "words")[level] if level < 2 else f"level {level + 1}"
    return f"{name} alternative {alternative + 1}" if alternative else name


def _unescaped(field: str) -> str:
    """HTK writes bytes beyond ASCII as octal, and escapes quotes. Other unquoted backslashes stay, for X-SAMPA."""
    if len(field) > 1 and field[0] == field[-1] == '"':
        return re.sub(f"({_OCTAL.pattern})|\\\\(.)", lambda m: _from_octal(m) if m[1] else m[2], field[1:-1])
    return _ESCAPE.sub("", without_octal(field))


def without_octal(text: str) -> str:
    return _OCTAL.sub(_from_octal, text)


def _from_octal(match: re.Match[str]) -> str:
    return decode(bytes(int(digits, 8) for digits in match[0].split("\\")[1:]))


def _escaped(text: str) -> str:
    return text if _PLAIN.fullmatch(text) else '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'


def render(annotation: Annotation) -> str:
    if annotation.start < 0:
        raise ContentError("HTK cannot hold times before zero")
    labels = (label for label in one_line_labels(annotation) if label.text)
    return "".join(f"{round(a.start * UNITS)} {round(a.end * UNITS)} {_escaped(a.text)}\n" for a in labels)
