"""Comparing labellers, and listeners, from the window."""

from pathlib import Path
from typing import TYPE_CHECKING

import workbench
from workbench.annotation.model import Annotation
from workbench.corpus.corpus import Corpus
from workbench.corpus.recordings import Recording
from workbench.errors import UsageError
from workbench.gui.session.lanes import Lane
from workbench.gui.session.work_session import WorkSession
from workbench.gui.shell.commands import Command
from workbench.gui.shell.messages import Messages
from workbench.gui.shell.tasks import Tasks
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.builders import button

if TYPE_CHECKING:
    from workbench.commands.agree import Agreement


class Comparing:
    def __init__(self, session: WorkSession, tasks: Tasks, messages: Messages) -> None:
        self._session, self._tasks, self._messages = session, tasks, messages

    def _agree(self, *sources: Path | Corpus) -> None:
        def show(agreement: "Agreement") -> None:
            from workbench.gui.widgets.tables import show_tables

            def export() -> None:
                if folder := dialogs.choose_folder(self._messages.window, "A folder for the report"):
                    self._tasks.write(folder / "agreement.html", lambda _: agreement.write(folder))

            notes = [*task.progress.notes, *self._overlay(agreement.labellings)]
            show_tables(
                self._messages.window,
                "Agreement",
                agreement.tables,
                notes,
                agreement.confusions,
                [button("Export…", export)],
            )

        task = self._tasks.run("Comparing", lambda progress: workbench.agree(*sources, progress=progress), show)

    def _overlay(self, labellings: dict[Path, dict[str, Annotation]]) -> list[str]:
        """Where one side is the open corpus, put the other's tiers under its own, and say so."""
        own = self._session.workspace.corpus.catalogue.path if self._session.workspace else None
        others = {path: found for path, found in labellings.items() if path != own}
        if len(others) == len(labellings):
            return []

        def lanes(recording: Recording) -> list[Lane]:
            name = recording.name.rpartition(".")[0].casefold()
            theirs = ((path, found.get(name) or found.get("")) for path, found in others.items())
            return [
                Lane(path.stem, tier, under=tier.name, reference=None if tier.is_points else tier)
                for path, annotation in theirs
                for tier in (annotation.tiers if annotation else ())
            ]

        self._session.layers.show("labellers", lanes)
        return ["In the editor, the other labeller's tiers now lie under yours, with the differences marked."]

    def _compare(self) -> None:
        advice = "Two folders of label files, which are matched by name and compared as they are saved."
        form = dialogs.Form(self._messages.window, "Compare two labellers", advice, "Compare")
        form.setMinimumWidth(560)
        own = str(self._session.workspace.corpus.catalogue.path) if self._session.workspace else ""
        fields = form.path("First", own, folder=True), form.path("Second", folder=True)

        def run() -> None:
            if not all(field.text().strip() for field in fields):
                raise UsageError("Choose both folders.")
            self._agree(*(Path(field.text().strip()).expanduser() for field in fields))

        form.ask(run)

    def commands(self) -> list[Command]:
        return [
            Command(
                "agree_listeners",
                "Vowels",
                "Agreement between listeners",
                lambda: self._agree(self._session.snapshot()),
                enabled=lambda: self._session.is_ready,
            ),
            Command("agree_labellers", "Corpus", "Compare two labellers…", self._compare, starts_group=True),
        ]
