"""Which model does each job, what each was trained on and how it scored."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

import workbench
from workbench.corpus.shelf import JOBS, TAUGHT, Card, Kept, Shelf
from workbench.gui.session.work_session import WorkSession
from workbench.gui.shell.commands import Command
from workbench.gui.shell.messages import Messages
from workbench.gui.shell.tasks import Tasks
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.builders import button, column, label, row
from workbench.gui.widgets.item_table import ItemTable
from workbench.progress import Progress

_SHIPPED = {
    "aligner": "11 hours of model-labelled speech in eight languages",
    "tiers": "100 minutes of model-labelled English",
    "vowels": "83 minutes of model-labelled American English",
}


class Entry(NamedTuple):
    card: Card
    kept: Kept | None  # A shipped model is not on the shelf.
    is_used: bool

    @property
    def name(self) -> str:
        return self.kept.name if self.kept else "shipped"

    @property
    def job(self) -> str:
        return f"tier “{self.card.job.removeprefix(TAUGHT)}”" if self.card.job.startswith(TAUGHT) else self.card.job

    @property
    def description(self) -> str:
        card, unscored = self.card, "not scored here" if self.kept else "see Benchmarks in the manual"
        facts = {
            "Method": card.recipe,
            "Trained on": card.trained_on or "not recorded",
            "Made": card.made[:16].replace("T", " "),
        }
        return "\n".join(
            f"{name}: {fact}" for name, fact in (facts | {"Held out": card.score or unscored}).items() if fact
        )


class ModelsPanel(QWidget):
    def __init__(self, session: WorkSession, tasks: Tasks, messages: Messages, reveal: Callable[[], object]) -> None:
        super().__init__()
        self._session, self._tasks, self._messages, self._reveal = session, tasks, messages, reveal
        self.table, self.about = ItemTable(), label(wrap=True)
        self._use_button, self._apply_button = (
            button("Use", self._guarded(self._use), "primary"),
            button("Apply to…", self._guarded(self._apply)),
        )
        actions = ("Rename…", self._rename), ("Export…", self._export), ("Delete", self._delete)
        self._own_buttons = [button(text, self._guarded(action)) for text, action in actions]
        top = row(self._use_button, self._apply_button, button("Import…", self._guarded(self._import)))
        self.setLayout(column(self.table, self.about, top, row(*self._own_buttons), margin=8))
        self.table.chosen.connect(self._describe)
        session.corpus_opened.connect(self._list)
        session.models_changed.connect(self._list)
        self._list()

    def _guarded(self, action: Callable[[], object]) -> Callable[[], None]:
        def run() -> None:
            with self._messages.complaining():
                action()

        return run

    @property
    def _shelf(self) -> Shelf:
        return Shelf(self._session.open_workspace().corpus.catalogue.home)

    def _entries(self) -> list[Entry]:
        shelf = self._shelf
        own = [Entry(kept.card, kept, shelf.chosen_name(kept.card.job) == kept.name) for kept in shelf.models()]
        shipped = [
            Entry(Card(job, "compact", trained_on=_SHIPPED[job]), None, not shelf.chosen_name(job)) for job in JOBS
        ]
        return sorted([*shipped, *own], key=lambda entry: (entry.card.job not in JOBS, entry.card.job))

    def _list(self) -> None:
        chosen, entries, fault = self.table.current, [], ""
        try:
            entries = self._entries() if self._session.workspace else []
        except workbench.WorkbenchError as error:
            fault = str(error)
        self.table.show_items(["Job", "Model", "In use"], entries, lambda e: [e.job, e.name, "✓" * e.is_used])
        same = (n for n, entry in enumerate(entries) if chosen and (entry.job, entry.name) == (chosen.job, chosen.name))
        self.table.choose(next(same, 0))
        if not entries:
            self._describe(None, fault or "Open a corpus to see its models.")

    def _describe(self, entry: Entry | None, otherwise: str = "") -> None:
        self.about.setText(entry.description if entry else otherwise)
        self._use_button.setEnabled(bool(entry and not entry.is_used))
        self._apply_button.setEnabled(bool(entry))
        for each in self._own_buttons:
            each.setEnabled(bool(entry and entry.kept))

    def _use(self) -> None:
        entry = self.table.current
        self._shelf.use(entry.card.job, entry.kept.name if entry.kept else "")
        self._session.models_changed.emit()

    def _rename(self) -> None:
        form, kept = dialogs.Form(self, "Rename the model"), self.table.current.kept
        name = form.text("Name", kept.name)
        name.selectAll()

        def rename() -> None:
            if name.text() != kept.name:
                self._shelf.rename(kept, name.text())
                self._session.models_changed.emit()

        form.ask(rename)

    def _export(self) -> None:
        from workbench.commands.models import check_model_target
        from workbench.formats.model_file import read_model_file

        kept = self.table.current.kept
        if path := dialogs.choose_target(self, "Export the model", kept.name, dialogs.MODEL_FILES):
            check_model_target(path, read_model_file(kept.path).kind)
            Shelf.export(kept, path)
            self._messages.say(f"Wrote {path}")

    def _import(self, then_use: bool = False) -> None:
        shelf = self._shelf
        if path := dialogs.choose_file(self, "Import a model", f"{dialogs.MODEL_FILES};;All files (*)"):

            def take(_: object) -> None:
                kept = shelf.take(path)
                if then_use:
                    shelf.use(kept.card.job, kept.name)
                    self._messages.say(f"{kept.name} is now the model in use for {kept.card.job}.")
                self._session.models_changed.emit()
                self._reveal()

            self._tasks.run("Reading the model", lambda _: workbench.load_model(path), take)

    def _delete(self) -> None:
        entry = self.table.current
        if (
            self._messages.ask(f"Delete the model “{entry.name}”? Labels that it made stay.", ("Delete", "Cancel"))
            == "Delete"
        ):
            self._shelf.delete(entry.kept)
            self._session.models_changed.emit()

    def _apply(self) -> None:
        entry = self.table.current
        job, is_table = entry.card.job, entry.card.job == "vowels"
        form = dialogs.Form(self, f"Apply “{entry.name}”", "Whatever a person has labelled stays as it is.", "Apply")
        source = form.path("Recordings", hint="a folder", folder=True)
        target = form.path("Results", hint="a folder, which may be the same", folder=True)

        def work(recordings: Path, folder: Path, progress: Progress) -> object:
            from workbench.commands.models import shipped_model

            model = entry.kept.path if entry.kept else shipped_model(job)
            command = workbench.align if job == "aligner" else workbench.classify if is_table else workbench.recognise
            out = folder / "vowel-probabilities.csv" if is_table else folder
            return command(recordings, model=model, out=out, progress=progress)  # type: ignore[arg-type]

        def run() -> None:
            if not (source.text().strip() and target.text().strip()):
                raise workbench.WorkbenchError("Choose both folders.")
            folder = Path(target.text())
            self._tasks.write(
                folder, partial(work, Path(source.text()), folder), partial(self._session.note_written_to, folder)
            )

        form.ask(run)

    def commands(self) -> list[Command]:
        opened = partial(Command, enabled=lambda: self._session.workspace)
        return [
            opened("models", "Recognise", "Models", self._reveal),
            opened("use_model", "Recognise", "Use a model…", partial(self._import, then_use=True)),
        ]
