"""Tables with a row for each utterance: a spreadsheet with headed columns, or FAVE's five without a header."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from unicodedata import normalize

from workbench.errors import ContentError
from workbench.formats.transcripts.model import CLOCK, Passage, Transcript, seconds

Rows = Sequence[Sequence[str]]
Columns = dict[str, int]
_UNIT = r"(?:[ _.-]*(?:time|s|secs?|seconds|ms|msec|milliseconds|hh:mm:ss\S*|ss\.msec))*"
# For each kind of column, the headings that it may have, best first.
_HEADINGS = {
    "text": (
        "text|transcript(?:ion)?|orthography|texto|texte",
        "(?:utterance|sentence)[ _]?text",
        "utterance|sentence",
        "speech|content|dialogue|annotation|words",
    ),
    "speaker": (
        "speaker(?:[ _]?name)?|participant|talker|who|hablante|locuteur|sprecher",
        "name|(?:speaker|spk)[ _]?id|spk|tier",
    ),
    "start": (f"(?:start|begin|beg|onset|from|[tx]min|inicio|début){_UNIT}", f"time(?: ?stamp|code)?{_UNIT}"),
    "end": (f"(?:end|stop|offset|to|[tx]max|fin|ende){_UNIT}",),
    "duration": (f"(?:duration|dur){_UNIT}",),
    "file": ("(?:(?:audio|sound|wav)[ _]?)?file(?:[ _]?name)?|recording|audio|wav|path",),
}
_TIME = re.compile(rf"{CLOCK}|\d+(?:[.,]\d*)?(?:[eE][-+]?\d{{1,2}})?s?|[.,]\d+")
_TIME_CODE = re.compile(r"\d\d(?::\d\d){3}")  # This ends in a count of video frames.
_HEADER_ROWS = 20  # A header is looked for in so many rows, since a title may come above it.


def rows_in(text: str, delimiters: str = "\t;,") -> list[list[str]]:
    """The cells between whichever delimiter gives a table of utterances, or no rows if none does."""
    for delimiter in delimiters:
        # Between tabs, a quotation mark that opens a cell is speech unless another closes that cell.
        is_speech = delimiter == "\t" and re.search(r'(?:^|\t)"(?:[^"\t]|"")*+(?!"(?:\t|$))', text, re.MULTILINE)
        try:
            rows = list(
                csv.reader(
                    io.StringIO(text), delimiter=delimiter, quotechar=None if is_speech else '"', skipinitialspace=True
                )
            )
        except csv.Error:
            continue
        if is_table(rows):
            return rows
    return []


def is_table(rows: Rows) -> bool:
    return _layout(rows) is not None


def parse(rows: Rows, stem: str) -> Transcript:
    """Where a column names files, only the rows of the recording called `stem` are read."""
    if not (layout := _layout(rows)):
        return Transcript([])
    first, columns, header = layout
    headings = {kind: header[column].lower() for kind, column in columns.items() if header}
    passages, speaker = [], ""
    for number, row in enumerate(rows[first:], first + 1):
        cells = {kind: row[column].strip() if column < len(row) else "" for kind, column in columns.items()}
        if not header:  # A tab that was typed in the text starts another cell.
            cells["text"] = " ".join(_without_elan_files(row[columns["text"] :])).strip()
            if "speaker" in (own := _unheaded(row)):  # ELAN names a participant for some tiers and not for others.
                cells["speaker"] = row[own["speaker"]].strip()
        speaker = cells.get("speaker", "").rstrip(":") or speaker
        if not cells["text"] or ("file" in cells and not _is_file(cells["file"], stem)):
            continue
        start, end, duration = (
            _time(cells.get(kind, ""), headings.get(kind, ""), number) for kind in ("start", "end", "duration")
        )
        if start is not None and end is None and duration is not None:
            end = start + duration
        if start is not None and end is not None and end < start:
            raise ContentError(f"the utterance ends at {end:g} s, before it starts at {start:g} s", number)
        passages.append(Passage(speaker, cells["text"], start, end))
    times = [time for passage in passages for time in (passage.start, passage.end)]
    if None in times:
        return Transcript(passages)
    passages.sort(key=lambda passage: passage.start or 0)
    return Transcript(passages, is_timed=any(time and time % 1 for time in times))  # Whole seconds are rough.


def _layout(rows: Rows) -> tuple[int, Columns, Sequence[str]] | None:
    """The first row of utterances, the columns, and the header, which may be empty."""
    for number, row in enumerate(rows[:_HEADER_ROWS]):
        if "text" in (columns := _headed(row)) and len(columns) > 1:
            return number + 1, columns, row
    if any("label" in row or "start" in row for row in rows[:1]):  # It has a header, and no column of speech.
        return None
    filled = [row for row in rows if sum(bool(cell.strip()) for cell in row) > 2]
    columns = next(filter(None, map(_unheaded, filled[:_HEADER_ROWS])), {})
    if not columns:
        return None
    first = next(
        n for n, row in enumerate(rows) if any(_TIME.fullmatch(cell.strip()) for cell in row[columns["start"] :])
    )
    body = [row for row in rows[first:] if any(map(str.strip, row))]
    alike = sum(all(own.get(kind) == columns[kind] for kind in ("start", "text")) for own in map(_unheaded, body))
    return (first, columns, ()) if 2 * alike >= len(body) else None


def _headed(row: Sequence[str]) -> Columns:
    names = [re.sub(r"[()\[\]]", "", cell).strip().lower() for cell in row]
    columns: Columns = {}
    for kind, patterns in _HEADINGS.items():
        for column in (n for pattern in patterns for n, name in enumerate(names) if re.fullmatch(pattern, name)):
            columns.setdefault(kind, column)
    return columns


def _unheaded(row: Sequence[str]) -> Columns:
    """A start, an end and perhaps a duration come just before the text, and the speaker before those or the text."""
    cells = [cell.strip() for cell in _without_elan_files(row)]
    while cells and not cells[-1]:
        cells.pop()
    shape = "".join("t" if _is_time(cell) else "w" if cell else "-" for cell in cells)
    match = re.fullmatch(r"w??(w)?-?(t{4,})(w)", shape)
    if match and (ways := _ways_of_writing(cells[match.start(2) : match.end(2)])):
        columns = {"start": match.start(2), "end": match.start(2) + ways, "text": match.start(3)}
        return columns | {"speaker": match.start(1)} if match[1] else columns
    if match := re.fullmatch(r"t?[wt]?(w)-?(t)(t)t?(w)", shape):
        return {"speaker": match.start(1), "start": match.start(2), "end": match.start(3), "text": match.start(4)}
    if shape == "ttww":
        return {"start": 0, "end": 1, "speaker": 2, "text": 3}
    return {"start": 0, "end": 1, "text": 2} if shape == "ttw" else {}


def _is_time(cell: str) -> bool:
    return bool(_TIME.fullmatch(cell) or _TIME_CODE.fullmatch(cell))


def _ways_of_writing(times: Sequence[str]) -> int:
    """In how many ways ELAN's export gives each of a start, an end and perhaps a duration, or 0 if it is not that."""
    forms = [re.sub(r"\d", "", time) for time in times]
    ways = len(set(forms))
    return ways if ways > 1 and forms in (forms[:ways] * 2, forms[:ways] * 3) else 0


def _without_elan_files(cells: Sequence[str]) -> list[str]:
    """ELAN's export may end each row with its file's name and path."""
    return [cell for cell in cells if not cell.strip().endswith(".eaf")]


def _time(cell: str, heading: str, row: int) -> float | None:
    if not (cell := cell.strip("[]() ")):
        return None
    if not _TIME.fullmatch(cell):
        raise ContentError(f"“{cell[:30]}” is not a time; write seconds, or hours:minutes:seconds", row)
    is_milliseconds = ":" not in cell and re.search(r"(?<![a-z])(?<!ss\.)(?:ms|msec|milliseconds)\b", heading)
    return seconds(cell) / 1000 if is_milliseconds else seconds(cell)


def _is_file(cell: str, stem: str) -> bool:
    path = PurePosixPath(normalize("NFC", cell).casefold().replace("\\", "/"))
    return normalize("NFC", stem).casefold() in (path.name, path.stem)
