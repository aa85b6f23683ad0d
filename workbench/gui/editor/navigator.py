"""Bringing the session's recordings into the editor, and keeping the two in step."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeVar

from workbench.corpus.document import Document
from workbench.corpus.recordings import LARGE_LABELS, Recording
from workbench.errors import WorkbenchError
from workbench.gui.editor.editor import Editor
from workbench.gui.session.work_session import WorkSession
from workbench.gui.shell.messages import Messages
from workbench.gui.shell.tasks import Tasks
from workbench.storage import stamp

Result = TypeVar("Result")
_CLOSE_UP = 1.5  # With so many seconds in view, a boundary can be judged.


class Place(NamedTuple):
    """A stretch of a recording. `result` is the title of the lane whose result it was listed for, if any."""

    recording: Recording
    start: float
    end: float
    tier: str = ""
    result: str = ""


class Navigator:
    def __init__(self, session: WorkSession, editor: Editor, tasks: Tasks, messages: Messages) -> None:
        self._session, self._tasks, self._messages = session, tasks, messages
        self.editor, self.state = editor, editor.state
        self.state.edited.connect(session.labels_changed.emit)
        session.closing.connect(self._close)
        session.corpus_opened.connect(self._use_settings)
        session.layers.changed.connect(self._show_results)
        session.files_rewritten.connect(self.refresh)

    def open(self, recording: Recording) -> bool:
        """Show a recording, and return whether it could be opened."""
        workspace = self._session.open_workspace()
        try:
            document = self.document(recording)
            if document is self.state.document:
                self.state.refresh()
            else:
                self.state.open(document, self._session.layers.lanes(recording))
                self._session.labels_changed.emit()  # Its labels may have been edited in another program.
                workspace.keep_only(document)
        except WorkbenchError as error:
            self._messages.complain(error)
            return False
        self.editor.setFocus()
        return True

    def document(self, recording: Recording) -> Document:
        """Return a recording's document without showing it."""
        return self.with_labels("Opening", recording, partial(self._session.open_workspace().document, recording))

    def show_edit(self, document: Document) -> None:
        """Catch up with an edit that was made outside the editor, if its document is the one on screen."""
        if document is self.state.document:
            self.state.refresh()

    def refresh(self) -> None:
        """Show the open recording again, with whatever has changed on disk."""
        if self.state.document:
            self.open(self.state.document.recording)

    def go_to(self, place: Place, play: bool = True) -> bool:
        if not self.open(place.recording):
            return False
        if (tier := self.state.annotation.find(place.tier)) and tier.speaker in self.state.folded:
            self.state.fold(self.state.folded - {tier.speaker})
        shown = (lane.index for lane in self.state.lanes if lane.index is not None and lane.title == place.tier)
        self.state.select(place.start, place.end, next(shown, self.state.tier_index))
        self.state.listed_result = place.result
        self.state.reveal(widest=_CLOSE_UP)
        if play:
            self.editor.play(place.start, place.end)
        return True

    def with_labels(self, verb: str, recording: Recording, work: Callable[[], Result]) -> Result:
        """Read or write a recording's labels. If they are many, the window goes on painting meanwhile."""
        is_large = any(size > LARGE_LABELS for _, _, size, _ in stamp([recording.save_path, *recording.beside]))
        return self._tasks.wait_for(f"{verb} {recording.name}", work) if is_large else work()

    def _close(self) -> None:
        self.state.use_conventions(None)
        self.state.open(None, [])

    def _use_settings(self) -> None:
        if document := self.state.document:
            self.state.use_channel(document.corpus.catalogue.audio(document.recording).channel)

    def _show_results(self) -> None:
        if document := self.state.document:
            self.state.show_results(self._session.layers.lanes(document.recording))
