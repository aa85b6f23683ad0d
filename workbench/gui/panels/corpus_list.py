"""The corpus's speakers and recordings, filled in while the folder is still being scanned."""

import time
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit, QProgressBar, QTreeWidget, QTreeWidgetItem, QWidget

from workbench.corpus.corpus import Corpus
from workbench.corpus.recordings import Recording
from workbench.errors import FileError, WorkbenchError
from workbench.formats import label_record
from workbench.gui.context import Context
from workbench.gui.widgets import column, configured, label, tooltip
from workbench.progress import Progress
from workbench.storage import place_to_read

Entry = tuple[Recording, str, bool]  # with its speaker, and whether it is checked


def _entry(corpus: Corpus, recording: Recording) -> Entry:
    speaker, is_checked = "(unknown speaker)", False
    with suppress(FileError):
        is_checked = label_record.is_checked(place_to_read(recording.textgrid))
    with suppress(FileError):
        speaker = corpus.catalogue.speaker(recording)
    return recording, speaker, is_checked


class CorpusList(QWidget):
    _found = Signal(object, object)

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self.filter = configured(
            QLineEdit(), placeholderText="Filter", clearButtonEnabled=True, focusPolicy=Qt.FocusPolicy.ClickFocus
        )
        self.tree = configured(
            QTreeWidget(), headerHidden=True, uniformRowHeights=True, indentation=12, focusPolicy=Qt.FocusPolicy.NoFocus
        )
        self.summary, self.about = label(role="muted", wrap=True), label(role="muted", wrap=True)
        self._bar = QProgressBar(textVisible=False)
        self.setLayout(column(self.filter, self.tree, self._bar, self.summary, self.about, margin=6))
        self._speakers: dict[str, QTreeWidgetItem] = {}
        self._items: dict[Path, tuple[QTreeWidgetItem, Recording]] = {}
        self._checked: set[Path] = set()
        self._found.connect(self._add, Qt.ConnectionType.QueuedConnection)
        self.filter.textChanged.connect(self._apply_filter)
        self.tree.itemClicked.connect(self._open)
        context.corpus_opened.connect(self.scan)
        context.rescan_wanted.connect(self.scan)
        context.documents_changed.connect(self._show_documents)
        context.state.opened.connect(self._show_documents)

    def scan(self) -> None:
        self.tree.clear()
        self._speakers, self._items, self._checked = {}, {}, set()
        self._context.is_ready = False
        if not self._context.workspace:
            return
        corpus = self._context.workspace.corpus
        self.about.setText(corpus.catalogue.settings.description)
        self.about.setVisible(bool(corpus.catalogue.settings.description))

        def work(progress: Progress) -> None:
            recordings, batch, due = [], [], 0.0
            for recording in corpus.catalogue.scan():
                progress.check()
                recordings.append(recording)
                batch.append(_entry(corpus, recording))
                if time.monotonic() > due:
                    self._found.emit(corpus, batch)
                    batch, due = [], time.monotonic() + 0.1
            self._found.emit(corpus, batch)
            if not recordings:
                raise FileError(corpus.catalogue.path, "holds no recordings")
            corpus.catalogue.recordings = recordings
            progress.complain(corpus.catalogue.scan_problems)
            try:
                _ = corpus.conventions.phone_set, corpus.conventions.tier_scheme, corpus.conventions.phone_labels
            except FileError as error:
                progress.complain([error])
                return
            understood.append(corpus)

        def done(_: None) -> None:
            self._context.is_ready = True
            self._context.state.understand(next(iter(understood), None))
            self._context.corpus_ready.emit()

        understood: list[Corpus] = []
        self._context.tasks.run("Scanning", work, done, quiet=True)

    def _add(self, corpus: Corpus, batch: list[Entry]) -> None:
        if not self._context.workspace or corpus is not self._context.workspace.corpus:
            return
        for recording, speaker, is_checked in batch:
            if recording.place in self._items:
                continue
            if speaker not in self._speakers:
                self._speakers[speaker] = QTreeWidgetItem(self.tree, [speaker])
                self._speakers[speaker].setToolTip(0, tooltip(speaker))
            item = QTreeWidgetItem(self._speakers[speaker], ["✓ " * is_checked + recording.audio.stem])
            item.setData(0, Qt.ItemDataRole.UserRole, str(recording.place))
            self._items[recording.place] = item, recording
            self._checked |= {recording.place} if is_checked else set()
        for recording, _, _ in () if self._context.state.document or self._context.tasks.is_waiting else batch:
            with suppress(WorkbenchError):  # start on the first recording that can be read
                corpus.catalogue.audio(recording)
                self._context.open_recording(recording)
                break
        self._show_documents()

    def _open(self, item: QTreeWidgetItem) -> None:
        if item.parent():
            self._context.open_recording(self._items[Path(item.data(0, Qt.ItemDataRole.UserRole))][1])
        else:
            item.setExpanded(not item.isExpanded())

    def step(self, by: int) -> None:
        """To the next or the previous recording that the filter lets through and that can be opened."""
        paths, document = list(self._items), self._context.state.document
        at = paths.index(document.recording.place) if document and document.recording.place in self._items else -1
        for path in paths[at + 1 :] if by > 0 else reversed(paths[: max(at, 0)]):
            item, recording = self._items[path]
            if not item.isHidden() and self._context.open_recording(recording):
                return

    def _apply_filter(self, text: str) -> None:
        for name, speaker in self._speakers.items():
            items = list(filter(None, map(speaker.child, range(speaker.childCount()))))
            for item in items:
                item.setHidden(text.casefold() not in f"{name}/{item.text(0)}".casefold())
            speaker.setHidden(all(item.isHidden() for item in items))
            speaker.setExpanded(bool(text))

    def _show_documents(self) -> None:
        workspace, current = self._context.workspace, self._context.state.document
        for path, document in list(workspace.documents.items()) if workspace else ():
            if path in self._items:
                is_checked, item = document.annotation.checked, self._items[path][0]
                if is_checked:
                    self._checked.add(path)
                else:
                    self._checked.discard(path)
                item.setText(0, "✓ " * is_checked + path.stem + " •" * document.is_modified)
                if document is current and self.tree.currentItem() is not item:
                    self.tree.setCurrentItem(item)
        self._bar.setRange(0, max(1, len(self._items)))
        self._bar.setValue(len(self._checked))
        self.summary.setText(f"{len(self._checked):,} of {len(self._items):,} checked")
