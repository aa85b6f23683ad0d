"""Reading a tier's labels a whole column at a time, from a text file in which all of them are laid out alike.

The first label in a block shows what stands between the values, and NumPy checks that the others have just the same.
Any ContentError from here means only that the file is irregular. `TextReader` then reads it, or says what is wrong.
"""

import codecs
import re
import struct
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial
from itertools import count as counting
from typing import BinaryIO

import msgspec
import numpy as np

from workbench.annotation.label_array import Array, Labels
from workbench.errors import ContentError
from workbench.formats.praat_values import STRING, TokenReader, unquoted

BLOCK_BYTES = 500_000  # This bounds both memory and the wait for other threads.
_WIDEST = 64  # No number may have so many bytes, and texts that do are cut out one by one.
_HEADER = b'File type = "ooTextFile'
_TEXT = STRING.pattern.encode()
_TOKEN = re.compile(rb"(?:[ \t\r\n]++|[A-Za-z\[=][!-~]*+)*+(%b|[\d<-][!-~]*+)(?=[ \t\r\n])" % _TEXT)
_REST_OF_LINE = re.compile(rb"[ \t\r]*+\n")

# Each line has two groups: what precedes its value, and what follows it.
_NAME = rb"[ \t]*+(?:[a-z]++ ?= )?"
_INDEX_LINE = rb"(?:([ \t]*+[a-z]++ ?\[)\d++(\]:?[ \t\r]*+\n))?"
_TIME_LINE = rb"(%b)[\d.eE+-]++([ \t\r]*+\n)" % _NAME
_TEXT_LINE = rb'(%b")[^"]*+(?:""[^"]*+)*+("[ \t\r]*+\n)' % _NAME
_POINT = re.compile(_INDEX_LINE + _TIME_LINE + _TEXT_LINE)
_INTERVAL = re.compile(_INDEX_LINE + _TIME_LINE * 2 + _TEXT_LINE)
_NUMBERS = msgspec.json.Decoder(list[float])


def _require(condition: object) -> None:
    if not condition:
        raise ContentError("irregular")


def utf8_blocks(file: BinaryIO) -> Iterator[bytes]:
    """The content of a Praat text file in UTF-8, without its byte order mark."""
    first = file.read(100)
    blocks = iter(partial(file.read, BLOCK_BYTES), b"")
    if first.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF16_LE)):
        file.seek(0)
        blocks = (text.encode() for text in codecs.iterdecode(blocks, "utf-16"))
        first = next(blocks, b"")
    first = first.removeprefix(codecs.BOM_UTF8)
    _require(first.startswith(_HEADER))
    yield first
    yield from blocks


class ColumnReader(TokenReader):
    def __init__(self, file: BinaryIO) -> None:
        self._blocks = utf8_blocks(file)
        self._data, self._at = b"", 0

    def fault(self, cause: str) -> ContentError:
        return ContentError(cause)

    def _read_more(self) -> bool:
        if block := next(self._blocks, b""):
            self._data, self._at = self._data[self._at :] + block, 0
        return bool(block)

    def _match(self, pattern: re.Pattern[bytes]) -> re.Match[bytes]:
        while not (match := pattern.match(self._data, self._at)):
            if len(self._data) - self._at > BLOCK_BYTES or not self._read_more():
                raise self.fault("irregular")
        return match

    def _next(self, wanted: str) -> str:
        match = self._match(_TOKEN)
        self._at = match.end()
        return _decoded(match[1])

    def finish(self) -> None:
        """Check that only white space is left, since anything else may show the file to be in another encoding."""
        _require(not self._data[self._at :].strip() and not any(map(bytes.strip, self._blocks)))

    def labels(self, count: int, is_points: bool) -> Labels:
        self._at = self._match(_REST_OF_LINE).end()
        labels, done = Labels.blank(count), 0
        places: dict[bytes, int] = defaultdict(counting().__next__)
        while done < count:
            block = self._next_block(count - done, is_points)
            rows = labels.rows[done : done + block.count]
            rows["start"], rows["end"] = block.times(is_points)
            rows["text"] = block.codes(places)
            done += block.count
        _require((labels.starts <= labels.ends).all())
        return Labels(labels.rows, _unescaped(list(places)))

    def _next_block(self, most: int, is_points: bool) -> "_Block":
        first = self._match(_POINT if is_points else _INTERVAL)
        length = len(first[0])
        size = min(2 * most * length, BLOCK_BYTES + length)  # A short tier must not cost the search of a whole block.
        data = memoryview(self._data)[self._at : self._at + size]
        frame = [part for part in first.groups() if part is not None]
        characters = np.frombuffer(data, np.uint8)
        line_ends = np.flatnonzero(characters == ord("\n"))
        try:
            block = _Block(data, line_ends, frame[::2], frame[1::2], most)
        except ContentError:  # Some line ends may lie within texts.
            is_quoted = np.flatnonzero(characters == ord('"')).searchsorted(line_ends) % 2 == 1
            block = _Block(data, line_ends[~is_quoted], frame[::2], frame[1::2], most)
        self._at += block.size
        return block


class _Block:
    """As many whole labels as some bytes hold, up to `most`. Each line of a label has its opening and its closing."""

    def __init__(self, data: memoryview, line_ends: Array, openings: list[bytes], closings: list[bytes], most: int):
        lines = len(openings)
        self.count = min(most, len(line_ends) // lines)
        _require(self.count)
        following = line_ends[: self.count * lines] + 1
        self.size = int(following[-1])
        self._data = b"".join([data[: self.size], openings[0], bytes(_WIDEST)])
        _require(self._data.find(b"\0") == self.size + len(openings[0]))
        # These have a row for each line of a label, and a column for each label.
        preceding = np.concatenate([[0], following[:-1]])
        self._starts = np.add(preceding.reshape(-1, lines).T, [[len(part)] for part in openings], order="C")
        self._ends = np.subtract(following.reshape(-1, lines).T, [[len(part)] for part in closings], order="C")
        self._lengths = self._ends - self._starts
        _require(self._lengths.min() >= 0)
        self._longest = self._lengths.max(axis=1).tolist()
        for ends, closing, opening in zip(self._ends, closings, [*openings[1:], openings[0]], strict=True):
            if (between := closing + opening) != b"\n":
                _require(self._pieces(ends, len(between)).tobytes() == between * self.count)
        if openings[0].endswith(b"["):
            _require(self._values(0, self._longest[0] + 1, b"0").tobytes().isdigit())

    def _pieces(self, starts: Array, width: int) -> Array:
        return np.ndarray(len(self._data) - width + 1, f"V{width}", self._data, strides=(1,))[starts]

    def _values(self, line: int, width: int, padding: bytes) -> Array:
        """The values on one line of each label, as rows of `width` bytes."""
        _require(width <= _WIDEST)
        values = self._pieces(self._starts[line], width).view(np.uint8)
        values ^= ord(padding)
        values &= _masks(width).take(self._lengths[line]).view(np.uint8)
        values ^= ord(padding)
        return values.reshape(self.count, width)

    def times(self, is_points: bool) -> tuple[Array, Array]:
        width = max(self._longest[-2 if is_points else -3 : -1]) + 1
        ends = self._values(-2, width, b" ")
        if is_points:
            return (times := _numbers(ends)), times
        starts = self._values(-3, width, b" ")
        if starts[1:].tobytes() == ends[:-1].tobytes():  # Neighbours that meet share one number.
            times = _numbers(np.concatenate([starts[:1], ends]))
            return times[:-1], times[1:]
        return _numbers(starts), _numbers(ends)

    def codes(self, places: dict[bytes, int]) -> Array:
        """Each text's place in a table that adds any that it lacks."""

        def looked_up(texts: list[bytes]) -> Array:
            return np.fromiter(map(places.__getitem__, texts), np.uint32, len(texts))

        if (width := max(8, self._longest[-1] + 1)) > _WIDEST:
            spans = zip(self._starts[-1].tolist(), self._ends[-1].tolist(), strict=True)
            return looked_up([self._data[start:end] for start, end in spans])
        texts = self._values(-1, width, b"\0").view(f"S{width}").ravel()
        if width > 8:
            return looked_up(texts.tolist())
        # Texts as short as phones recur so often that it pays to look each up only once.
        firsts = _first_equals(texts.view(np.uint64))
        is_first = firsts == np.arange(self.count)
        codes = np.empty(self.count, np.uint32)
        codes[is_first] = looked_up(texts[is_first].tolist())
        return codes[firsts]


def _first_equals(keys: Array) -> Array:
    """For each key, the index of the first that equals it, or else its own index if another key took its hash."""
    indices, table = np.arange(len(keys)), np.full(1 << 12, len(keys))
    hashes = (keys * 0x9E3779B97F4A7C15 >> 52).astype(np.intp)  # This is Fibonacci hashing to 12 bits.
    np.minimum.at(table, hashes, indices)
    firsts = table[hashes]
    return np.where(keys[firsts] == keys, firsts, indices)


@cache
def _masks(width: int) -> Array:
    """For each length below `width`, the bytes that let so many through."""
    return (np.tri(width, k=-1, dtype=np.uint8) * 255).view(f"V{width}").ravel()


def _numbers(rows: Array) -> Array:
    """The numbers in rows of bytes that end in a space. They are parsed as one JSON list, which is exact and fast."""
    rows[:-1, -1] = ord(",")
    try:
        found = _NUMBERS.decode(b"".join([b"[", rows.data, b"]"]))
    except msgspec.DecodeError as error:
        raise ContentError("irregular") from error
    _require(len(found) == len(rows))
    numbers = np.frombuffer(bytearray(struct.pack(f"{len(found)}d", *found)))  # This is twice as fast as np.array.
    for index in np.flatnonzero(numbers == 0):  # JSON drops the sign of -0.
        numbers[index] = float(rows[index, :-1].tobytes())
    return numbers


def _decoded(data: bytes) -> str:
    return data.decode().replace("\r\n", "\n").replace("\r", "\n")


def _unescaped(written: list[bytes]) -> tuple[str, ...]:
    """The texts that stood between quotes. None holds a zero byte, so that can divide them."""
    if not written:
        return ()
    joined = b"\0".join(written)
    if (inner := unquoted(f'"{_decoded(joined)}"')) is None:
        raise ContentError("irregular")
    texts = tuple(inner.split("\0"))
    _require(b"\r" not in joined or len(set(texts)) == len(texts))
    return texts
