"""The Results tab: the latest run, whether it is out of date, and the earlier ones that are kept with the corpus."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QPushButton, QWidget

from workbench.corpus.shelf import Shelf
from workbench.gui.editor.navigator import Navigator
from workbench.gui.session.inputs import Inputs
from workbench.gui.session.work_session import WorkSession
from workbench.gui.shell.messages import Messages
from workbench.gui.shell.side_panel import SidePanel
from workbench.gui.shell.tasks import Tasks
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.builders import STRETCH, boxed, button, column, label, row
from workbench.gui.widgets.stale_notice import StaleNotice
from workbench.progress import Progress

if TYPE_CHECKING:
    from workbench.evaluation.runs import Run

TAB, LAYER = "Results", "evaluation"
_READING = "Reading the kept results"


class ResultsTab:
    """`again` repeats a run, given its taught tier's name or "". `buttons_for` gives a run's own buttons."""

    def __init__(
        self,
        session: WorkSession,
        navigator: Navigator,
        side: SidePanel,
        tasks: Tasks,
        messages: Messages,
        again: Callable[[str], object],
        buttons_for: Callable[["Run"], list[QPushButton]],
    ) -> None:
        self._session, self._navigator, self._side = session, navigator, side
        self._tasks, self._messages = tasks, messages
        self._again, self._buttons_for = again, buttons_for
        self.panel: QWidget | None = None
        self.stale: StaleNotice | None = None
        self._has_looked = False
        session.corpus_opened.connect(self._forget)
        session.readiness_changed.connect(self._restore)
        session.labels_changed.connect(self._mark_stale)

    def _forget(self) -> None:
        self.panel, self.stale, self._has_looked = None, None, False
        self._side.fill(TAB, None)

    def _mark_stale(self) -> None:
        if self.stale:
            self.stale.setVisible(self._session.is_stale(TAB))

    def show(self, panel: QWidget, inputs: Inputs, tier: str = "", title: str = "", reveal: bool = True) -> None:
        """Show the results that were computed from `inputs`."""
        self._tasks.cancel(_READING)
        self.panel, self._has_looked = panel, True
        self.stale = StaleNotice(
            "Labels have changed since these scores.", "Evaluate again", partial(self._again, tier)
        )
        footer = row(label(title, "muted"), STRETCH, button("Earlier runs…", self.choose_runs, "quiet"), margin=2)
        self._side.fill(TAB, boxed(column(self.stale, panel, footer, spacing=0)), reveal)
        self._session.watch(TAB, inputs)
        self._mark_stale()

    def show_run(self, run: "Run", inputs: Inputs, reveal: bool = True) -> None:
        from workbench.gui.training.run_panel import RunPanel, run_lanes

        catalogue = inputs.corpus.catalogue
        named = {catalogue.name_from_home(recording): recording for recording in catalogue.recordings}
        panel = RunPanel(run, self._navigator.go_to, named.get, self._buttons_for(run))
        self.show(panel, inputs, run.tier, f"Run of {run.made[:16].replace('T', ' ')}", reveal)
        self._session.layers.show(LAYER, partial(run_lanes, run, catalogue))

    def _open(self, choose: Callable[[list["Run"]], "Run | None"], reveal: bool) -> None:
        """Show one of the kept runs of what is open, once it is known whether the labels have changed since."""
        corpus = self._session.snapshot()

        def work(progress: Progress) -> tuple["Run", Inputs, bool] | None:
            from workbench.evaluation.runs import labels_digest, saved_runs

            if not (run := choose(saved_runs(corpus, progress))):
                return None
            inputs, quiet = Inputs.of(corpus), Progress(cancelled=progress.cancelled)
            return run, inputs, labels_digest(corpus, quiet, run.tier) == run.digest

        def done(found: tuple["Run", Inputs, bool] | None) -> None:
            if found:
                self.show_run(found[0], found[1], reveal)
            if found and not found[2]:
                self._session.mark_stale(TAB)

        self._tasks.run(_READING, work, done, quiet=True)

    def look_again(self, run: "Run") -> None:
        """Find out whether a run is really stale, after a change that may have been only to proposals."""
        self._open(lambda _: run, reveal=False)

    def _restore(self) -> None:
        if self._session.is_ready and not self._has_looked:
            self._has_looked = True
            if any(folder.is_dir() for folder in Shelf(self._session.snapshot().catalogue.home).run_folders):
                self._open(lambda runs: next(iter(runs), None), reveal=False)

    def choose_runs(self) -> None:
        corpus = self._session.snapshot()

        def work(progress: Progress) -> list["Run"]:
            from workbench.evaluation.runs import saved_runs

            return saved_runs(corpus, progress)

        self._tasks.run("Listing the kept results", work, self._offer)

    def _offer(self, runs: list["Run"]) -> None:
        from workbench.evaluation.runs import comparison
        from workbench.gui.widgets.tables import show_tables

        if not runs:
            self._messages.say("No run has been kept with this corpus yet.")
            return
        form, names = dialogs.Form(self._messages.window, "Earlier runs", ok="Compare"), [run.name for run in runs]
        earlier, later = form.choice("This run", names), form.choice("Against", names)
        earlier.setCurrentIndex(min(1, len(runs) - 1))

        def show() -> None:
            chosen = runs[earlier.currentIndex()]
            self._open(lambda _: chosen, reveal=True)
            form.reject()

        def compare() -> None:
            table = comparison(runs[earlier.currentIndex()], runs[later.currentIndex()])
            show_tables(self._messages.window, table.title, [table]).resize(860, min(420, 170 + 24 * len(table.rows)))

        form.add_button("Show this run", show)
        form.ask(compare)
