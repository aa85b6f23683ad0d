"""Measuring vowels, labelling them by ear, and comparing labellers, from the window."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

import workbench
from workbench.corpus.batch import Batch
from workbench.gui import dialogs
from workbench.gui.commands import Command
from workbench.gui.context import Context
from workbench.gui.side_panel import SidePanel
from workbench.gui.widgets import button, empty_state
from workbench.progress import Progress

if TYPE_CHECKING:
    from workbench.commands.agree import Agreement
    from workbench.vowels.survey import Survey


class VowelStudies(QObject):
    def __init__(self, context: Context, side: SidePanel) -> None:
        super().__init__(context)
        self._context, self._side = context, side
        advice = "Tracks the formants of every labelled vowel, choosing the ceiling itself, and draws the F1–F2 chart."
        side.add(
            "Vowels", empty_state("No vowels measured yet", advice, button("Measure vowels", self.measure, "primary"))
        )

    def measure(self) -> None:
        if not self._context.is_ready:
            return
        corpus = self._context.snapshot()

        def work(progress: Progress) -> "Survey":
            from workbench.vowels.survey import Survey

            with Batch(corpus) as batch:
                return Survey.of(batch, progress)

        def show(survey: "Survey") -> None:
            from workbench.gui.panels.vowel_chart import VowelChart

            self._side.fill("Vowels", VowelChart(self._context, survey))

        self._context.tasks.run("Measuring vowels", work, show)

    def _listen(self) -> None:
        from workbench.gui.panels.listening import set_up_listening

        set_up_listening(self._context)

    def _agree(self, *sources: object) -> None:
        def show(agreement: "Agreement") -> None:
            from workbench.gui.panels.tables_dialog import show_tables

            def export() -> None:
                if folder := dialogs.choose_folder(window, "A folder for the report"):
                    self._context.tasks.run(
                        "Exporting",
                        lambda _: agreement.write(folder),
                        lambda _: self._context.say(f"Wrote to {folder}"),
                    )

            window = self._context.window
            show_tables(
                window,
                "Agreement",
                agreement.tables,
                task.progress.notes,
                agreement.confusions,
                [button("Export…", export)],
            )

        task = self._context.tasks.run("Comparing", lambda progress: workbench.agree(*sources, progress=progress), show)

    def _compare(self) -> None:
        form = dialogs.Form(
            self._context.window,
            "Compare two labellers",
            "Label files are matched by their names, as saved.",
            "Compare",
        )
        own = str(self._context.workspace.corpus.path) if self._context.workspace else ""
        folders = form.path("First", own, folder=True), form.path("Second", folder=True)
        form.ask(lambda: self._agree(*(folder.text() for folder in folders)))

    def commands(self) -> list[Command]:
        ready = partial(Command, enabled=lambda: self._context.is_ready)
        return [
            ready("measure", "Vowels", "Measure vowels", self.measure, "Ctrl+M", "vowels", starts_group=True),
            ready("listen", "Vowels", "Label vowels by ear…", self._listen, starts_group=True),
            ready(
                "agree_listeners",
                "Vowels",
                "Agreement between listeners",
                lambda: self._agree(self._context.snapshot()),
            ),
            Command("agree_labellers", "Corpus", "Compare two labellers…", self._compare, starts_group=True),
        ]
