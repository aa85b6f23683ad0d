"""Measuring vowels, and exporting the chart and the table. Heavy modules load in the worker, on first use."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.corpus.batch import Batch
from workbench.formats.tables import write_table
from workbench.gui.editor.navigator import Navigator
from workbench.gui.session.inputs import Inputs
from workbench.gui.session.work_session import WorkSession
from workbench.gui.shell.commands import Command
from workbench.gui.shell.messages import Messages
from workbench.gui.shell.side_panel import SidePanel
from workbench.gui.shell.tasks import Tasks
from workbench.gui.widgets.builders import button, empty_state
from workbench.progress import Progress

if TYPE_CHECKING:
    from workbench.gui.vowels.chart import VowelChart
    from workbench.vowels.survey import Survey

_TAB = "Vowels"


class VowelStudies:
    """An export measures the vowels again first, if any label has changed since the chart was drawn."""

    def __init__(
        self, session: WorkSession, navigator: Navigator, side: SidePanel, tasks: Tasks, messages: Messages
    ) -> None:
        self._session, self._navigator, self._side = session, navigator, side
        self._tasks, self._messages = tasks, messages
        self._chart: VowelChart | None = None
        advice = "Tracks the formants of every labelled vowel, choosing the ceiling itself, and draws the F1–F2 chart."
        side.add(_TAB, empty_state("No vowels measured yet", advice, button("Measure vowels", self.measure, "primary")))
        session.corpus_opened.connect(self._forget)
        session.labels_changed.connect(self._mark_stale)

    def _forget(self) -> None:
        self._chart = None
        self._side.fill(_TAB, None)

    def _mark_stale(self) -> None:
        if self._chart:
            self._chart.stale.setVisible(self._session.is_stale(_TAB))

    def measure(self) -> None:
        if self._session.is_ready:
            self._update("Measuring vowels", lambda: False, lambda chart: self._side.reveal(_TAB))

    def _update(self, title: str, is_fresh: Callable[[], bool], then: Callable[["VowelChart"], object]) -> None:
        """Measure the vowels unless the chart `is_fresh`, and `then` go on with it."""
        corpus = self._session.snapshot()

        def work(progress: Progress) -> tuple["Survey", Inputs] | None:
            from workbench.vowels.survey import Survey

            if is_fresh():
                return None
            inputs = Inputs.of(corpus)
            with Batch(corpus) as batch:
                return Survey.of(batch, progress), inputs

        def done(measured: tuple["Survey", Inputs] | None) -> None:
            if measured:
                self._show(*measured)
            if self._chart:
                then(self._chart)

        self._tasks.run(title, work, done)

    def _show(self, survey: "Survey", inputs: Inputs) -> None:
        from workbench.gui.vowels.chart import VowelChart

        if not self._chart:
            self._chart = chart = VowelChart(self._navigator, self._messages)
            chart.resize_wanted.connect(self._side.widen)
            chart.update_wanted.connect(self.measure)
            chart.figure_wanted.connect(self._export_figure)
            chart.table_wanted.connect(self._export_table)
            self._side.fill(_TAB, chart)
        self._chart.show_survey(survey)
        self._session.watch(_TAB, inputs)
        self._mark_stale()

    def _export_figure(self, path: Path) -> None:
        def write(chart: "VowelChart") -> None:
            chart.write_figure(path)
            self._messages.say(f"Wrote {path}")

        self._update(f"Preparing {path}", self._session.freshness_test(_TAB), write)

    def _export_table(self, path: Path, tracks: bool) -> None:
        def write(chart: "VowelChart") -> None:
            survey = chart.survey
            self._tasks.write(path, lambda _: write_table(survey.rows(tracks), path))

        self._update(f"Preparing {path}", self._session.freshness_test(_TAB), write)

    def commands(self) -> list[Command]:
        return [
            Command(
                "measure",
                "Vowels",
                "Measure vowels",
                self.measure,
                "Ctrl+M; Ctrl+Shift+M",
                "vowels",
                lambda: self._session.is_ready,
                starts_group=True,
            )
        ]
