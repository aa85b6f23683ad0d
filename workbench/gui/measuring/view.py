"""A table of measured tokens beside their plot. Choosing one opens and plays it, and lets it be corrected."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter, QWidget

from workbench.formats.tables import Row
from workbench.gui.editor.navigator import Navigator, Place
from workbench.gui.measuring.columns import cell_test, classes, shown
from workbench.gui.measuring.controls import NOTHING, PlotControls
from workbench.gui.measuring.series import facets_of
from workbench.gui.measuring.token_plot import MOST_FACETS, MOST_SERIES, TokenPlot
from workbench.gui.measuring.track_editor import TrackEditor
from workbench.gui.shell.messages import Messages
from workbench.gui.widgets import theme
from workbench.gui.widgets.builders import STRETCH, boxed, button, clipped, column, label, row
from workbench.gui.widgets.item_table import ItemTable
from workbench.measurements.measure_set import Measured
from workbench.measurements.survey import Survey

_SIDE_BY_SIDE = 560  # With fewer pixels than this across, the table goes under the plot.
_LEADING = {
    "vowels": ("F1_50", "F2_50"),
    "stops": ("vot_ms", "closure_ms"),
    "voice": ("H1H2c", "CPP"),
    "pitch": ("f0_mean", "f0_range_st"),
}


class MeasureView(QWidget):
    """Call `show_survey` before it is shown. It asks for exports by signal, so that they can be measured afresh."""

    figure_wanted = Signal()
    table_wanted = Signal()
    corrected = Signal()
    survey: Survey

    def __init__(self, navigator: Navigator, messages: Messages) -> None:
        super().__init__()
        self._navigator, preferences, self._colours = navigator, navigator.state.preferences, theme.current()
        self.rows: dict[Measured, Row] = {}
        self.controls, self.table, self.plot = PlotControls(), ItemTable(), TokenPlot()
        self.editor, self.left_out = TrackEditor(preferences, messages), label(role="warning", wrap=True)
        self._doubtful, self._count = button("", self.next_doubtful), label(role="muted")
        self._redraw = QTimer(self, singleShot=True, interval=0)
        self._redraw.timeout.connect(self.draw)
        self.controls.changed.connect(self._redraw.start)
        self.table.chosen.connect(self.choose)
        self.plot.picked.connect(self.choose)
        self.editor.corrected.connect(self._follow_correction)
        preferences.changed.connect(self._restyle)
        self._split = QSplitter(childrenCollapsible=False)
        self._split.addWidget(self.plot)
        self._split.addWidget(boxed(tokens := column(self.table, self.editor, spacing=4)))
        tokens.setStretch(0, 1)
        self._split.setSizes([6000, 4000])
        exports = button("Figure…", self.figure_wanted.emit), button("Table…", self.table_wanted.emit)
        layout = column(self.controls, self.left_out, self._split, row(self._doubtful, self._count, STRETCH, *exports))
        layout.setStretchFactor(self._split, 1)
        self.setLayout(layout)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._split.setOrientation(
            Qt.Orientation.Horizontal if self.width() >= _SIDE_BY_SIDE else Qt.Orientation.Vertical
        )

    def show_survey(self, survey: Survey, rows: Sequence[Row]) -> None:
        """Show new measurements, keeping the choices, and the chosen token if it is still there."""
        self.survey, self.rows, before = survey, dict(zip(survey.measured, rows, strict=True)), self.editor.token
        self.controls.offer(survey, rows)
        self.editor.use_survey(survey)
        if before:
            old, middle = before.token.utterance.name, before.token.segment.middle
            same = (
                t
                for t in survey.measured
                if t.token.span[0] <= middle <= t.token.span[1] and t.token.utterance.name == old
            )
            if token := next(same, None):
                self.editor.show_token(token)
        self.draw()

    def _restyle(self) -> None:
        if theme.current() is not self._colours:
            self._colours = theme.current()
            self.draw()

    def _follow_correction(self) -> None:
        assert self.editor.token
        speaker = self.editor.token.token.utterance.speaker
        self.rows |= {each: self.survey.row(each) for each in self.rows if each.token.utterance.speaker == speaker}
        self.draw()
        self.corrected.emit()

    def _classes(self, name: str, tokens: Sequence[Measured]) -> list[str]:
        if name == "label" and self.controls.ipa.isChecked():
            return [str(self.rows[each]["ipa"] or self.rows[each]["label"]) for each in tokens]
        if name == "label":  # Long and short vowels share a label, but are kept apart.
            return [each.token.category for each in tokens]
        return [""] * len(tokens) if name == NOTHING else classes([self.rows[each].get(name) for each in tokens])

    def draw(self) -> None:
        self._redraw.stop()
        controls, kind, test = self.controls, self.controls.kind, cell_test(self.controls.wanted.currentText())
        name = controls.filter.currentText()
        tokens = [each for each, own in self.rows.items() if name == NOTHING or test(own.get(name))]
        values = [kind.value(each, self.rows[each]) for each in tokens]
        names = (self._classes(box.currentText(), tokens) for box in (controls.facet, controls.group, controls.colour))
        facets = facets_of([item for item in zip(tokens, values, *names, strict=True) if item[1] is not None])
        remark = self._why_left_out([each for each, value in zip(tokens, values, strict=True) if value is None])
        if len(facets) > MOST_FACETS or any(len(own) > MOST_SERIES for own in facets.values()):
            remark = f"A plot holds {MOST_FACETS} facets of {MOST_SERIES} groups. The rest are left out: filter them."
            facets = {facet: own[:MOST_SERIES] for facet, own in list(facets.items())[:MOST_FACETS]}
        self.left_out.setText(remark)
        self.left_out.setVisible(bool(remark))
        self.plot.draw(kind, facets)
        self._list(tokens)
        self._mark()

    def _why_left_out(self, tokens: Sequence[Measured]) -> str:
        if not tokens:
            return ""
        doubted = {t.token.utterance.speaker: doubt for t in tokens if (doubt := t.token.utterance.speaker_doubt)}
        if doubted and (scale := self.controls.scale.currentText()) in ("Lobanov", "Nearey", "z by speaker"):
            names, cause = clipped(", ".join(doubted), 120), next(iter(doubted.values()))
            return f"No {scale} values for {names}: {cause}. Say who speaks in the corpus settings."
        return f"Tokens with no value to plot: {len(tokens):,}. The column “undefined” says why."

    def _list(self, tokens: list[Measured]) -> None:
        first = ["label", "word", *_LEADING.get(self.survey.sets[0].name, ()), "doubtful", "speaker"]
        rest = (name for each in tokens[:: 1 + len(tokens) // 200] for name in self.rows[each])
        names, place = list(dict.fromkeys([*first, *rest])), self.table.verticalScrollBar().value()

        def cells(token: Measured) -> list[str]:
            own = self.rows[token]
            return ["✕ " * token.excluded + shown(own["label"]), *(shown(own.get(name)) for name in names[1:])]

        self.table.show_items(names, tokens, cells)
        self.table.verticalScrollBar().setValue(place)
        self._count.setText(
            f"{len(tokens):,} of {len(self.rows):,}" if len(tokens) < len(self.rows) else f"{len(tokens):,} tokens"
        )
        self._doubtful.setText(f"Doubtful: {sum(bool(each.doubts) and not each.excluded for each in tokens):,} ▸")

    def _mark(self) -> None:
        self.plot.mark(token := self.editor.token)
        if token in self.table.items:
            self.table.selectRow(self.table.items.index(token))

    def choose(self, chosen: Measured) -> None:
        utterance, tier = chosen.token.utterance, chosen.token.tier
        place = Place(
            utterance.recording, *chosen.token.span, tier or (utterance.phones.name if utterance.phones else "")
        )
        self._navigator.go_to(place)
        self.editor.show_token(chosen)
        self._mark()

    def next_doubtful(self) -> None:
        tokens, current = list(self.table.items), self.editor.token
        after = tokens.index(current) + 1 if current in tokens else 0
        if found := next((each for each in tokens[after:] + tokens[:after] if each.doubts and not each.excluded), None):
            self.choose(found)
