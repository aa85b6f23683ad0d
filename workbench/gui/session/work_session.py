"""The open corpus and the layers of results, with word of what changes in them."""

from collections.abc import Callable
from pathlib import Path

from workbench.corpus.corpus import Corpus
from workbench.corpus.workspace import Workspace
from workbench.errors import UsageError
from workbench.gui.session.events import Event
from workbench.gui.session.inputs import Inputs
from workbench.gui.session.layers import Layers


class WorkSession:
    """A corpus is open as soon as `workspace` is set, and `is_ready` for work on all of it once it has been scanned."""

    def __init__(self) -> None:
        self.workspace: Workspace | None = None
        self.is_ready = False
        self.layers = Layers()
        self.closing = Event()  # The workspace is about to close, so work on it must stop.
        self.corpus_opened = Event()  # Another corpus is open, or none, or the same one with other settings.
        self.saving = Event()  # Documents are about to be saved, so edits that are under way must be finished.
        self.readiness_changed = Event()
        self.labels_changed = Event()  # A document has been edited, saved or reloaded.
        self.files_rewritten = Event()  # A batch has written label files.
        self.models_changed = Event()  # A model has been kept, chosen, renamed or deleted.
        self._outdated: set[Inputs] = set()
        self._watched: dict[str, Inputs] = {}

    # The corpus

    def open(self, corpus: Corpus | None) -> None:
        """Give up the open corpus with any unsaved edits, and go on with another or with none."""
        self.closing.emit()
        if self.workspace:
            self.workspace.close()
        self.workspace = Workspace(corpus) if corpus else None
        self._start_afresh()

    def change_settings(self, corpus: Corpus) -> None:
        """Go on with the same documents, read by the settings of `corpus`."""
        self.open_workspace().use(corpus)
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._watched.clear()
        self._outdated.clear()
        self.layers.clear()
        self.set_ready(False)
        self.corpus_opened.emit()

    def set_ready(self, is_ready: bool) -> None:
        self.is_ready = is_ready
        self.readiness_changed.emit()

    def open_workspace(self) -> Workspace:
        if not self.workspace:
            raise UsageError("Open a corpus first.")
        return self.workspace

    def snapshot(self) -> Corpus:
        """Return the corpus as it is on screen, for a worker to read while editing goes on."""
        return self.open_workspace().snapshot()

    def note_written_to(self, folder: Path) -> None:
        """Catch up after labels have been written to a folder, if that is the open corpus's own."""
        if self.workspace and self.workspace.corpus.catalogue.root.resolve() == folder.resolve():
            self.note_rewritten()

    def note_rewritten(self) -> None:
        """Catch up after a batch has written labels in place. Its results join any unsaved edits, which win."""
        if not self.workspace:
            return
        self.workspace.use(self.workspace.corpus.with_changes())  # The new labels may show another phone set.
        for document in self.workspace.modified:
            document.merge_results()
        self._outdated = set(self._watched.values())
        self.files_rewritten.emit()
        self.labels_changed.emit()

    # What has changed

    def watch(self, name: str, inputs: Inputs) -> None:
        """Remember what the thing called `name` has just been computed from."""
        self._watched[name] = inputs
        self._outdated &= set(self._watched.values())

    def forget(self, name: str) -> None:
        self._watched.pop(name, None)

    def mark_stale(self, name: str) -> None:
        """Note a change that a worker has found on disk."""
        if inputs := self._watched.get(name):
            self._outdated.add(inputs)
            self.labels_changed.emit()

    def is_stale(self, name: str) -> bool:
        """Whether labels are known to have changed since `name` was computed. This is quick enough for each key."""
        if not (inputs := self._watched.get(name)) or not self.workspace:
            return False
        return (
            inputs in self._outdated
            or inputs.corpus.catalogue.settings != self.workspace.corpus.catalogue.settings
            or not all(map(inputs.matches_document, list(self.workspace.documents.values())))
        )

    def freshness_test(self, name: str) -> Callable[[], bool]:
        """Return a function for a worker to call, which says whether `name` agrees with the labels as they are now."""
        inputs, corpus = self._watched.get(name), self.snapshot()
        return lambda: bool(inputs and inputs.matches(corpus))
