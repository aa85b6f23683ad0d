"""The choices of what is plotted, and how its tokens are grouped, coloured, faceted and filtered."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QWidget

from workbench.formats.tables import Row
from workbench.gui.measuring.columns import classes
from workbench.gui.measuring.plot_kinds import (
    FORMANT_SCALES,
    PITCH_SCALES,
    Contours,
    Distribution,
    PlotKind,
    Spectra,
    VowelSpace,
)
from workbench.gui.widgets.builders import choice, configured, label, row, set_options
from workbench.measurements.survey import Survey

NOTHING = "–"
_CHART, _CONTOURS, _SPECTRA = "F1–F2", "contours", "spectra"
_OWN_PLOTS = {"vowels": _CHART, "pitch": _CONTOURS, "fricatives": _SPECTRA, "stops": "vot_ms", "voice": "H1H2c"}
_COMMON = ("label", "speaker", "word", "stress", "previous", "next", "file")  # These come first in lists of columns.


class PlotControls(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._survey: Survey | None = None
        self._rows: Sequence[Row] = ()
        self.plot, self.point, self.scale, self.group, self.colour, self.facet = (
            choice([], self._choose) for _ in range(6)
        )
        self.filter, self.wanted = choice([], self._offer_values), configured(choice([]), editable=True)
        self.wanted.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.wanted.setToolTip("Choose a value, or type:  a, b   not a   > 30   10 to 50")
        self.wanted.currentTextChanged.connect(self.changed)
        self.ipa, self.ellipses = (
            configured(QCheckBox(name), focusPolicy=Qt.FocusPolicy.NoFocus) for name in ("IPA", "Ellipses")
        )
        self.ellipses.setChecked(True)
        for switch in (self.ipa, self.ellipses):
            switch.toggled.connect(self.changed)
        grid = configured(QGridLayout(self), horizontalSpacing=6, verticalSpacing=3)
        grid.setContentsMargins(0, 0, 0, 0)
        boxes = self.plot, self.point, self.scale, self.group, self.colour, self.facet, self.filter, self.wanted
        titles = "Plot", "At", "Scale", "Group", "Colour", "Facet", "Keep", "if"
        for number, (title, box) in enumerate(zip(titles, boxes, strict=True)):
            box.setMinimumContentsLength(3)
            box.setMaxVisibleItems(24)
            grid.addWidget(label(title, "muted"), number // 3, 2 * (number % 3), Qt.AlignmentFlag.AlignRight)
            grid.addWidget(box, number // 3, 2 * (number % 3) + 1)
            grid.setColumnStretch(2 * (number % 3) + 1, 1)
        grid.addLayout(row(self.ipa, self.ellipses), 2, 4, 1, 2)

    def offer(self, survey: Survey, rows: Sequence[Row]) -> None:
        """Offer a survey's columns. The choices stay as they are, unless it has another set of measures."""
        name = survey.sets[0].name
        is_new = not self._survey or self._survey.sets[0].name != name
        self._survey, self._rows = survey, rows
        columns = list(dict.fromkeys([*_COMMON, *(column for each in rows for column in each)]))
        kinds = {
            column for each in rows[:: 1 + len(rows) // 500] for column, cell in each.items() if isinstance(cell, float)
        }
        measures = [column for column in columns if column in kinds and column not in ("start", "end")]
        first = _OWN_PLOTS.get(name, measures[0])
        for box in (self.plot, self.point, self.scale, self.filter) if is_new else ():
            set_options(box, [])
        set_options(self.plot, dict.fromkeys([first, *measures]))
        set_options(self.group, [*columns, NOTHING])
        for box in (self.colour, self.facet, self.filter):
            set_options(box, [NOTHING, *columns])
        self._offer_scales()
        if is_new:
            self._offer_values()

    def _offer_scales(self) -> None:
        """Several speakers are first shown on a scale of their own, if they all have one."""
        assert self._survey
        plot, tokens = self.plot.currentText(), self._survey.measured
        points = {
            _CHART: [str(n) for n in range(0, 101, 5)],
            _SPECTRA: list(self._survey.options.percents((20, 50, 80))),
        }
        scales = {_CHART: FORMANT_SCALES, _CONTOURS: PITCH_SCALES}.get(plot, ())
        speakers = {each.token.utterance.speaker for each in tokens}
        shared = "F1_50_lobanov" if plot == _CHART else next((c for c in self._rows[0] if c.endswith("_z")), "")
        scaled = {row["speaker"] for row in self._rows if isinstance(cell := row.get(shared), float) and cell == cell}
        usual_scale = scales and scales[(1 if plot == _CHART else 2) * (len(speakers) > 1 and scaled == speakers)]
        percents = [f"{name}%" for name in points.get(plot, ())]
        for box, options, usual in (
            (self.point, percents, percents and percents[len(percents) // 2]),
            (self.scale, scales, usual_scale),
        ):
            if [box.itemText(number) for number in range(box.count())] != list(options):
                set_options(box, options)
                box.blockSignals(True)
                box.setCurrentText(usual or "")
                box.blockSignals(False)
            box.setEnabled(bool(options))
        self.ellipses.setEnabled(plot == _CHART)

    def _choose(self) -> None:
        self._offer_scales()
        self.changed.emit()

    def _offer_values(self) -> None:
        column = self.filter.currentText()
        values = sorted(set(classes([each.get(column) for each in self._rows]))) if column != NOTHING else []
        self.wanted.blockSignals(True)
        self.wanted.clear()
        self.wanted.addItems(
            ["", *(value.partition(": ")[2] if value[:1] + value[2:4] == "Q: " else value for value in values[:500])]
        )
        self.wanted.blockSignals(False)
        self.wanted.setEnabled(column != NOTHING)
        self.changed.emit()

    @property
    def kind(self) -> PlotKind:
        assert self._survey
        plot, scale = self.plot.currentText(), self.scale.currentText()
        if plot == _CHART:
            return VowelSpace(scale, 5 * self.point.currentIndex(), self.ellipses.isChecked())
        if plot == _CONTOURS:
            return Contours(self._survey.measured[0].values["_contour"][0], scale)
        return Spectra(self.point.currentIndex()) if plot == _SPECTRA else Distribution(plot)
