"""Opening corpora, saving and recovering."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from workbench.annotation import edits
from workbench.commands.demo import demo
from workbench.corpus.corpus import Corpus
from workbench.corpus.document import Document
from workbench.corpus.journal import abandoned_work
from workbench.corpus.label_store import ChangedElsewhere
from workbench.corpus.workspace import Workspace
from workbench.errors import FileError, WorkbenchError
from workbench.gui import dialogs
from workbench.gui.commands import Command
from workbench.gui.context import Context
from workbench.gui.exports import export_labels
from workbench.storage import user_folder


def demo_corpus() -> Path:
    """The user's own copy, made on first use."""
    folder = user_folder() / "demo"
    return folder if folder.exists() else demo(folder)


class Files(QObject):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._context, self._window, self._state = context, context.window, context.state

    def open(self, path: Path | None) -> bool:
        """A folder, a recording, or a label file beside one."""
        if not path:
            return False
        try:
            corpus = Corpus(path)
            if not corpus.catalogue.path.is_dir():
                corpus.catalogue.audio(corpus.catalogue.recordings[0])
        except WorkbenchError as error:
            self._context.complain(error)
            return False
        if not self.settle_edits():
            return False
        recent = [str(corpus.catalogue.path), *self._context.preferences.values.recent]
        self._context.preferences.set(recent=list(dict.fromkeys(recent))[:10])
        self._context.use(Workspace(corpus))
        return True

    def settle_edits(self) -> bool:
        """Before the workspace closes: whether its unsaved edits have been saved or knowingly given up."""
        if not (modified := self._context.workspace.modified if self._context.workspace else []):
            return True
        what = modified[0].recording.name if len(modified) == 1 else f"{len(modified)} recordings"
        names = "\n".join(document.recording.name for document in modified) if len(modified) > 1 else ""
        answer = dialogs.ask(self._window, f"Save the edits to {what}?", ("Save", "Discard", "Cancel"), names)
        return answer == "Discard" or (answer == "Save" and self.save_all())

    def save_all(self) -> bool:
        return all(map(self.save, self._context.workspace.modified if self._context.workspace else ()))

    def save(self, document: Document, overwrite: bool = False) -> bool:
        try:
            path = self._context.with_labels("Saving", document.recording, partial(document.save, overwrite))
            self._context.say(f"Saved {path}")
        except ChangedElsewhere as error:
            text = f"{error}.\n\nSaving yours keeps that version beside it. After loading it, undo brings yours back."
            answer = dialogs.ask(self._window, text, ("Save mine", "Load that version", "Cancel"))
            if answer == "Load that version":
                document.reload()
            return answer == "Save mine" and self.save(document, overwrite=True)
        except FileError as error:
            text = f"Not saved. {error}.\n\nThe old file is intact, and your edits are still here."
            if dialogs.ask(self._window, text, ("Save a copy elsewhere…", "Close")) != "Close":
                export_labels(self._context, document)
            return False
        finally:
            self._state.refresh()
        return True

    def notice_changes(self) -> None:
        """On coming back from another program, which may have edited the same labels."""
        document = self._state.document
        if document and not self._context.tasks.is_waiting and document.is_changed_elsewhere:
            if document.is_modified:
                document.notices = ["Another program has changed these labels. Saving will ask which version to keep."]
            else:
                self._context.with_labels("Opening", document.recording, document.reload)
                self._context.say("Loaded the changes that another program made.")
            self._state.refresh()

    def offer_recovery(self) -> bool:
        """Whether unsaved work was brought back. That on other corpora is offered at the next start."""
        if not (found := [work for work in abandoned_work() if work.path.exists()]):
            return False
        found = [work for work in found if work.corpus == found[-1].corpus]
        names = ", ".join(dict.fromkeys(work.path.name for work in found[:5])) + "…" * (len(found) > 5)
        text = f"The workbench stopped before these edits were saved: {names}\n(in {found[0].corpus})"
        answer = dialogs.ask(self._window, text, ("Restore", "Discard", "Decide later"))
        if answer == "Discard":
            for work in found:
                work.discard()
        if answer != "Restore" or not self.open(found[0].corpus) or not self._context.workspace:
            return False
        for work in found:
            try:
                self._context.open_recording(self._context.workspace.recover(work).recording)
            except WorkbenchError as error:
                self._context.complain(error)
        self._state.refresh()
        return True

    def _toggle_checked(self) -> None:
        assert self._state.document
        annotation, shown = self._state.annotation, [lane.index for lane in self._state.lanes if lane.index is not None]
        self._state.edit(edits.mark_checked(annotation, not annotation.checked, shown), "marking as checked")
        self.save(self._state.document)

    def commands(self) -> list[Command]:
        state, context, window = self._state, self._context, self._window
        with_document = partial(Command, enabled=lambda: state.document)
        return [
            Command(
                "open_folder",
                "File",
                "Open a folder…",
                lambda: self.open(dialogs.choose_folder(window, "Open a corpus")),
                "Ctrl+Shift+O",
                "open",
            ),
            Command(
                "open_file",
                "File",
                "Open a recording…",
                lambda: self.open(dialogs.choose_file(window, "Open a recording")),
            ),
            Command("open_demo", "File", "Open the demo corpus", lambda: self.open(demo_corpus())),
            with_document(
                "save",
                "File",
                "Save",
                lambda: state.document and self.save(state.document),
                "Ctrl+S",
                "save",
                starts_group=True,
            ),
            Command(
                "save_all",
                "File",
                "Save all",
                self.save_all,
                "Ctrl+Shift+S",
                enabled=lambda: context.workspace and context.workspace.modified,
            ),
            with_document(
                "checked",
                "File",
                "Mark as checked, and save",
                self._toggle_checked,
                "Ctrl+K",
                "check",
                checked=lambda: state.annotation.checked,
            ),
        ]
