"""Praat TextGrids: long, short, chronological and binary are read; long is written."""

from collections.abc import Iterator
from functools import lru_cache
from operator import methodcaller
from pathlib import Path

from workbench.annotation.label import Label, Source
from workbench.annotation.model import Annotation, Tier, start_of
from workbench.formats.fields import check_count
from workbench.formats.praat_values import BINARY, LABELS_AT_ONCE, STRING, BinaryReader, Reader, TextReader, read_label
from workbench.storage import decode, read_bytes, read_text

_CHRONOLOGICAL = "Praat chronological TextGrid text file"


def read(path: Path) -> Annotation:
    return parse(read_bytes(path))


def parse(data: bytes) -> Annotation:
    if data.startswith(BINARY):
        return _read_grid(BinaryReader(data))
    text = decode(data)
    reader = TextReader(text)
    if "ooTextFile" not in text[:200] and _CHRONOLOGICAL not in text[:200]:
        raise reader.fault("not a TextGrid: Praat's header is missing" if text.strip() else "the file is empty")
    return _read_chronological(reader) if reader.string() == _CHRONOLOGICAL else _read_grid(reader)


def has_comments(path: Path) -> bool:
    """Whether someone wrote remarks in the file, outside its labels."""
    data = read_bytes(path)
    if data.startswith(BINARY) or b"!" not in data:
        return False
    text = read_text(path)
    return _CHRONOLOGICAL not in text[:200] and "!" in STRING.sub("", text)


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
    return Annotation(tuple(map(_filled, headings, labels)), start, end)


def _read_heading(reader: Reader) -> Tier:
    kind = reader.class_name()
    if kind not in ("IntervalTier", "TextTier"):
        raise reader.fault(f"expected IntervalTier or TextTier, found “{kind}”")
    return Tier(reader.string(), (), reader.number(), reader.number(), is_points=kind == "TextTier")


def _filled(heading: Tier, labels: list[Label]) -> Tier:
    if not labels and not heading.is_points:
        labels = [Label(heading.start, heading.end, "", Source.UNKNOWN)]  # as Praat does
    return heading.with_labels(sorted(labels, key=start_of))


def render(annotation: Annotation) -> Iterator[str]:
    """In parts."""
    escaped = methodcaller("replace", '"', '""')
    time = lru_cache(maxsize=4)(_time)  # an interval's end is the next one's start
    yield (
        'File type = "ooTextFile"\nObject class = "TextGrid"\n\n'
        f"xmin = {time(annotation.start)} \nxmax = {time(annotation.end)} \n"
        f"tiers? <exists> \nsize = {len(annotation.tiers)} \nitem []: \n"
    )
    for number, tier in enumerate(annotation.tiers, 1):
        kind, items = ("TextTier", "points") if tier.is_points else ("IntervalTier", "intervals")
        yield (
            f'    item [{number}]:\n        class = "{kind}" \n        name = "{escaped(tier.name)}" \n'
            f"        xmin = {time(tier.start)} \n        xmax = {time(tier.end)} \n"
            f"        {items}: size = {len(tier.labels)} \n"
        )
        for first in range(0, len(tier.labels), LABELS_AT_ONCE):
            lines = []
            for index, label in enumerate(tier.labels[first : first + LABELS_AT_ONCE], first + 1):
                if tier.is_points:
                    body = f"number = {time(label.start)} \n            mark"
                else:
                    body = f"xmin = {time(label.start)} \n            xmax = {time(label.end)} \n            text"
                lines.append(f'        {items} [{index}]:\n            {body} = "{escaped(label.text)}" \n')
            yield "".join(lines)


def _time(seconds: float) -> str:
    return repr(float(seconds)).removesuffix(".0")
