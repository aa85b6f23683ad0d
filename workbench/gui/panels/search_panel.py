"""Searching the corpus, replacing, and exporting what was found."""

from functools import partial
from itertools import groupby

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from workbench.annotation.model import Annotation
from workbench.corpus.batch import Batch
from workbench.corpus.document import Document
from workbench.corpus.search import Hit, Query, find, replaced
from workbench.errors import WorkbenchError
from workbench.formats.tables import TOKEN_COLUMNS, write_table
from workbench.gui import dialogs
from workbench.gui.context import Context, Place
from workbench.gui.item_table import ItemTable
from workbench.gui.widgets import STRETCH, button, choice, column, configured, label, row, set_options
from workbench.progress import Progress

_ANY = "any tier"


class SearchPanel(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._query = context, Query("")
        self._replaced: list[tuple[Document, Annotation]] = []
        self.pattern = QLineEdit(placeholderText="a regular expression, such as ih|iy")
        self.around = QLineEdit(placeholderText="optional, such as .*ing")
        self.template = QLineEdit(placeholderText="type to preview; \\1 is the first group")
        self.tier, self.around_tier = choice([_ANY]), choice([_ANY])
        self.whole = configured(QCheckBox("Whole labels"), checked=True, focusPolicy=Qt.FocusPolicy.NoFocus)
        self.table = ItemTable()
        self.status = label("Searches every recording, with your unsaved edits.", "muted", wrap=True)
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
        self.setLayout(column(grid, search, self.table, self.status, replace, row(*self._exports), margin=8))
        for field in (self.pattern, self.around):
            field.returnPressed.connect(self.search)
        self.template.textChanged.connect(lambda: self._show(self.hits))
        self.table.chosen.connect(
            lambda hit: context.go_to(Place(hit.recording, hit.label.start, hit.label.end, hit.tier))
        )
        context.state.opened.connect(self._offer_tiers)
        context.corpus_opened.connect(self._reset)
        self._reset()

    def _reset(self) -> None:
        self._replaced.clear()
        self._show([])

    @property
    def hits(self) -> list[Hit]:
        return list(self.table.items)

    def _offer_tiers(self) -> None:
        for box in (self.tier, self.around_tier):
            names = (tier.bare_name for tier in self._context.state.annotation.tiers)
            set_options(box, dict.fromkeys([_ANY, *names, box.currentText()]))

    def search(self) -> None:
        if not self._context.is_ready:
            self.status.setText("Open a corpus, and let it be scanned, first.")
            return
        tier, around = ("" if box.currentIndex() == 0 else box.currentText() for box in (self.tier, self.around_tier))
        query = Query(self.pattern.text(), tier, self.around.text(), around, self.whole.isChecked())
        corpus = self._context.snapshot()

        def show(hits: list[Hit]) -> None:
            self._query = query
            self._show(hits)
            self.status.setText(f"{len(hits):,} found in {len({hit.recording.audio for hit in hits}):,} recordings.")
            self._context.editor.setFocus()

        self._context.tasks.run("Searching", lambda progress: find(corpus, query, progress), show)

    def _show(self, hits: list[Hit]) -> None:
        template = self.template.text()
        try:
            for hit in hits[:1]:
                self._query.replacement(hit.label.text, template)
        except WorkbenchError as error:
            self.status.setText(str(error))
            template = ""

        def cells(hit: Hit) -> list[str]:
            text = (
                f"{hit.label.text} → {self._query.replacement(hit.label.text, template)}"
                if template
                else hit.label.text
            )
            return [text, hit.context, f"{hit.label.duration * 1000:.0f}", hit.recording.name]

        self.table.show_items(["Label", "Within", "ms", "Recording"], hits, cells)
        self.replace_button.setText("Replace all" if self.template.text() else "Clear all")
        for each in (self.replace_button, *self._exports):
            each.setEnabled(bool(hits))
        self.undo_button.setEnabled(bool(self._replaced))

    def replace(self) -> None:
        """One edit in each recording. Nothing is written until it is saved."""
        assert self._context.workspace
        self._replaced = []
        try:
            changes = [(hit, self._query.replacement(hit.label.text, self.template.text())) for hit in self.hits]
            for recording, own in groupby(changes, key=lambda change: change[0].recording):
                document = self._context.workspace.document(recording)
                if (annotation := replaced(document.annotation, own)) != document.annotation:
                    document.edit(annotation, "replacing")
                    self._replaced.append((document, annotation))
        except WorkbenchError as error:
            self._context.complain(error)
        self._finish(f"Replaced in {len(self._replaced):,} recordings. File › Save all keeps the change.")

    def undo(self) -> None:
        untouched = [document for document, annotation in self._replaced if document.annotation == annotation]
        for document in untouched:
            document.undo()
        edited, self._replaced = len(self._replaced) - len(untouched), []
        self._finish("Undone." + f" {edited} recordings have been edited since; undo it in each." * bool(edited))

    def _finish(self, status: str) -> None:
        if document := self._context.state.document:
            self._context.open_recording(document.recording)
        self._show([])
        self.status.setText(status)

    def export_table(self) -> None:
        if path := dialogs.choose_target(self, "Export measurements", "hits", dialogs.TABLE_FILES):
            corpus, hits = self._context.snapshot(), self.hits

            def work(progress: Progress) -> None:
                from workbench.commands.search import measure_hits

                with Batch(corpus) as batch:
                    write_table(measure_hits(batch, hits, progress), path, TOKEN_COLUMNS)

            self._context.export(path, work)

    def _export_audio(self) -> None:
        from workbench.commands.excerpts import export_hits

        if folder := dialogs.choose_folder(self, "A folder for the excerpts"):
            corpus, hits = self._context.snapshot(), self.hits
            self._context.export(folder, partial(export_hits, corpus, hits, folder))
