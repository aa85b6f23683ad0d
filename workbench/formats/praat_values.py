"""Reading numbers, texts and labels in turn from Praat's text and binary files."""

import re
import struct
from abc import ABC, abstractmethod
from collections.abc import Iterable
from itertools import chain, islice, repeat
from math import isfinite
from operator import le
from typing import Protocol

from workbench.annotation.label import Label, Source
from workbench.annotation.label_array import Labels
from workbench.errors import ContentError
from workbench.formats.fields import to_number

# As in Praat, only numbers, "strings" and <flags> are data. Other words, and the rest of a line after !, are comment.
_COMMENT = r'\s*+(?:(?:[^\s"!<\d+-]\S*+|![^\n]*+)\s*+)*+'
_USUAL = (
    r' \n(?:            (?:xmax|text) = |        intervals \[\d++]:\n            xmin = )(?=[\d"])'  # only for speed
)
_TOKEN = re.compile(f"(?:{_USUAL}|{_COMMENT})" r'("[^"]*+(?:""[^"]*+)*+"\S*+|\S++|\Z)')
STRING = re.compile(r'"[^"]*+(?:""[^"]*+)*+"')
_UNIT = re.compile(r"(?<=[\d.])(?:[a-zA-Z]+|!.*)$")  # Praat ignores what trails a number, as in "0.5s"
_TEXT_AT_ONCE, LABELS_AT_ONCE = 500_000, 4000  # which bounds both memory and the wait for other threads
BINARY = b"ooBinaryFile"


class Reader(Protocol):
    def number(self) -> float: ...
    def count(self) -> int: ...
    def string(self) -> str: ...
    def class_name(self) -> str: ...
    def exists(self) -> bool: ...
    def labels(self, count: int, is_points: bool) -> Labels: ...
    def fault(self, cause: str) -> ContentError: ...


def read_label(reader: Reader, is_point: bool) -> Label:
    start = reader.number()
    end = start if is_point else reader.number()
    if end < start:
        raise reader.fault(f"the interval ends ({end}) before it starts ({start})")
    return Label(start, end, reader.string(), Source.UNKNOWN)


def unquoted(token: str) -> str | None:
    return token[1:-1].replace('""', '"') if STRING.fullmatch(token) else None


class TokenReader(ABC):
    """A reader of text, which makes values of the tokens that a subclass finds."""

    @abstractmethod
    def fault(self, cause: str) -> ContentError: ...

    @abstractmethod
    def _next(self, wanted: str) -> str: ...

    def _mismatch(self, wanted: str, token: str) -> ContentError:
        return self.fault(f"expected {wanted}, found {token.splitlines()[0][:40]}")

    def number(self) -> float:
        return self._number(self._next("a number"))

    def _number(self, token: str) -> float:
        if (value := to_number(_UNIT.sub("", token))) is None:
            raise self._mismatch("a number", token)
        return value

    def count(self) -> int:
        value = self._number(token := self._next("a number"))
        if not value.is_integer():
            raise self._mismatch("a count", token)
        return max(0, int(value))

    def string(self) -> str:
        if (text := unquoted(token := self._next("a quoted text"))) is None:
            raise self._mismatch("a text between quotes, with any quote inside it doubled", token)
        return text

    class_name = string

    def exists(self) -> bool:
        flag = self._next("<exists>")
        if flag not in ("<exists>", "<absent>"):
            raise self._mismatch("<exists>", flag)
        return flag == "<exists>"


class TextReader(TokenReader):
    def __init__(self, text: str) -> None:
        self._text, self._reached = text, 0
        self._tokens: list[str] = []
        self._at = self._dropped = 0
        self._texts: dict[str, str | None] = {}

    def has(self, count: int) -> bool:
        """Whether so many more tokens follow. The text is tokenised a part at a time, and never cut within a string."""
        size = _TEXT_AT_ONCE
        while len(self._tokens) - self._at < count and self._reached < len(self._text):
            end = self._text.find("\n", self._reached + size) + 1 or len(self._text)
            tokens = list(filter(None, _TOKEN.findall(self._text, self._reached, end)))
            if end < len(self._text) and any(t[0] == '"' and not STRING.match(t) for t in set(tokens)):
                size *= 2
                continue
            self._tokens[: self._at] = []
            self._tokens += tokens
            self._at, self._dropped, self._reached = 0, self._dropped + self._at, end
        return len(self._tokens) - self._at >= count

    def fault(self, cause: str) -> ContentError:
        """An error at the token last read."""
        token = next(islice(_TOKEN.finditer(self._text), max(0, self._dropped + self._at - 1), None))
        position = min(token.start(1), len(self._text.rstrip()))
        return ContentError(cause, self._text.count("\n", 0, position) + 1)

    def _next(self, wanted: str) -> str:
        is_there = self.has(1)
        self._at += 1
        if not is_there:
            raise self.fault(f"the file ends where {wanted} should be")
        return self._tokens[self._at - 1]

    def labels(self, count: int, is_points: bool) -> Labels:
        sizes = (min(LABELS_AT_ONCE, count - first) for first in range(0, count, LABELS_AT_ONCE))
        return Labels.of(chain.from_iterable(self._some_labels(size, is_points) for size in sizes))

    def _some_labels(self, count: int, is_points: bool) -> Iterable[Label]:
        # Whole columns convert several times faster; reading one by one then finds any fault's line.
        width = 2 if is_points else 3
        is_sound, tokens = self.has(count * width), self._tokens[self._at : self._at + count * width]
        firsts, lasts, quoted = tokens[::width], tokens[width - 2 :: width], tokens[width - 1 :: width]
        self._texts.update((token, unquoted(token)) for token in set(quoted).difference(self._texts))
        texts = list(map(self._texts.get, quoted))
        try:
            starts = list(map(float, firsts))
            # Neighbours that meet share one number.
            ends = [*starts[1:], float(lasts[-1])] if firsts[1:] == lasts[:-1] else list(map(float, lasts))
            is_sound &= None not in texts and isfinite(sum(starts) + sum(ends)) and all(map(le, starts, ends))
        except (ValueError, IndexError):
            is_sound = False
        if not is_sound:
            return [read_label(self, is_points) for _ in range(count)]
        self._at += len(tokens)
        return map(Label, starts, ends, map(str, texts), repeat(Source.UNKNOWN))


class BinaryReader:
    def __init__(self, data: bytes) -> None:
        self._data, self._at = data, len(BINARY)

    def fault(self, cause: str) -> ContentError:
        return ContentError(f"byte {self._at}: {cause}")

    def _take(self, size: int) -> bytes:
        if self._at + size > len(self._data):
            raise self.fault("the file ends early")
        self._at += size
        return self._data[self._at - size : self._at]

    def number(self) -> float:
        if not isfinite(value := struct.unpack(">d", self._take(8))[0]):
            raise self.fault("a time is undefined")
        return value

    def count(self) -> int:
        return int.from_bytes(self._take(4))

    def class_name(self) -> str:
        return self._take(self._take(1)[0]).decode("latin-1")

    def exists(self) -> bool:
        return self._take(1) != b"\0"

    def string(self) -> str:
        length = int.from_bytes(self._take(2))
        if length != 0xFFFF:
            return self._take(length).decode("latin-1")
        units = b""
        for _ in range(int.from_bytes(self._take(2))):  # counted in characters, some of which take two units
            unit = self._take(2)
            units += unit + self._take(2) if 0xD8 <= unit[0] <= 0xDB else unit
        return units.decode("utf-16-be", "replace")

    def labels(self, count: int, is_points: bool) -> Labels:
        return Labels.of(read_label(self, is_points) for _ in range(count))
