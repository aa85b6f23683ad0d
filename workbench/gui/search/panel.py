"""Searching the corpus, replacing, and exporting what was found."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from workbench.commands.replace import Replacement, new_texts, plan_replacements
from workbench.corpus.batch import Batch
from workbench.corpus.corpus import Corpus
from workbench.corpus.search import Hit, Query, find
from workbench.errors import WorkbenchError
from workbench.gui.editor.navigator import Navigator, Place
from workbench.gui.search.replacing import ReplaceAll
from workbench.gui.session.inputs import Inputs
from workbench.gui.session.work_session import WorkSession
from workbench.gui.shell.commands import Command
from workbench.gui.shell.tasks import Tasks
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.builders import STRETCH, button, choice, clipped, column, configured, label, row, set_options
from workbench.gui.widgets.item_table import ItemTable
from workbench.gui.widgets.stale_notice import StaleNotice
from workbench.progress import Progress

_ANY = "any tier"
_HITS, _REPLACING, _PREVIEWING = "search hits", "Replacing", "Previewing"


class SearchPanel(QWidget):
    """Exporting and replacing search again first, so they act on the labels as they are at that moment.

    A pattern may take long over a label, so none is ever tried in the window's thread.
    """

    def __init__(self, session: WorkSession, navigator: Navigator, tasks: Tasks, reveal: Callable[[], object]) -> None:
        super().__init__()
        self._session, self._navigator, self._state, self._tasks = session, navigator, navigator.state, tasks
        self._reveal, self._query, self._replaced = reveal, Query(""), ReplaceAll(self._navigator)
        self._new_texts: dict[str, str] = {}
        self._summary = ""
        self.stale = StaleNotice("Labels have changed since this search.", "Search again", self._search_again)
        self.pattern = QLineEdit(placeholderText="a regular expression, such as ih|iy")
        self.around = QLineEdit(placeholderText="optional, such as .*ing")
        self.template = QLineEdit(placeholderText="type to preview; \\1 is the first group")
        self.tier, self.around_tier = choice([_ANY]), choice([_ANY])
        self.whole = configured(QCheckBox("Whole labels"), checked=True, focusPolicy=Qt.FocusPolicy.NoFocus)
        self.table = ItemTable()
        self.status = label(role="muted", wrap=True)
        self.replace_button, self.undo_button = button("Replace all", self.replace), button("Undo", self.undo)
        self._exports = button("Export measurements…", self.export_table), button("Export audio…", self._export_audio)
        grid = QGridLayout()
        for line, widgets in enumerate(
            [
                (label("Find"), self.pattern, label("on"), self.tier),
                (label("within"), self.around, label("on"), self.around_tier),
            ]
        ):
            for place, widget in enumerate(widgets):
                grid.addWidget(widget, line, place)
        grid.setColumnStretch(1, 1)
        search = row(self.whole, STRETCH, button("Search", self.search, "primary"))
        replace = row(self.template, self.replace_button, self.undo_button)
        self.setLayout(
            column(grid, search, self.stale, self.table, self.status, replace, row(*self._exports), margin=8)
        )
        for field in (self.pattern, self.around):
            field.returnPressed.connect(self.search)
        self.template.textChanged.connect(self._preview)
        self.table.chosen.connect(
            lambda hit: self._navigator.go_to(Place(hit.recording, hit.label.start, hit.label.end, hit.tier))
        )
        self._state.opened.connect(self._offer_tiers)
        session.corpus_opened.connect(self._reset)
        session.labels_changed.connect(self._mark_stale)
        tasks.changed.connect(self._enable_buttons)
        self._reset()

    def _reset(self) -> None:
        self._replaced = ReplaceAll(self._navigator)
        self._clear("Searches every recording, with your unsaved edits.")

    def _mark_stale(self) -> None:
        self.stale.setVisible(self._session.is_stale(_HITS))

    def _offer_tiers(self) -> None:
        for box in (self.tier, self.around_tier):
            names = (tier.bare_name for tier in self._state.annotation.tiers)
            set_options(box, dict.fromkeys([_ANY, *names, box.currentText()]))

    def search(self) -> None:
        if not self._session.is_ready:
            self.status.setText("Open a corpus, and let it be scanned, first.")
            return
        tier, around = ("" if box.currentIndex() == 0 else box.currentText() for box in (self.tier, self.around_tier))
        query = Query(self.pattern.text(), tier, self.around.text(), around, self.whole.isChecked())
        self._find("Searching", query, lambda corpus, hits: self._navigator.editor.setFocus())

    def _search_again(self) -> None:
        self._find("Searching", self._query, lambda corpus, hits: None)

    def _find(self, title: str, query: Query, then: Callable[[Corpus, list[Hit]], object]) -> None:
        """List a query's hits, and `then` go on with them and the snapshot in which they were found."""
        corpus = self._session.snapshot()

        def work(progress: Progress) -> tuple[Inputs, list[Hit]]:
            return Inputs.of(corpus), find(corpus, query, progress)

        def done(found: tuple[Inputs, list[Hit]]) -> None:
            inputs, hits = found
            self._query = query
            self._session.watch(_HITS, inputs)
            self._show(hits, f"{len(hits):,} found in {len({hit.recording.place for hit in hits}):,} recordings.")
            then(corpus, hits)

        self._tasks.run(title, work, done)

    def _clear(self, summary: str) -> None:
        self._session.forget(_HITS)
        self._show([], summary)

    def _show(self, hits: list[Hit], summary: str) -> None:
        self._summary, self._new_texts = summary, {}
        self._list(hits)
        self._mark_stale()
        self._preview()

    def _list(self, hits: Sequence[Hit]) -> None:
        def cells(hit: Hit) -> list[str]:
            text = hit.label.text
            if text in self._new_texts:
                text = f"{clipped(text, 100)} → {self._new_texts[text]}"
            return [text, hit.context, f"{hit.label.duration * 1000:.0f}", hit.recording.name]

        self.table.show_items(["Label", "Within", "ms", "Recording"], hits, cells)

    def _enable_buttons(self) -> None:
        is_idle = not self._tasks.is_running(_REPLACING)
        for each in (self.replace_button, *self._exports):
            each.setEnabled(bool(self.table.items) and is_idle)
        self.undo_button.setEnabled(bool(self._replaced.edits) and is_idle)

    # Replacing

    def _preview(self) -> None:
        hits, query, template = self.table.items, self._query, self.template.text()

        def work(progress: Progress) -> tuple[dict[str, str], str]:
            try:
                return new_texts(hits, query, template, progress), ""
            except WorkbenchError as error:
                return {}, str(error)

        def show(texts: dict[str, str], complaint: str) -> None:
            self._new_texts = texts
            self._list(hits)
            self.status.setText(complaint or self._summary)

        self.replace_button.setText("Replace all" if template else "Clear all")
        self._enable_buttons()
        if hits and template:
            self._tasks.run(_PREVIEWING, work, lambda found: show(*found), quiet=True)
        else:
            self._tasks.cancel(_PREVIEWING)
            show({}, "")

    def replace(self) -> None:
        """Make one edit in each recording that has a hit. Nothing is written until it is saved."""
        workspace, replacing = self._session.open_workspace(), ReplaceAll(self._navigator)

        def finish() -> None:
            if self._session.workspace is workspace:
                self._replaced = replacing
                counts = f"{replacing.label_count:,} labels in {len(replacing.edits):,} recordings"
                self._finish(f"Replaced {counts}. File › Save all keeps the change.")

        def apply(plan: list[Replacement]) -> None:
            self._tasks.run_in_steps(_REPLACING, partial(replacing.apply, plan), finish)

        work = partial(plan_replacements, workspace.snapshot(), self._query, self.template.text())
        self._tasks.run(_REPLACING, work, apply)

    def undo(self) -> None:
        replaced = self._replaced

        def finish() -> None:
            status = f"{len(replaced.edits):,} recordings are still to be undone." if replaced.edits else "Undone."
            if replaced.edited_since:
                status += f" {replaced.edited_since:,} recordings have been edited since; undo it in each."
            if replaced is self._replaced:
                self._finish(status)

        self._tasks.run_in_steps(_REPLACING, replaced.undo, finish)

    def _finish(self, status: str) -> None:
        self._clear(status)
        self._state.refresh()

    # Exporting

    def export_table(self) -> None:
        def write(corpus: Corpus, hits: list[Hit], path: Path, progress: Progress) -> None:
            from workbench.commands.search import measure_hits

            with Batch(corpus) as batch:
                measure_hits(batch, hits, progress, out=path)

        if path := dialogs.choose_target(self, "Export measurements", "hits", dialogs.TABLE_FILES):
            self._export(path, write)

    def _export_audio(self) -> None:
        from workbench.commands.excerpts import export_hits

        if folder := dialogs.choose_folder(self, "A folder for the excerpts"):
            self._export(folder, export_hits)

    def _export(self, target: Path, write: Callable[[Corpus, list[Hit], Path, Progress], object]) -> None:
        def start(corpus: Corpus, hits: list[Hit]) -> None:
            self._tasks.write(target, partial(write, corpus, hits, target))

        self._find(f"Preparing {target}", self._query, start)

    def commands(self) -> list[Command]:
        def begin() -> None:
            self._reveal()
            self.pattern.setFocus()
            self.pattern.selectAll()

        return [
            Command("find", "Edit", "Find and replace…", begin, "Ctrl+F", "search", starts_group=True),
            Command("find_next", "Edit", "Next hit", partial(self.table.step, 1), "Ctrl+G"),
            Command("find_previous", "Edit", "Previous hit", partial(self.table.step, -1), "Ctrl+Shift+G"),
        ]
