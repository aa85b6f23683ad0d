"""The Record menu: sessions, word lists, and finding the words in a long recording."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

import workbench
from workbench.annotation.model import Tier
from workbench.corpus.roles import SPEECH
from workbench.errors import WorkbenchError
from workbench.gui.editor.navigator import Navigator
from workbench.gui.session.work_session import WorkSession
from workbench.gui.shell.commands import Command
from workbench.gui.shell.messages import Messages
from workbench.gui.shell.tasks import Tasks
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.builders import button
from workbench.progress import Progress

if TYPE_CHECKING:
    from workbench.commands.design import Design
    from workbench.gui.studio.page import StudioPage
    from workbench.recording.session import Session


class Studio(QObject):
    page_changed = Signal()

    def __init__(
        self,
        work_session: WorkSession,
        navigator: Navigator,
        tasks: Tasks,
        messages: Messages,
        open_corpus: Callable[[Path], object],
    ) -> None:
        super().__init__(messages.window)
        self._work_session, self._navigator, self._tasks, self._messages = work_session, navigator, tasks, messages
        self._state, self._player, self._window = navigator.state, navigator.editor.player, messages.window
        self._open_corpus = open_corpus
        self.page: StudioPage | None = None

    def _set_up(self, prompts: Path | None = None) -> None:
        from workbench.gui.studio.setup_form import SetupForm

        corpus = self._work_session.workspace.corpus if self._work_session.workspace else None
        SetupForm(self._window, corpus, self._player, self._tasks, self._start_new, prompts).open()

    def _start_new(self, session: "Session") -> None:
        try:
            self.start(session)
        except WorkbenchError:
            session.discard_if_empty()
            raise

    def _resume(self) -> None:
        from workbench.recording.session import Session, sessions_in

        corpus = self._work_session.workspace.corpus.catalogue.root if self._work_session.workspace else None
        corpus = (
            corpus
            if corpus and sessions_in(corpus)
            else dialogs.choose_folder(self._window, "The corpus with the session")
        )
        if not corpus:
            return
        if not (folders := sessions_in(corpus)):
            raise WorkbenchError(f"{corpus} has no recording sessions.")
        form = dialogs.Form(self._window, "Resume a session", "It goes on at the prompt where it stopped.", "Resume")
        chosen = form.choice("Session", [folder.name for folder in folders])
        form.ask(lambda: self.start(Session(folders[chosen.currentIndex()])))

    def start(self, session: "Session") -> None:
        from workbench.gui.studio.page import StudioPage

        try:
            self.page = StudioPage(session, self._player, self._window.screen())
        except WorkbenchError:
            session.close()
            raise
        self.page.finished.connect(self.finish)
        self.page_changed.emit()

    def finish(self, then_open: bool = True) -> None:
        from workbench.recording.slips import described

        if not (page := self.page):
            return
        page.shut_down()
        self.page = None
        self.page_changed.emit()
        session, labeller = page.session, page.labeller

        def work(progress: Progress) -> None:
            labeller.finish()
            session.close()

        def done(_: None) -> None:
            page.deleteLater()
            warning, answers = described(session.slips, session.setup.script), ("Rename the takes", "Leave them")
            if then_open and warning and dialogs.ask(self._window, warning, answers) == answers[0]:
                self._tasks.run("Renaming takes", lambda _: workbench.rename_slipped(session.folder), show_corpus)
            else:
                show_corpus(None)

        def show_corpus(_: object) -> None:
            workspace = self._work_session.workspace
            if workspace and workspace.corpus.catalogue.path == session.corpus:
                self._work_session.note_rewritten()
            elif then_open and session.accepted:
                self._open_corpus(session.corpus)

        self._tasks.run(f"Aligning the last takes of {session.folder.name}", work, done)

    def _design(self) -> None:
        advice = "Chooses monosyllables that between them join every onset and coda to every vowel, as Huckvale did."
        form = dialogs.Form(self._window, "Design word lists", advice, "Design")
        dictionary = form.path("Dictionary", hint="CMUdict")
        words = form.path("Choose from", hint="a word list (optional)")
        grammar = form.path("Syllable grammar", "huckvale")

        def run() -> None:
            design = partial(
                workbench.design,
                dictionary=dictionary.text() or None,
                words=words.text() or None,
                grammar=grammar.text(),
            )
            self._tasks.run("Designing", lambda _: design(), self._show_design)

        form.ask(run)

    def _show_design(self, design: "Design") -> None:
        from workbench.gui.widgets.tables import show_tables

        def save(then_record: bool) -> None:
            if folder := dialogs.choose_folder(dialog, "A folder for train.txt and test.txt"):
                try:
                    design.write(folder)
                except WorkbenchError as error:
                    self._messages.complain(error)
                    return
                dialog.accept()
                if then_record:
                    self._set_up(folder / "train.txt")
                else:
                    self._messages.say(f"Wrote the lists to {folder}")

        buttons = [button("Save…", partial(save, False)), button("Save and record…", partial(save, True))]
        dialog = show_tables(self._window, "Word lists", [design.summary, *design.charts], buttons=buttons)

    def _find_words(self) -> None:
        from workbench.commands.endpoint import find_words

        state = self._state
        document, audio = state.document, state.audio

        def add(speech: Tier) -> None:
            if document and self._navigator.open(document.recording):
                state.accept([speech], "finding words")
                self._messages.say(f"Found {len(speech.labelled):,} words.")

        self._tasks.run("Finding words", partial(find_words, audio), add)

    def _cut(self) -> None:
        from workbench.commands.endpoint import cut_words, named
        from workbench.recording.prompts import read_prompts

        audio, speech = self._state.audio, self._state.annotation[SPEECH]
        form = dialogs.Form(
            self._window, "Cut into files", "One file for each labelled interval on the speech tier.", "Cut"
        )
        words = form.path("Name them from", hint="a word list; or their labels")
        folder = form.path("Folder", folder=True)

        def run() -> None:
            if not folder.text():
                raise WorkbenchError("Choose a folder.")
            tier = named(audio, speech, read_prompts(Path(words.text()))) if words.text() else speech
            work = partial(cut_words, audio, tier, Path(folder.text()))
            self._tasks.run("Cutting", work, lambda paths: self._messages.say(f"Wrote {len(paths):,} files."))

        form.ask(run)

    def commands(self) -> list[Command]:
        state = self._state
        return [
            Command("new_session", "Record", "New session…", self._set_up, "Ctrl+Shift+R", "record"),
            Command("resume_session", "Record", "Resume a session…", self._resume),
            Command("design", "Record", "Design word lists…", self._design),
            Command(
                "find_words",
                "Record",
                "Find the words in this recording",
                self._find_words,
                enabled=lambda: state.document,
                starts_group=True,
            ),
            Command("cut_words", "Record", "Cut into files…", self._cut, enabled=lambda: state.annotation.find(SPEECH)),
        ]
