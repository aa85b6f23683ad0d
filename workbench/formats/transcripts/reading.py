"""Reading a transcript of any format, chosen by its extension and its content."""

from pathlib import Path

from workbench.errors import blaming
from workbench.formats.transcripts import chat, office, sheets, subtitles, typed
from workbench.formats.transcripts.model import Transcript
from workbench.storage import read_bytes, read_text

# Beside .txt and .lab, in order of preference. Those that give times come first.
DOCUMENT_SUFFIXES = (".cha", ".tsv", ".csv", ".xlsx", ".vtt", ".srt", ".docx", ".rtf")


def read_transcript(path: Path, stem: str, encoding: str = "") -> Transcript:
    """What a file says of the recording called `stem`. A table of anything but utterances has no passages."""
    with blaming(path):
        match suffix := path.suffix.lower():
            case ".xlsx":
                return sheets.parse(next(filter(sheets.is_table, office.workbook_sheets(read_bytes(path))), []), stem)
            case ".csv" | ".tsv":
                return sheets.parse(sheets.rows_in(read_text(path, encoding)), stem)
            case ".srt" | ".vtt":
                return subtitles.parse(read_text(path, encoding), suffix.removeprefix("."))
            case ".cha":
                return chat.parse(read_text(path, encoding))
            case ".docx":
                return _from_text(office.word_text(read_bytes(path)), stem)
            case ".rtf":
                return _from_text(office.rtf_text(read_text(path, encoding)), stem)
            case _:
                return _from_text(read_text(path, encoding), stem)


def _from_text(text: str, stem: str) -> Transcript:
    if chat.matches(text):
        return chat.parse(text)
    if subtitles.matches(text):
        return subtitles.parse(text, "vtt" if text.lstrip().startswith("WEBVTT") else "srt")
    if "\t" in text and (rows := sheets.rows_in(text, "\t")):
        return sheets.parse(rows, stem)
    return typed.parse(text)
