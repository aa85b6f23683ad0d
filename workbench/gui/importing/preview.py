"""The form that shows how a transcript is read, before it is imported."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from workbench.errors import FileError, UsageError
from workbench.formats.transcripts.model import Passage, Transcript
from workbench.formats.transcripts.reading import read_transcript
from workbench.gui.shell.tasks import Tasks
from workbench.gui.widgets.builders import clipped, label
from workbench.gui.widgets.dialogs import Form
from workbench.gui.widgets.item_table import ItemTable

_ENCODINGS = {
    "Unicode, or as in the corpus settings": "",
    "Western European (Windows)": "cp1252",
    "Western European (Macintosh)": "mac_roman",
    "Central European (Windows)": "cp1250",
    "Central European (ISO)": "iso8859_2",
    "Cyrillic (Windows)": "cp1251",
    "Cyrillic (KOI8)": "koi8_r",
    "Greek": "cp1253",
    "Turkish": "cp1254",
    "Hebrew": "cp1255",
    "Arabic": "cp1256",
    "Baltic": "cp1257",
    "Vietnamese": "cp1258",
    "Thai": "cp874",
    "Japanese": "cp932",
    "Simplified Chinese": "gb18030",
    "Traditional Chinese": "cp950",
    "Korean": "cp949",
}


def _cells(passage: Passage) -> list[str]:
    times = ("" if time is None else f"{time:.2f}" for time in (passage.start, passage.end))
    return [passage.speaker, *times, passage.text]


def _summary(transcript: Transcript) -> str:
    passages = transcript.joined()
    speakers = ", ".join(dict.fromkeys(passage.speaker for passage in passages))
    lines = [f"Turns: {len(passages):,}. Speakers: {clipped(speakers) or 'none named'}."]
    if not transcript.is_timed:
        lines.append("The aligner will find where each turn lies, near any time that is given.")
    if transcript.left_out:
        lines.append(f"Left out as titles and headers: {clipped(' | '.join(transcript.left_out))}")
    return "\n".join(lines)


class Preview(Form):
    """`stem` is the recording's name, by which its rows are found in a table of several recordings."""

    def __init__(self, parent: QWidget, path: Path, stem: str, tasks: Tasks, advice: str) -> None:
        super().__init__(parent, f"Import {path.name}", advice, ok="Import")
        self.resize(760, 480)
        self._path, self._stem, self._tasks = path, stem, tasks
        self.transcript: Transcript | None = None
        self.encoding = self.choice("Encoding", list(_ENCODINGS))
        self.table, self.summary = ItemTable(), label(wrap=True)
        self.fields.addRow(self.table)
        self.fields.addRow(self.summary)
        self.encoding.currentIndexChanged.connect(lambda: self.attempt(self._read))
        self.attempt(self._read)

    def _read(self) -> None:
        self._show(None)
        encoding = _ENCODINGS[self.encoding.currentText()]
        found = self._tasks.wait_for(
            f"Reading {self._path.name}", lambda: read_transcript(self._path, self._stem, encoding)
        )
        if not found.passages:
            cause = f"holds no utterances of {self._stem}. A table needs columns such as speaker, start, end and text"
            raise FileError(self._path, cause)
        self._show(found)

    def _show(self, transcript: Transcript | None) -> None:
        self.transcript = transcript
        self.table.show_items(
            ["Speaker", "Start (s)", "End (s)", "Text"], transcript.joined() if transcript else [], _cells
        )
        self.summary.setText(_summary(transcript) if transcript else "")
        self.error.hide()

    def offer(self, take: Callable[[Transcript], object]) -> None:
        def accept() -> None:
            if not self.transcript:
                raise UsageError("Nothing could be read. Choose the file's encoding, or cancel.")
            take(self.transcript)

        self.ask(accept)
