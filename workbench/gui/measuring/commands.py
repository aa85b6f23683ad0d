"""Measuring from the window, keeping the view up to date, and exporting. Heavy modules load on first use."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSpinBox, QStackedWidget, QWidget

import workbench
from workbench.corpus.batch import Batch
from workbench.errors import WorkbenchError
from workbench.formats.tables import Row
from workbench.gui.editor.navigator import Navigator
from workbench.gui.session.work_session import WorkSession
from workbench.gui.shell.commands import Command
from workbench.gui.shell.messages import Messages
from workbench.gui.shell.side_panel import SidePanel
from workbench.gui.shell.tasks import Tasks
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.builders import button, choice, column, configured, empty_state, label, row, set_options
from workbench.progress import Progress

if TYPE_CHECKING:
    from workbench.commands.measure import Request
    from workbench.gui.measuring.view import MeasureView
    from workbench.measurements.engine import Memory
    from workbench.measurements.survey import Survey

TAB, MEASURING = "Measure", "Measuring"
_SETS, _PHONES = ("vowels", "stops", "voice", "pitch", "fricatives"), "phones"
_QUIET_MS = 700  # The view is brought up to date once no edit has come for so long.
Table = tuple["Survey", list[Row], "Memory"]


class Measuring(QWidget):
    """The Measure tab. Only what has changed is measured again, and that is done before every export."""

    def __init__(
        self, session: WorkSession, navigator: Navigator, side: SidePanel, tasks: Tasks, messages: Messages
    ) -> None:
        super().__init__()
        self._session, self._navigator, self._side = session, navigator, side
        self._tasks, self._messages = tasks, messages
        self.view: MeasureView | None = None
        self._request: Request | None = None
        self._memory: Memory = {}
        self._is_stale = False
        self.set, self.tier = choice(_SETS, self._offer_options), choice([_PHONES])
        self.points = configured(QSpinBox(), specialValueText="usual points", suffix=" points", maximum=200)
        self.status, self._pages = label(role="warning", wrap=True), QStackedWidget()
        advice = "Measures every vowel, stop or fricative, or every label on a tier, and plots them."
        self._pages.addWidget(empty_state("Nothing measured yet", advice))
        top = row(
            self.set, self.tier, self.points, button("Measure", self.measure, "primary"), button("Resize", side.widen)
        )
        for number in range(3):
            top.setStretch(number, 1)
        self.setLayout(column(top, self.status, self._pages, margin=8))
        self.timer = QTimer(self, singleShot=True, interval=_QUIET_MS)
        self.timer.timeout.connect(self._refresh)
        side.add(TAB, self)
        session.corpus_opened.connect(self._forget)
        session.labels_changed.connect(self.note_change)
        navigator.state.opened.connect(self._offer_options)
        self._forget()

    def _forget(self) -> None:
        if self.view:
            self._pages.removeWidget(self.view)
            self.view.deleteLater()
        self.view, self._request, self._memory, self._is_stale = None, None, {}, False
        self._say("")
        self._offer_options()

    def _say(self, text: str) -> None:
        self.status.setText(text)
        self.status.setVisible(bool(text))

    def _offer_options(self) -> None:
        tiers = (tier for tier in self._navigator.state.annotation.tiers if tier.role is not workbench.Role.PHONES)
        names = [] if self.set.currentText() == "stops" else [tier.bare_name for tier in tiers]
        chosen = [self._request.tier] if self._request and self._request.tier and names else []
        set_options(self.tier, dict.fromkeys([_PHONES, *names, *chosen]))
        self.points.setVisible(self.set.currentText() in ("pitch", "fricatives"))

    def note_change(self) -> None:
        """Labels or corrections have changed, so the view must follow when it is next seen."""
        self._is_stale = bool(self.view)
        if self._is_stale and self.isVisible():
            self.timer.start()

    def showEvent(self, event: QShowEvent) -> None:
        self._offer_options()
        if self._is_stale:
            self.timer.start()

    # Measuring

    def measure(self, name: str = "") -> None:
        if not self._session.is_ready:
            return
        self.set.setCurrentText(name or self.set.currentText())
        name, tier = self.set.currentText(), self.tier.currentText() if self.tier.currentIndex() else ""
        points = self.points.value() if self.points.isVisibleTo(self) else 0
        corpus, memory = self._session.snapshot(), self._memory

        def work(progress: Progress) -> tuple["Request", Table]:
            from workbench.commands.measure import Request

            request = Request.of(name, tier, points)
            return request, _measured(corpus, request, memory, progress)

        def done(result: tuple["Request", Table]) -> None:
            self._request, is_first = result[0], not self.view
            self._show(result[1])
            self._side.reveal(TAB)
            if is_first:
                self._side.widen(only=True)

        self._is_stale = False
        self._tasks.run(MEASURING, work, done)

    def _refresh(self) -> None:
        """Nobody asked for this work, so it opens no box."""
        if not (self._request and self._is_stale and self._session.is_ready):
            return
        if self._tasks.is_running(MEASURING):
            self.timer.start()
            return
        measure = partial(_measured, self._session.snapshot(), self._request, self._memory)

        def work(progress: Progress) -> Table | str:
            try:
                return measure(Progress(cancelled=progress.cancelled))
            except WorkbenchError as error:
                return f"These figures are out of date. {error}"

        self._is_stale = False
        self._say("Following your edits…")
        self._tasks.run(MEASURING, work, lambda r: self._say(r) if isinstance(r, str) else self._show(r), quiet=True)

    def _show(self, table: Table) -> None:
        from workbench.gui.measuring.view import MeasureView

        survey, rows, self._memory = table
        if not self.view:
            self.view = view = MeasureView(self._navigator, self._messages)
            view.figure_wanted.connect(self._export_figure)
            view.table_wanted.connect(self._export_table)
            view.corrected.connect(self.note_change)
            self._pages.setCurrentIndex(self._pages.addWidget(view))
        self._say("")
        self.view.show_survey(survey, rows)

    def _own_measure(self) -> None:
        form = dialogs.Form(
            self, "A measure of your own", "A Python function of a sound, a start and an end.", "Measure"
        )
        file, name = form.path("File", hint="measures.py"), form.text("Function")

        def add() -> None:
            self.set.addItem(wanted := f"{file.text().strip()}:{name.text().strip()}")
            self.measure(wanted)

        form.ask(add)

    # Exporting

    def _afresh(self, path: Path, then: Callable[["MeasureView"], object]) -> None:
        assert self._request

        def done(table: Table) -> None:
            self._show(table)
            assert self.view
            then(self.view)

        self._tasks.run(
            f"Preparing {path}", partial(_measured, self._session.snapshot(), self._request, self._memory), done
        )

    def _export_figure(self) -> None:
        def write(path: Path, view: "MeasureView") -> None:
            view.plot.write_figure(path)
            self._messages.say(f"Wrote {path}")

        if path := dialogs.choose_target(self, "Figure", "plot", dialogs.FIGURE_FILES):
            self._afresh(path, partial(write, path))

    def _export_table(self) -> None:
        assert self.view
        name = self.view.survey.sets[0].name
        form = dialogs.Form(
            self, "Export the measurements", "Its methods and settings are written beside it.", "Export…"
        )
        shapes = [
            "each token",
            *(["each 5% of each vowel", "each speaker's vowel: means, Pillai scores and area"] * (name == "vowels")),
        ]
        shape = form.choice("A row for", shapes)

        def write(path: Path, number: int, view: "MeasureView") -> None:
            from workbench.commands.measure import write_summary, write_survey

            def work(_: Progress, survey: "Survey" = view.survey) -> None:
                write_summary(survey, path) if number == 2 else write_survey(survey, survey.rows(number == 1), path)

            self._tasks.write(path, work)

        def export() -> None:
            if path := dialogs.choose_target(form, "Table", name, dialogs.TABLE_FILES):
                self._afresh(path, partial(write, path, shape.currentIndex()))

        form.ask(export)

    def _export_tracks(self) -> None:
        corpus = self._session.snapshot()
        if path := dialogs.choose_target(self, "Tracks every 5 ms", "tracks", dialogs.TABLE_FILES):
            self._tasks.write(path, lambda progress: workbench.track(corpus, out=path, progress=progress))

    def _propose_vots(self) -> None:
        text = "Put each stop's VOT on a tier “vot” in every recording?\n\n"
        text += "They are marked as model-labelled. Correct them there, and the model learns and the table follows."
        if self._messages.ask(text, ("Add", "Cancel")) == "Add":
            corpus = self._session.snapshot()
            self._tasks.run(
                "Finding VOTs",
                lambda progress: workbench.propose_vots(corpus, progress=progress),
                lambda count: self._messages.say(f"Recordings with proposals on the tier “vot”: {count:,}"),
                always=self._session.note_rewritten,
            )

    def commands(self) -> list[Command]:
        ready = partial(Command, enabled=lambda: self._session.is_ready)
        names = {"stops": "Stops", "voice": "Voice quality", "pitch": "Pitch contours", "fricatives": "Fricatives"}
        return [
            ready("measure", TAB, "Vowels", partial(self.measure, "vowels"), "Ctrl+M; Ctrl+Shift+M", "vowels"),
            *(ready(f"measure_{name}", TAB, text, partial(self.measure, name)) for name, text in names.items()),
            ready("measure_own", TAB, "A measure of your own…", self._own_measure),
            ready("propose_vots", TAB, "Propose VOTs on a tier…", self._propose_vots, starts_group=True),
            ready("export_tracks", TAB, "Export whole tracks…", self._export_tracks),
        ]


def _measured(corpus: workbench.Corpus, request: "Request", memory: "Memory", progress: Progress) -> Table:
    from workbench.commands.measure import surveyed

    with Batch(corpus) as batch:
        survey = surveyed(batch, request, progress, memory := dict(memory))
    return survey, survey.rows(), memory
