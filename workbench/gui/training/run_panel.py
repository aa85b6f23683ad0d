"""A run as it is kept with the corpus: its tables, its confusions, and its lanes in each recording."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QScrollArea, QWidget

from workbench.corpus.catalogue import Catalogue
from workbench.corpus.recordings import Recording
from workbench.evaluation.runs import Run, Token
from workbench.gui.editor.navigator import Place
from workbench.gui.session.lanes import Lane
from workbench.gui.widgets import plots, theme
from workbench.gui.widgets.builders import STRETCH, boxed, button, choice, column, configured, label, row
from workbench.gui.widgets.confusion_view import ConfusionView
from workbench.gui.widgets.item_table import ItemTable
from workbench.gui.widgets.tables import show_tables, table_widgets


def run_lanes(run: Run, catalogue: Catalogue, recording: Recording) -> list[Lane]:
    """What was recognised in a recording. A taught tier's lane marks where it differs from the user's own."""
    lanes = []
    for found in run.found.get(catalogue.name_from_home(recording), ()):
        tier = found.tier()
        lanes.append(
            Lane("held out" if run.tier else found.system, tier, under=tier.name, reference=tier if run.tier else None)
        )
    return lanes


def _curve(run: Run) -> QWidget:
    """The score against the number of examples, with its interval."""
    counts, values, lows, highs = np.array(run.curve, float).T
    plot, colour = plots.plot("examples", "held out (%)"), theme.current().accent
    plot.setFixedHeight(130)
    plot.setMouseEnabled(False, False)
    for count, low, high in zip(counts, lows, highs, strict=True):
        plot.plot([count, count], [low, high], pen=theme.current().muted)
    plot.plot(counts, values, pen=colour, symbol="o", symbolSize=6, symbolBrush=colour, symbolPen=None)
    plot.setXRange(0, counts.max() * 1.05)
    return plot


class RunPanel(QScrollArea):
    def __init__(
        self,
        run: Run,
        go_to: Callable[[Place], object],
        recording_at: Callable[[str], Recording | None],
        buttons: Sequence[QPushButton] = (),
    ) -> None:
        super().__init__()
        configured(self, widgetResizable=True, frameShape=QScrollArea.Shape.NoFrame, focusPolicy=Qt.FocusPolicy.NoFocus)
        self.run, self._go_to, self._recording_at = run, go_to, recording_at
        self.which, self.matrix, self.tokens = choice(run.confusions, self._show_matrix), ConfusionView(), ItemTable()
        self.which.setVisible(len(run.confusions) > 1)
        self.matrix.chosen.connect(self._list_tokens)
        self.tokens.chosen.connect(self._visit)
        self.tokens.setMinimumHeight(110)
        self.tokens.hide()
        if run.curve:
            scores, curve = run.tables
            shown = [*table_widgets(replace(scores, title=""))[1:], label(curve.caption, wrap=True), _curve(run)]
            shown += [label(note, "muted", wrap=True) for note in run.notes if "cross-validation" in note]
            shown.insert(0, label(scores.title, "heading", wrap=True))
        else:
            shown = [widget for table in run.tables for widget in table_widgets(table, brief=True)]
        top = row(*buttons, STRETCH, button("Details…", self._details))
        matrix = self.which, self.matrix, label("Rows are your labels, and columns the model's.", "muted"), self.tokens
        self.setWidget(boxed(column(top, *shown, *matrix, STRETCH, margin=8, spacing=4)))
        self._show_matrix()

    def _show_matrix(self) -> None:
        if self.run.confusions:
            confusion = self.run.confusions[self.which.currentText()].confusion()
            self.matrix.show_confusion(confusion)
            self.matrix.setFixedHeight(min(340, 70 + 26 * len(confusion.labels)))

    def _list_tokens(self, wanted: str, found: str) -> None:
        tokens = [token for token in self.run.tokens if (token.wanted, token.found) == (wanted, found)]
        self.tokens.show_items(
            ["Yours", "Model's", "At", "Recording"],
            tokens,
            lambda t: [t.wanted, t.found, f"{t.start:.2f}", t.recording],
        )
        self.tokens.setVisible(bool(self.run.tokens))
        self.ensureWidgetVisible(self.tokens)

    def _visit(self, token: Token) -> None:
        if recording := self._recording_at(token.recording):
            self._go_to(Place(recording, token.start, token.end, token.tier))

    def _details(self) -> None:
        show_tables(self, "Results in detail", [*self.run.tables, *self.run.details], self.run.notes)
