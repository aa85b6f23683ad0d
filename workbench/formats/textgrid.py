"""Praat TextGrids: long, short, chronological and binary are read; long is written."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import compress
from pathlib import Path

import msgspec
import numpy as np

from workbench.annotation.label import Label, Source
from workbench.annotation.label_array import Array, Labels
from workbench.annotation.model import Annotation, Tier
from workbench.errors import ContentError
from workbench.formats.fields import check_count
from workbench.formats.praat_columns import BLOCK_BYTES, ColumnReader, utf8_blocks
from workbench.formats.praat_values import BINARY, LABELS_AT_ONCE, STRING, BinaryReader, Reader, TextReader, read_label
from workbench.storage import decode, encoding_for, opened, read_bytes, read_text

_CHRONOLOGICAL = "Praat chronological TextGrid text file"


def read(path: Path) -> Annotation:
    """A regular text file is read fast and a block at a time. `parse` takes any other, and finds any fault."""
    with opened(path) as file, suppress(ContentError, UnicodeError):
        reader = ColumnReader(file)
        reader.string()
        annotation = _read_grid(reader)
        reader.finish()
        return annotation
    return parse(read_bytes(path), encoding_for(path))


def parse(data: bytes, encoding: str = "") -> Annotation:
    if data.startswith(BINARY):
        return _read_grid(BinaryReader(data))
    text = decode(data, encoding)
    reader = TextReader(text)
    if "ooTextFile" not in text[:200] and _CHRONOLOGICAL not in text[:200]:
        raise reader.fault("not a TextGrid: Praat's header is missing" if text.strip() else "the file is empty")
    return _read_chronological(reader) if reader.string() == _CHRONOLOGICAL else _read_grid(reader)


def has_comments(path: Path) -> bool:
    """Whether someone wrote remarks in the file, outside its labels."""
    with opened(path) as file:
        if not any(b"!" in block for block in iter(partial(file.read, BLOCK_BYTES), b"")):
            return False
        file.seek(0)
        if file.read(len(BINARY)) == BINARY:
            return False
        file.seek(0)
        with suppress(ContentError, UnicodeError):
            if _are_all_exclamations_quoted(utf8_blocks(file)):
                return False
    text = read_text(path)
    return _CHRONOLOGICAL not in text[:200] and "!" in STRING.sub("", text)


def _are_all_exclamations_quoted(blocks: Iterator[bytes]) -> bool:
    earlier_quotes = 0
    for block in blocks:
        quotes, marks = (np.flatnonzero(np.frombuffer(block, np.uint8) == ord(sign)) for sign in '"!')
        if ((earlier_quotes + quotes.searchsorted(marks)) % 2 == 0).any():
            return False
        earlier_quotes += len(quotes)
    return earlier_quotes % 2 == 0


def _read_grid(reader: Reader) -> Annotation:
    if (kind := reader.class_name()) != "TextGrid":
        raise reader.fault(f"a Praat {kind}, not a TextGrid")
    start, end = reader.number(), reader.number()
    tiers, total = [], 0
    for _ in range(reader.count() if reader.exists() else 0):
        heading, count = _read_heading(reader), reader.count()
        check_count(total := total + count)
        tiers.append(_filled(heading, reader.labels(count, heading.is_points)))
    return Annotation(tuple(tiers), start, end)


def _read_chronological(reader: "TextReader") -> Annotation:
    start, end = reader.number(), reader.number()
    headings = [_read_heading(reader) for _ in range(reader.count())]
    labels: list[list[Label]] = [[] for _ in headings]
    total = 0
    while reader.has(1):
        check_count(total := total + 1)
        index = reader.count() - 1
        if index not in range(len(headings)):
            raise reader.fault(f"there is no tier {index + 1}")
        labels[index].append(read_label(reader, headings[index].is_points))
    return Annotation(tuple(map(_filled, headings, map(Labels.of, labels))), start, end)


def _read_heading(reader: Reader) -> Tier:
    kind = reader.class_name()
    if kind not in ("IntervalTier", "TextTier"):
        raise reader.fault(f"expected IntervalTier or TextTier, found “{kind}”")
    return Tier(reader.string(), (), reader.number(), reader.number(), is_points=kind == "TextTier")


def _filled(heading: Tier, labels: Labels) -> Tier:
    if not labels and not heading.is_points:
        return heading.with_labels([Label(heading.start, heading.end, "", Source.UNKNOWN)])  # Praat does the same.
    is_ordered = (labels.starts[:-1] <= labels.starts[1:]).all()
    return heading.with_labels(labels if is_ordered else labels.where(labels.starts.argsort(kind="stable")))


def render(annotation: Annotation) -> Iterator[bytes]:
    """The long text form in UTF-8, a part at a time."""
    yield (
        'File type = "ooTextFile"\nObject class = "TextGrid"\n\n'
        f"xmin = {_time(annotation.start)} \nxmax = {_time(annotation.end)} \n"
        f"tiers? <exists> \nsize = {len(annotation.tiers)} \nitem []: \n"
    ).encode()
    for number, tier in enumerate(annotation.tiers, 1):
        kind, items = ("TextTier", "points") if tier.is_points else ("IntervalTier", "intervals")
        yield (
            f'    item [{number}]:\n        class = "{kind}" \n        name = "{_escaped(tier.name)}" \n'
            f"        xmin = {_time(tier.start)} \n        xmax = {_time(tier.end)} \n"
            f"        {items}: size = {len(tier.labels)} \n"
        ).encode()
        yield from _rendered_labels(tier)


def _rendered_labels(tier: Tier) -> Iterator[bytes]:
    text_lines = _text_lines(tier.labels, "mark" if tier.is_points else "text")
    for first in range(0, len(tier.labels), LABELS_AT_ONCE):
        labels = tier.labels[first : first + LABELS_AT_ONCE]
        indices = _listed(msgspec.json.encode(list(range(first + 1, first + len(labels) + 1))))
        starts, texts = _times(labels.starts), text_lines[labels.codes].tolist()
        if tier.is_points:
            yield _interleaved(len(labels), b"        points [", indices, b"]:\n            number = ", starts, texts)
            continue
        do_meet = labels.starts[1:].tobytes() == labels.ends[:-1].tobytes()
        ends = starts[1:] + _times(labels.ends[-1:]) if do_meet else _times(labels.ends)
        columns = indices, b"]:\n            xmin = ", starts, b" \n            xmax = ", ends, texts
        yield _interleaved(len(labels), b"        intervals [", *columns)


def _text_lines(labels: Labels, name: str) -> Array:
    """For each text that is in use, at its place in the table, all that follows a label's last time."""
    lines, is_used = np.empty(len(labels.texts), object), np.zeros(len(labels.texts), bool)
    is_used[labels.codes] = True
    opening = f' \n            {name} = "'
    lines[is_used] = [f'{opening}{_escaped(text)}" \n'.encode() for text in compress(labels.texts, is_used.tolist())]
    return lines


def _interleaved(count: int, *columns: bytes | list[bytes]) -> bytes:
    """So many rows, one after another. A column that is not a list is the same in every row."""
    parts = [b"" if isinstance(column, list) else column for column in columns] * count
    for place, column in enumerate(columns):
        if isinstance(column, list):
            parts[place :: len(columns)] = column
    return b"".join(parts)


def _escaped(text: str) -> str:
    return text.replace('"', '""')


def _listed(json_list: bytes) -> list[bytes]:
    return json_list[1:-1].split(b",")


def _times(seconds: Array) -> list[bytes]:
    """Each as `_time` gives it. JSON has the same digits, many times faster, but not the same exponents or ends."""
    times = _listed(msgspec.json.encode(seconds.tolist()))
    is_plain = (np.abs(seconds) >= 1e-4) & (seconds != np.rint(seconds))  # All beyond 1e16 are whole.
    for index in np.flatnonzero(~is_plain).tolist():
        times[index] = _time(seconds[index]).encode()
    return times


def _time(seconds: float) -> str:
    return repr(float(seconds)).removesuffix(".0")
