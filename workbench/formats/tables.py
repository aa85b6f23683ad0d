"""Tables for R, pandas and spreadsheets, and tables as spreadsheets save them."""

import csv
import io
import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec
import numpy as np

from workbench.acoustics.sound import Array
from workbench.errors import ContentError, FileError, UsageError, blaming
from workbench.formats.labels import FORMATS
from workbench.formats.media_names import AUDIO_SUFFIXES
from workbench.outputs import check_output, write_output
from workbench.storage import read_text

Cell = str | float | int | None
Row = Mapping[str, Cell]
TOKEN_COLUMNS = ("file", "start", "end", "label")  # Every table of tokens starts with these.

# What a spreadsheet would calculate. A lone sign is text there, and @ starts a formula only with a call or a link.
_FORMULA = re.compile(r"\s*(?:=.|[+-].*[^\s+-]|@.*[(|!])", re.DOTALL)
_NEVER_TABLES = {*AUDIO_SUFFIXES, *FORMATS, ".toml", ".model", ".json"} - {".txt"}
_MAX_SHEET_ROWS, _ROWS_AT_ONCE = 1_048_575, 5000


def write_table(rows: Sequence[Row], path: Path, first_columns: Sequence[str] = ()) -> None:
    """Write .xlsx, in which every text is exact, or UTF-8 CSV (.tsv: with tabs), in which formulas gain a '."""
    columns = list(dict.fromkeys([*first_columns, *(column for row in rows for column in row)]))
    table: list[list[Cell]] = [[*columns], *([_rounded(row.get(column)) for column in columns] for row in rows)]
    if path.suffix.lower() == ".xlsx":
        write_output(path, _workbook(table))
        return
    text = io.StringIO()
    writer = csv.writer(text, delimiter=_delimiter(path), lineterminator="\n")
    writer.writerows([_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in table)
    write_output(path, text.getvalue(), _opening(path, columns))


def _as_text(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def write_columns(files: Mapping[str, Mapping[str, Array]], decimals: Mapping[str, int], path: Path) -> None:
    """Write each file's columns of numbers, after a column of its name. This is far quicker than writing rows."""
    names, delimiter = ["file", *decimals], _delimiter(path)
    if path.suffix.lower() == ".xlsx":
        _check_sheet(sum(len(own[names[1]]) for own in files.values()))
        rounded = {
            file: [own[name].astype(float).round(n).tolist() for name, n in decimals.items()]
            for file, own in files.items()
        }
        write_table(
            [
                dict(zip(names, (file, *row), strict=True))
                for file, own in rounded.items()
                for row in zip(*own, strict=True)
            ],
            path,
        )
        return
    content = bytearray(f"{delimiter.join(names)}\n".encode())
    for file, own in files.items():
        csv.writer(name := io.StringIO(), delimiter=delimiter, lineterminator=delimiter).writerow([_as_text(file)])
        for first in range(0, len(own[names[1]]), _ROWS_AT_ONCE):
            block = np.column_stack(
                [own[column][first : first + _ROWS_AT_ONCE].astype(float).round(n) for column, n in decimals.items()]
            )
            numbers = msgspec.json.encode(block.tolist())[2:-2].replace(b"null", b"").replace(b",", delimiter.encode())
            opening = name.getvalue().encode()
            content += opening + numbers.replace(f"]{delimiter}[".encode(), b"\n" + opening) + b"\n"
    write_output(path, bytes(content), _opening(path, names))


def check_table(path: Path, first_columns: Sequence[str]) -> list[str]:
    """Refuse, before any long work, a path that `write_table` would refuse. Returns what the user should be told."""
    if path.suffix.lower() in _NEVER_TABLES:
        raise FileError(path, "is the name of a recording, of labels or of settings; a table is .csv, .tsv or .xlsx")
    is_kept = check_output(path, _opening(path, first_columns))
    return [f"If the earlier {path.name} differs, it is kept under a name ending in .original."] if is_kept else []


def _delimiter(path: Path) -> str:
    return "\t" if path.suffix.lower() == ".tsv" else ","


def _opening(path: Path, columns: Sequence[str]) -> bytes:
    return _delimiter(path).join(columns[:4]).encode()


def _rounded(cell: Cell) -> Cell:
    if not isinstance(cell, float):
        return cell
    if not math.isfinite(cell):
        return None
    return float(f"{cell:.6g}") if abs(cell) < 0.1 else round(float(cell), 7)


def _check_sheet(rows: int) -> None:
    if rows > _MAX_SHEET_ROWS:
        raise UsageError(f"A spreadsheet holds at most {_MAX_SHEET_ROWS:,} rows; write CSV instead.")


def _workbook(table: list[list[Cell]]) -> bytes:
    import xlsxwriter

    _check_sheet(len(table))
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for number, row in enumerate(table):
            for column, cell in enumerate(row):
                if cell is not None and cell != "":
                    (sheet.write_string if isinstance(cell, str) else sheet.write_number)(number, column, cell)
    return buffer.getvalue()


def read_table(path: Path, key: str, lower_case: bool = False) -> list[dict[str, str]]:
    """The rows below the header, which is the first line to have a column `key`, between commas, semicolons or tabs.

    Cells lose their edge spaces, and the `key` column is found whatever its case.
    With `lower_case`, so are the others.
    """
    text = read_text(path)
    with blaming(path):
        header = re.search(rf'^(?:.*[,;\t])?[ "]*{re.escape(key)}[ "]*(?:[,;\t].*)?$', text, re.I | re.M)
        if not header:
            raise ContentError(f"no column is headed “{key}”")
        delimiter = max(",;\t", key=header[0].count)
        above = text.count("\n", 0, header.start())
        reader = csv.reader(
            io.StringIO(text[header.start() :]), delimiter=delimiter, skipinitialspace=True, strict=True
        )
        try:
            names = [
                name.lower() if lower_case or name.lower() == key else name for name in map(str.strip, next(reader))
            ]
            if repeated := [name for name in names if name and names.count(name) > 1]:
                raise ContentError(f"two columns are headed “{repeated[0]}”", above + 1)
            rows = []
            for cells in reader:
                if "".join(cells[len(names) :]).strip():
                    raise ContentError("more cells than the header has columns", above + reader.line_num)
                row = {name: cell.strip() for name, cell in zip(names, cells + [""] * len(names), strict=False) if name}
                rows += [row] if any(row.values()) else []
        except csv.Error as error:
            raise ContentError(f"not a table ({error})", above + reader.line_num) from error
    return rows
