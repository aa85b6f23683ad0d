"""Measuring vowels and labelling them by ear, from the window."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from workbench.corpus.batch import Batch
from workbench.gui.commands import Command
from workbench.gui.context import Context
from workbench.gui.side_panel import SidePanel
from workbench.gui.widgets import button, empty_state
from workbench.progress import Progress

if TYPE_CHECKING:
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

            self._side.fill("Vowels", VowelChart(self._context, survey, self._side.widen))

        self._context.tasks.run("Measuring vowels", work, show)

    def _listen(self) -> None:
        from workbench.gui.panels.listening import set_up_listening

        set_up_listening(self._context)

    def commands(self) -> list[Command]:
        ready = partial(Command, enabled=lambda: self._context.is_ready)
        return [
            ready("measure", "Vowels", "Measure vowels", self.measure, "Ctrl+M", "vowels", starts_group=True),
            ready("listen", "Vowels", "Label vowels by ear…", self._listen, starts_group=True),
        ]
