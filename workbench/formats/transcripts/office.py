"""The text of Word and RTF documents, and the cells of Excel workbooks."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from workbench.errors import ContentError
from workbench.formats.transcripts.typed import HEADING
from workbench.storage import MAX_TEXT_BYTES


@contextmanager
def _unpacking(data: bytes, kind: str) -> Iterator[io.BytesIO]:
    """The libraries raise errors of many kinds for a damaged file."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_TEXT_BYTES:
                raise ValueError(f"it unpacks to more than the limit of {MAX_TEXT_BYTES // 1_000_000} MB")
        yield io.BytesIO(data)
    except Exception as error:
        raise ContentError(f"cannot be read as {kind} ({error})") from error


def word_text(data: bytes) -> str:
    """A line for each paragraph, and for each row of a table, with tabs between cells. Page headers are left out."""
    import docx
    from docx.table import Table
    from docx.text.paragraph import Paragraph

    def text_of(paragraph: Paragraph) -> str:
        """`Paragraph.text` would leave out what was typed while changes were tracked."""
        return "".join(run.text for run in paragraph._p.xpath(".//w:r[not(ancestor::w:del or ancestor::w:moveFrom)]"))

    lines = []
    with _unpacking(data, "a Word document") as file:
        document = docx.Document(file)
        headings = {s.style_id for s in document.styles if re.match("Title|Subtitle|Heading", s.name or "")}
        for block in document.iter_inner_content():
            if isinstance(block, Table):
                rows = ([" ".join(map(text_of, cell.paragraphs)) for cell in row.cells] for row in block.rows)
                lines += ["\t".join(" ".join(cell.split()) for cell in row) for row in rows]
            elif block._p.style in headings and text_of(block).strip():
                lines.append(HEADING + " ".join(text_of(block).split()))
            else:
                lines.append(text_of(block))
    return "\n".join(lines)


def rtf_text(source: str) -> str:
    from striprtf.striprtf import rtf_to_text

    try:
        return rtf_to_text(source).replace("|\n", "\n").replace("|", "\t")  # The library ends each cell with a bar.
    except (UnicodeError, LookupError) as error:
        raise ContentError(f"cannot be read as RTF ({error})") from error


def workbook_sheets(data: bytes) -> list[list[list[str]]]:
    """The rows of each sheet, with every cell as text."""
    import openpyxl

    with _unpacking(data, "an Excel workbook") as file:
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        return [[list(map(_cell_text, row)) for row in sheet.iter_rows(values_only=True)] for sheet in book.worksheets]


def _cell_text(value: object) -> str:
    if isinstance(value, datetime.timedelta):
        return f"{value.total_seconds():.3f}"
    return "" if value is None else str(value)
