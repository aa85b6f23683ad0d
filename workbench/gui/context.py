"""What the panels and commands share: the open workspace, the editor, worker threads and the layer of results."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMainWindow

from workbench.corpus.corpus import Corpus
from workbench.corpus.recordings import LARGE_LABELS, Recording
from workbench.corpus.workspace import Workspace
from workbench.errors import WorkbenchError
from workbench.gui import dialogs
from workbench.gui.editor.editor import Editor
from workbench.gui.editor.lanes import Lane
from workbench.gui.preferences import PreferenceStore
from workbench.gui.tasks import Tasks
from workbench.progress import Progress
from workbench.storage import stamp

Result = TypeVar("Result")
LaneSource = Callable[[Recording], list[Lane]]


_CLOSE_UP = 1.5  # seconds in view, at which a boundary can be judged


class Place(NamedTuple):
    recording: Recording
    start: float
    end: float
    tier: str = ""


class Context(QObject):
    corpus_opened = Signal()
    corpus_ready = Signal()  # it has been scanned, and its settings loaded
    rescan_wanted = Signal()
    documents_changed = Signal()

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self.window = window
        self.preferences, self.tasks = PreferenceStore(self), Tasks()
        self.editor = Editor(self.preferences)
        self.state = self.editor.state
        self.workspace: Workspace | None = None
        self.is_ready = False
        self.models: dict[str, Path] = {}  # by kind, where it is not the shipped one
        self._results: dict[str, LaneSource] = {}
        self.state.edited.connect(self.documents_changed)

    def use(self, workspace: Workspace | None) -> None:
        self.tasks.cancel()
        if self.workspace:
            self.workspace.close()
        self.workspace, self.is_ready = workspace, False
        self._results.clear()
        self.models.clear()
        self.state.understand(None)
        self.state.open(None, [])
        self.corpus_opened.emit()

    def snapshot(self) -> Corpus:
        assert self.workspace
        return self.workspace.snapshot()

    def open_recording(self, recording: Recording) -> bool:
        assert self.workspace
        try:
            document = self.with_labels("Opening", recording, partial(self.workspace.document, recording))
            if document is self.state.document:
                self.state.refresh()
            else:
                self.state.open(document, self._lanes(recording))
                self.workspace.keep_only(document)
        except WorkbenchError as error:
            self.complain(error)
            return False
        self.editor.setFocus()
        return True

    def with_labels(self, verb: str, recording: Recording, work: Callable[[], Result]) -> Result:
        """Read or write a recording's labels; if they are many, without stopping the window."""
        is_large = any(size > LARGE_LABELS for _, _, size, _ in stamp([recording.save_path, *recording.beside]))
        return self.tasks.wait_for(f"{verb} {recording.name}", work) if is_large else work()

    def go_to(self, place: Place, play: bool = True) -> bool:
        if is_open := self.open_recording(place.recording):
            shown = [lane.index for lane in self.state.lanes if lane.index is not None and lane.title == place.tier]
            self.state.select(place.start, place.end, next(iter(shown), None))
            self.state.reveal(widest=_CLOSE_UP)
            if play:
                self.editor.play(place.start, place.end)
        return is_open

    def labels_rewritten(self) -> None:
        """After a worker has saved new labels."""
        if self.workspace:
            self.workspace.use(self.workspace.corpus.with_changes())  # whose phone set is guessed afresh
            if self.state.document:
                self.open_recording(self.state.document.recording)
            self.rescan_wanted.emit()

    def show_results(self, layer: str, source: LaneSource | None) -> None:
        """Replace one layer of result lanes."""
        self._results[layer] = source or (lambda recording: [])
        if self.state.document:
            self.state.show_results(self._lanes(self.state.document.recording))

    def show_here(self, layer: str, recording: Recording, lanes: list[Lane]) -> None:
        """A layer that has lanes for one recording only."""
        self.show_results(layer, lambda shown: lanes if shown.audio == recording.audio else [])

    def export(self, target: Path, work: Callable[[Progress], object]) -> None:
        self.tasks.run(f"Writing {target}", work, lambda _: self.say(f"Wrote {target}"))

    def _lanes(self, recording: Recording) -> list[Lane]:
        return [lane for source in self._results.values() for lane in source(recording)]

    def say(self, text: str) -> None:
        self.window.statusBar().showMessage(text, 8000 + 60 * len(text))

    def complain(self, error: Exception) -> None:
        if not isinstance(error, WorkbenchError):
            raise error
        dialogs.ask(self.window, str(error))
