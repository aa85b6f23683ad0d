"""The words that no dictionary has, by frequency: listen to each, fix its phones, and have it realigned."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QLineEdit, QWidget

from workbench.corpus.corpus import Corpus
from workbench.gui.editor.navigator import Navigator, Place
from workbench.gui.session.work_session import WorkSession
from workbench.gui.shell.commands import Command
from workbench.gui.shell.tasks import Tasks
from workbench.gui.widgets.builders import STRETCH, button, column, label, row
from workbench.gui.widgets.item_table import ItemTable
from workbench.progress import Progress

if TYPE_CHECKING:
    from workbench.commands.pronunciations import UnlistedWord

_ADVICE = "Lists the words that no dictionary has, the most frequent first, with the phones generated for them."
_REALIGNING = "Realigning a word"


class PronunciationPanel(QWidget):
    def __init__(self, session: WorkSession, navigator: Navigator, tasks: Tasks, reveal: Callable[[], object]) -> None:
        super().__init__()
        self._session, self._navigator, self._tasks, self._reveal = session, navigator, tasks, reveal
        self._saved: dict[str, str] = {}  # These are the phones that have been saved, by word.
        self._example = 0
        self.table, self.status = ItemTable(), label(_ADVICE, "muted", wrap=True)
        self.phones = QLineEdit(placeholderText="Phones, with spaces between")
        self._next = button("Play the next", self._play_next)
        self._save = button("Save and realign", self.fix)
        top = row(button("List unknown words", self.start, "primary"), STRETCH, self._next)
        self.setLayout(column(top, self.table, row(self.phones, self._save), self.status, margin=8))
        self.table.chosen.connect(self._choose)
        self.phones.returnPressed.connect(self._save.click)
        tasks.changed.connect(self._enable)
        session.readiness_changed.connect(self._enable)
        session.closing.connect(lambda: self._show([]))
        self._show([])

    def start(self) -> None:
        if not self._session.is_ready:
            return
        corpus = self._session.snapshot()

        def work(progress: Progress) -> list["UnlistedWord"]:
            from workbench.commands.pronunciations import unlisted_words

            return unlisted_words(corpus, progress)

        self._tasks.run("Listing words", work, self._begin)

    def _begin(self, words: list["UnlistedWord"]) -> None:
        self._show(words)
        self._reveal()
        advice = "Click a word to hear it. Saving adds its phones to the corpus's dictionary."
        self.status.setText(f"{len(words):,} to check. {advice}" if words else "Every word is in a dictionary.")

    def _show(self, words: list["UnlistedWord"]) -> None:
        def cells(word: "UnlistedWord") -> list[str]:
            if word.text in self._saved:
                return [word.text, f"{word.count:,}", f"✓ {self._saved[word.text]}"]
            return [word.text, f"{word.count:,}", word.phones or "(missing)"]

        self._saved.clear()
        self.table.show_items(["Word", "Times", "Phones"], words, cells)
        self.phones.clear()
        self.status.setText(_ADVICE)
        self._enable()

    def _enable(self) -> None:
        is_chosen = self.table.current is not None
        self._next.setEnabled(is_chosen)
        self.phones.setEnabled(is_chosen)
        self._save.setEnabled(is_chosen and self._session.is_ready and not self._tasks.is_running(_REALIGNING))

    def _choose(self, word: "UnlistedWord") -> None:
        self.phones.setText(self._saved.get(word.text, word.phones))
        self._enable()
        self._example = -1
        self._play_next()

    def _play_next(self) -> None:
        examples = self.table.current.examples
        self._example = (self._example + 1) % len(examples)
        self._navigator.go_to(Place(*examples[self._example]))

    def fix(self) -> None:
        """Save the typed phones for the chosen word, and realign it wherever it is said."""
        word, phones, session = self.table.current, " ".join(self.phones.text().split()), self._session
        corpus, earlier = session.snapshot(), self._saved.get(word.text, "")
        workspace, saved = session.workspace, list[Corpus]()

        def work(progress: Progress) -> int:
            from workbench.commands.in_place import realign_words
            from workbench.commands.pronunciations import save_pronunciation

            saved.append(save_pronunciation(corpus, word.text, phones, earlier))
            changed = saved[0].with_changes(unsaved=corpus.labels.unsaved)
            return realign_words(changed, word.forms, None, progress)

        def catch_up() -> None:
            """The dictionary has changed even if the realigning was cancelled."""
            if not saved or not workspace or session.workspace is not workspace:
                return
            self._saved[word.text] = phones
            self.table.viewport().update()
            dictionary = {"dictionary": saved[0].catalogue.settings.dictionary}
            settings = workspace.corpus.catalogue.settings.model_copy(update=dictionary)
            workspace.use(workspace.corpus.with_changes(settings))
            session.note_rewritten()

        def done(count: int) -> None:
            dictionary = saved[0].catalogue.settings.dictionary
            report = f"Saved “{word.text}” in {dictionary}. Recordings realigned: {count:,}."
            self.status.setText(" ".join([report, *task.progress.notes]))

        task = self._tasks.run(_REALIGNING, work, done, always=catch_up)

    def commands(self) -> list[Command]:
        return [
            Command(
                "pronunciations", "Align", "Check pronunciations", self.start, enabled=lambda: self._session.is_ready
            )
        ]
