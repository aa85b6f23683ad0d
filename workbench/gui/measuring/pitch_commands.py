"""Correcting f0 in the editor, and exchanging it with Praat."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.annotation.edits import EditError
from workbench.annotation.label import Span
from workbench.corpus.pitch_corrections import PitchCorrections, PitchEdit
from workbench.corpus.recordings import Recording
from workbench.gui.editor.state import EditorState
from workbench.gui.session.work_session import WorkSession
from workbench.gui.shell.commands import Command
from workbench.gui.shell.messages import Messages
from workbench.gui.shell.tasks import Tasks
from workbench.gui.widgets import dialogs
from workbench.progress import Progress

if TYPE_CHECKING:
    from workbench.acoustics.sound import Array

_MENU, _FILES = "Measure/Correct the pitch", "Praat PitchTier (*.PitchTier)"


class PitchCorrecting:
    """Each correction is saved at once. `changed` is called afterwards."""

    def __init__(
        self, session: WorkSession, state: EditorState, tasks: Tasks, messages: Messages, changed: Callable[[], object]
    ) -> None:
        self._session, self._state, self._tasks, self._messages = session, state, tasks, messages
        self._changed, self._count = changed, 0
        self._before: list[tuple[Recording, list[PitchEdit]]] = []
        state.pitch_drawn.connect(self._draw)
        session.corpus_opened.connect(self._before.clear)

    def _corrections(self) -> PitchCorrections:
        return PitchCorrections(self._session.open_workspace().corpus.catalogue)

    def _store(self, recording: Recording, channel: int, span: Span, edit: PitchEdit | None) -> None:
        self._before.append((recording, self._corrections().change(recording, channel, span, edit)))
        self._catch_up("The pitch is saved, and every table follows it. Ctrl+Alt+Z takes this back.")

    def _catch_up(self, text: str) -> None:
        preferences = self._state.preferences
        preferences.set(
            show_pitch=True, analysis=preferences.values.analysis.model_copy(update={"pitch_method": "automatic"})
        )
        if self._state.document:
            self._state.read_pitch_edits()
            self._state.selected.emit()
        self._messages.say(text)
        self._changed()

    def _apply(self, make: Callable[[], PitchEdit]) -> None:
        assert self._state.document
        recording, self._count = self._state.document.recording, self._count + 1

        def done(edit: PitchEdit) -> None:
            self._store(recording, edit.channel, (edit.start, edit.end), edit)

        # Each has a title of its own, so that the next does not cancel it.
        self._tasks.run(f"Pitch correction {self._count}", lambda _: make(), done, quiet=True)

    def _selection(self) -> Span:
        if self._state.selection[1] <= self._state.selection[0]:
            raise EditError("Select the stretch first.")
        return self._state.selection

    def _correct(self, factor: float | None) -> None:
        """Multiply the selection's f0 by a factor, of which 0 unvoices it; or with None, voice it."""
        audio, span, edits = self._state.audio, self._selection(), self._state.pitch_edits.edits

        def make() -> PitchEdit:
            from workbench.measurements import pitch_edits

            if factor is None:
                return pitch_edits.voiced(audio, span, edits)
            return pitch_edits.scaled(audio, span, edits, factor) if factor else pitch_edits.unvoiced(audio, span)

        self._apply(make)

    def _draw(self, times: "Array", hertz: "Array") -> None:
        audio = self._state.audio

        def make() -> PitchEdit:
            from workbench.measurements.pitch_edits import drawn

            return drawn(audio, times, hertz)

        self._apply(make)

    def _restore(self) -> None:
        assert self._state.document
        self._store(self._state.document.recording, self._state.audio.channel, self._selection(), None)

    def _undo(self) -> None:
        self._corrections().replace(*self._before[-1])
        self._catch_up(f"The last change to the pitch of {self._before.pop()[0].name} was taken back.")

    def _import(self) -> None:
        audio = self._state.audio

        def make(path: Path) -> PitchEdit:
            from workbench.measurements.pitch_edits import imported

            return imported(audio, path)

        if path := dialogs.choose_file(self._messages.window, "Import a PitchTier", f"{_FILES};;All files (*)"):
            self._apply(partial(make, path))

    def _export(self) -> None:
        audio, edits = self._state.audio, self._state.pitch_edits.edits

        def write(path: Path, _: Progress) -> None:
            from workbench.formats.pitch_tier import write_pitch_tier
            from workbench.measurements.f0 import f0_between

            write_pitch_tier(f0_between(audio, 0, audio.duration, edits), (0.0, audio.duration), path)

        if path := dialogs.choose_target(self._messages.window, "Export the pitch", audio.path.stem, _FILES):
            self._tasks.write(path, partial(write, path))

    def commands(self) -> list[Command]:
        command = partial(Command, enabled=lambda: self._state.document, in_editor=True)
        return [
            command("pitch_up", _MENU, "An octave up", partial(self._correct, 2), "Ctrl+Shift+Up"),
            command("pitch_down", _MENU, "An octave down", partial(self._correct, 0.5), "Ctrl+Shift+Down"),
            command("pitch_unvoiced", _MENU, "Unvoiced", partial(self._correct, 0), "Ctrl+Shift+U"),
            command("pitch_voiced", _MENU, "Voiced", partial(self._correct, None), "Ctrl+Shift+V"),
            command("pitch_automatic", _MENU, "Back to automatic", self._restore),
            Command("pitch_undo", _MENU, "Undo the last", self._undo, "Ctrl+Alt+Z", enabled=lambda: self._before),
            command("import_pitch", _MENU, "Import a PitchTier…", self._import, starts_group=True),
            command("export_pitch", _MENU, "Export a PitchTier…", self._export),
        ]
