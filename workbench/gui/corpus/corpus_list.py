"""The corpus's speakers and recordings, filled in while the folder is still being scanned."""

import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtWidgets import QLineEdit, QProgressBar, QTreeWidget, QTreeWidgetItem, QWidget

from workbench.corpus.conventions import Conventions
from workbench.corpus.corpus import Corpus
from workbench.corpus.recordings import Recording
from workbench.errors import FileError, WorkbenchError
from workbench.formats import label_record
from workbench.gui.editor.navigator import Navigator
from workbench.gui.session.work_session import WorkSession
from workbench.gui.shell.tasks import Tasks
from workbench.gui.widgets.builders import column, configured, label, tooltip
from workbench.progress import Progress
from workbench.storage import place_to_read

_UNKNOWN = "(unknown speaker)"


class Entry(NamedTuple):
    recording: Recording
    is_checked: bool


class Scanned(NamedTuple):
    """What is known once a scan has ended. `explanation` says how the speakers were told."""

    speakers: dict[Path, str]
    explanation: str
    conventions: Conventions | None


def _entry(recording: Recording) -> Entry:
    with suppress(FileError):
        return Entry(recording, label_record.is_checked(place_to_read(recording.textgrid)))
    return Entry(recording, False)


def _speaker(corpus: Corpus, recording: Recording) -> str:
    with suppress(FileError):
        return corpus.catalogue.speaker(recording)
    return _UNKNOWN


def _title(recording: Recording, is_checked: bool, is_modified: bool = False) -> str:
    return f"{'✓ ' if is_checked else ''}{recording.place.stem}{' •' if is_modified else ''}"


def _loaded_conventions(corpus: Corpus, progress: Progress) -> Conventions | None:
    """Load the phone set and the tier scheme, so that the editor never waits for them."""
    try:
        _ = corpus.conventions.phone_set, corpus.conventions.tier_scheme
    except FileError as error:
        progress.complain([error])
        return None
    return corpus.conventions


class CorpusList(QWidget):
    """Recordings are grouped by folder during a scan, since telling their speakers may take all of their names."""

    _found = Signal(object, object)

    def __init__(self, session: WorkSession, navigator: Navigator, tasks: Tasks) -> None:
        super().__init__()
        self._session, self._navigator, self._state, self._tasks = session, navigator, navigator.state, tasks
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
        self._shown: dict[Path, tuple[bool, bool]] = {}  # This says which documents show as checked, and as modified.
        self._found.connect(self._add, Qt.ConnectionType.QueuedConnection)
        self.filter.textChanged.connect(self._apply_filter)
        self.tree.itemClicked.connect(self._open)
        session.corpus_opened.connect(self.scan)
        session.files_rewritten.connect(self.scan)
        session.labels_changed.connect(self._show_documents)

    def scan(self) -> None:
        self.tree.clear()
        self._speakers, self._items, self._checked, self._shown = {}, {}, set(), {}
        self._session.set_ready(False)
        if not self._session.workspace:
            return
        corpus = self._session.workspace.corpus
        self._show_about(corpus.catalogue.settings.description)

        def work(progress: Progress) -> Scanned:
            recordings, batch, due = [], [], 0.0
            for recording in corpus.catalogue.scan():
                progress.check()
                recordings.append(recording)
                batch.append(_entry(recording))
                if time.monotonic() > due:
                    self._found.emit(corpus, batch)
                    batch, due = [], time.monotonic() + 0.1
            self._found.emit(corpus, batch)
            if not recordings:
                raise FileError(corpus.catalogue.path, "holds no recordings")
            corpus.catalogue.use_scan(recordings)
            corpus.catalogue.report_scan(progress)
            speakers = {recording.place: _speaker(corpus, recording) for recording in recordings}
            explanation = "\n\n".join([corpus.catalogue.speakers.explanation, *progress.notes]).strip()
            return Scanned(speakers, explanation, _loaded_conventions(corpus, progress))

        def done(found: Scanned) -> None:
            self._regroup(found.speakers)
            self._show_about(f"{corpus.catalogue.settings.description}\n\n{found.explanation}".strip())
            self._state.use_conventions(found.conventions)
            self._session.set_ready(True)

        self._tasks.run("Scanning", work, done, quiet=True)

    def _show_about(self, text: str) -> None:
        self.about.setText(text)
        self.about.setVisible(bool(text))

    def _group(self, name: str) -> QTreeWidgetItem:
        if name not in self._speakers:
            self._speakers[name] = QTreeWidgetItem(self.tree, [name])
            self._speakers[name].setToolTip(0, tooltip(name))
        return self._speakers[name]

    def _add(self, corpus: Corpus, batch: list[Entry]) -> None:
        if not self._session.workspace or corpus is not self._session.workspace.corpus:
            return
        for recording, is_checked in batch:
            if recording.place in self._items:
                continue
            folder = recording.name.rpartition("/")[0] or corpus.catalogue.root.name
            item = QTreeWidgetItem(self._group(folder), [_title(recording, is_checked)])
            item.setData(0, Qt.ItemDataRole.UserRole, str(recording.place))
            self._items[recording.place] = item, recording
            if is_checked:
                self._checked.add(recording.place)
        if not self._state.document and not self._tasks.is_waiting:
            self._open_first_readable(corpus, batch)
        self._show_documents()

    def _open_first_readable(self, corpus: Corpus, batch: list[Entry]) -> None:
        for entry in batch:
            with suppress(WorkbenchError):
                corpus.catalogue.audio(entry.recording)
                self._navigator.open(entry.recording)
                return

    def _regroup(self, speakers: dict[Path, str]) -> None:
        """Put each recording under its speaker, unless the folders have done that already."""
        groups = defaultdict(list)
        for place in self._items:
            groups[speakers.get(place, _UNKNOWN)].append(place)
        if all(
            item.parent() is self._speakers.get(speakers.get(place, "")) for place, (item, _) in self._items.items()
        ):
            return
        self.tree.setCurrentIndex(QModelIndex())
        for group in self._speakers.values():
            group.takeChildren()
        self.tree.clear()
        self._speakers = {}
        for name, places in groups.items():
            self._group(name).addChildren([self._items[place][0] for place in places])
        self._items = {place: self._items[place] for places in groups.values() for place in places}
        if self.filter.text():
            self._apply_filter(self.filter.text())
        self._show_documents()

    def _open(self, item: QTreeWidgetItem) -> None:
        if item.parent():
            self._navigator.open(self._items[Path(item.data(0, Qt.ItemDataRole.UserRole))][1])
        else:
            item.setExpanded(not item.isExpanded())

    def step(self, by: int) -> None:
        """Go to the next or the previous recording that the filter lets through and that can be opened."""
        paths, document = list(self._items), self._state.document
        at = paths.index(document.recording.place) if document and document.recording.place in self._items else -1
        for path in paths[at + 1 :] if by > 0 else reversed(paths[: max(at, 0)]):
            item, recording = self._items[path]
            if not item.isHidden() and self._navigator.open(recording):
                return

    def _apply_filter(self, text: str) -> None:
        for name, speaker in self._speakers.items():
            items = list(filter(None, map(speaker.child, range(speaker.childCount()))))
            for item in items:
                item.setHidden(text.casefold() not in f"{name}/{item.text(0)}".casefold())
            speaker.setHidden(all(item.isHidden() for item in items))
            speaker.setExpanded(bool(text))

    def _show_documents(self) -> None:
        workspace, current = self._session.workspace, self._state.document
        for path, document in list(workspace.documents.items()) if workspace else ():
            marks = document.annotation.checked, document.is_modified
            if self._shown.get(path) != marks and path in self._items:
                self._shown[path] = marks
                self._items[path][0].setText(0, _title(document.recording, *marks))
                if document.annotation.checked:
                    self._checked.add(path)
                else:
                    self._checked.discard(path)
        if current and current.recording.place in self._items:
            self.tree.setCurrentItem(self._items[current.recording.place][0])
        self._bar.setRange(0, max(1, len(self._items)))
        self._bar.setValue(len(self._checked))
        self.summary.setText(f"{len(self._checked):,} of {len(self._items):,} checked")
