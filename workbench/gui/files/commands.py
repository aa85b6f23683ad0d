"""Opening corpora, saving and recovering."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from workbench.annotation import edits
from workbench.commands.demo import demo
from workbench.commands.earlier_versions import ComparedVersion, compared_versions
from workbench.corpus.corpus import Corpus
from workbench.corpus.document import Document
from workbench.corpus.journal import abandoned_work
from workbench.corpus.label_store import ChangedElsewhere
from workbench.corpus.versions import Version
from workbench.errors import FileError, WorkbenchError
from workbench.gui.editor.navigator import Navigator
from workbench.gui.files.exports import export_labels
from workbench.gui.files.versions_dialog import VersionsDialog
from workbench.gui.session.work_session import WorkSession
from workbench.gui.shell.commands import Command
from workbench.gui.shell.messages import Messages
from workbench.gui.shell.tasks import Tasks
from workbench.gui.widgets import dialogs
from workbench.progress import Progress
from workbench.storage import user_folder

_SAVED_AT_ONCE = 20  # Saving no more recordings than this is too brief to need a progress bar.


def demo_corpus() -> Path:
    """Return the user's own copy of the demo corpus, which is made on first use."""
    folder = user_folder() / "demo"
    return folder if folder.exists() else demo(folder)


class Files:
    def __init__(self, session: WorkSession, navigator: Navigator, tasks: Tasks, messages: Messages) -> None:
        self._session, self._navigator, self._tasks, self._messages = session, navigator, tasks, messages
        self._window, self._state = messages.window, navigator.state

    def open(self, path: Path | None) -> bool:
        """Open a folder, a recording, or a label file that belongs to one, and return whether that was done."""
        if not path:
            return False
        try:
            corpus = Corpus(path)
            if not corpus.catalogue.path.is_dir():
                corpus.catalogue.audio(corpus.catalogue.recordings[0])
        except WorkbenchError as error:
            self._messages.complain(error)
            return False
        if not self.settle_edits():
            return False
        recent = [str(corpus.catalogue.path), *self._state.preferences.values.recent]
        self._state.preferences.set(recent=list(dict.fromkeys(recent))[:10])
        self._session.open(corpus)
        return True

    def settle_edits(self) -> bool:
        """Ask about any unsaved edits, and return whether they have been saved or knowingly given up."""
        if not (modified := self._session.workspace.modified if self._session.workspace else []):
            return True
        what = modified[0].recording.name if len(modified) == 1 else f"{len(modified)} recordings"
        names = "\n".join(document.recording.name for document in modified) if len(modified) > 1 else ""
        answer = self._messages.ask(f"Save the edits to {what}?", ("Save", "Discard", "Cancel"), names)
        return answer == "Discard" or (answer == "Save" and self.save_all())

    def save_all(self) -> bool:
        """Save what can be saved without a question in one go, and then ask about each of the others."""
        if not (workspace := self._session.workspace):
            return True
        self._session.saving.emit()
        documents = workspace.modified

        def save_each() -> None:
            for document in documents:
                with suppress(FileError):
                    document.save()

        if len(documents) > 1:
            self._tasks.wait_for(f"Saving {len(documents):,} recordings", save_each)
            self._messages.say(f"Saved {len(documents) - len(workspace.modified):,} recordings.")
            self._state.refresh()
        return all(map(self.save, workspace.modified))

    def _start_saving_all(self) -> None:
        """Save every edited recording. If they are many, editing goes on meanwhile and the saving can be cancelled."""
        workspace = self._session.open_workspace()
        if len(documents := workspace.modified) <= _SAVED_AT_ONCE:
            self.save_all()
            return

        def steps(progress: Progress) -> Iterator[None]:
            for number, document in enumerate(documents):
                progress.report(number / len(documents), "Saving")
                try:
                    self._navigator.with_labels("Saving", document.recording, document.save)
                except FileError as error:
                    progress.complain([error])
                yield

        def finish() -> None:
            self._messages.say(f"Saved {sum(not document.is_modified for document in documents):,} recordings.")
            self._state.refresh()

        self._tasks.run_in_steps("Saving", steps, finish)

    def save(self, document: Document) -> bool:
        return self._save(document, document.saves_to_elan)

    def save_to_elan(self, document: Document) -> bool:
        return self._save(document, to_elan=True)

    def _save(self, document: Document, to_elan: bool, overwrite: bool = False) -> bool:
        self._session.saving.emit()
        write = document.save_to_elan if to_elan else document.save_textgrid
        try:
            path = self._navigator.with_labels("Saving", document.recording, partial(write, overwrite))
            self._messages.say(f"Saved {path}")
        except ChangedElsewhere as error:
            if self._navigator.with_labels("Saving", document.recording, document.merge_results):
                return self._save(document, to_elan)
            text = f"{error}.\n\nSaving yours keeps that version beside it. After loading it, undo brings yours back."
            answer = self._messages.ask(text, ("Save mine", "Load that version", "Cancel"))
            if answer == "Load that version":
                document.reload()
            return answer == "Save mine" and self._save(document, to_elan, overwrite=True)
        except FileError as error:
            text = f"Not saved. {error}.\n\nThe old file is intact, and your edits are still here."
            if to_elan:
                answer = self._messages.ask(text, ("Save as a TextGrid", "Close"))
                return answer != "Close" and self._save(document, to_elan=False)
            if self._messages.ask(text, ("Save a copy elsewhere…", "Close")) != "Close":
                export_labels(document, self._tasks, self._messages, self.save_to_elan)
            return False
        finally:
            self._state.refresh()
        return True

    def notice_changes(self) -> None:
        """Catch up with another program, which may have edited the open recording's labels."""
        document = self._state.document
        if document and not self._tasks.is_waiting and document.is_changed_elsewhere:
            if not document.is_modified:
                self._navigator.with_labels("Opening", document.recording, document.reload)
                self._messages.say("Loaded the changes that another program made.")
            elif not self._navigator.with_labels("Opening", document.recording, document.merge_results):
                document.notices = ["Another program has changed these labels. Saving will ask which version to keep."]
            self._state.refresh()

    def offer_recovery(self) -> bool:
        """Return whether unsaved work was brought back. Work on other corpora is offered at the next start."""
        if not (found := [work for work in abandoned_work() if work.path.exists()]):
            return False
        found = [work for work in found if work.corpus == found[-1].corpus]
        names = ", ".join(dict.fromkeys(work.path.name for work in found[:5]))
        if len(found) > 5:
            names += "…"
        text = f"The workbench stopped before these edits were saved: {names}\n(in {found[0].corpus})"
        answer = self._messages.ask(text, ("Restore", "Discard", "Decide later"))
        if answer == "Discard":
            for work in found:
                work.discard()
        if answer != "Restore" or not self.open(found[0].corpus) or not self._session.workspace:
            return False
        for work in found:
            try:
                self._navigator.open(self._session.workspace.recover(work).recording)
            except WorkbenchError as error:
                self._messages.complain(error)
        self._state.refresh()
        return True

    def _toggle_checked(self) -> None:
        """Vouch for the tiers that are shown, or take that back, and save."""
        assert self._state.document
        annotation, shown = self._state.annotation, [lane.index for lane in self._state.lanes if lane.index is not None]
        hidden = [tier.name for index, tier in enumerate(annotation.tiers) if index not in shown]
        self._state.edit(edits.mark_checked(annotation, not annotation.checked, shown), "marking as checked")
        if self.save(self._state.document) and hidden and not annotation.checked:
            self._messages.say(f"Marked as checked and saved. Hidden tiers were left out: {', '.join(hidden)}.")

    def _list_versions(self) -> None:
        document = self._state.document
        assert document
        recording, labels = document.recording, document.corpus.labels

        def restore(version: Version) -> None:
            with self._messages.complaining():
                if self._navigator.open(recording) and (shown := self._state.document):
                    self._navigator.with_labels("Restoring", recording, partial(shown.restore, version))
                    self._state.refresh()
                    self._messages.say("Restored. Save to keep this version, or undo to go back.")

        def show(versions: list[ComparedVersion]) -> None:
            VersionsDialog(self._window, recording.name, versions, restore).open()

        work = partial(compared_versions, labels, recording, document.annotation, document.audio.duration)
        self._tasks.run("Reading earlier versions", work, show)

    def commands(self) -> list[Command]:
        state, window = self._state, self._window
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
                "save_to_elan",
                "File",
                "Save to the ELAN file",
                lambda: state.document and self.save_to_elan(state.document),
                enabled=lambda: state.document and state.document.recording.elan_file,
            ),
            Command(
                "save_all",
                "File",
                "Save all",
                self._start_saving_all,
                "Ctrl+Shift+S",
                enabled=lambda: self._session.workspace and self._session.workspace.modified,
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
            with_document("earlier_versions", "File", "Earlier versions…", self._list_versions),
        ]
