"""The F1-F2 chart of a measured corpus. A point opens and plays its token, whose formants can then be corrected."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import pyqtgraph
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QSplitter, QWidget

from workbench.acoustics.sound import Array
from workbench.gui.editor.navigator import Navigator, Place
from workbench.gui.shell.messages import Messages
from workbench.gui.vowels.track_editor import TrackEditor
from workbench.gui.widgets import dialogs, plots, theme
from workbench.gui.widgets.builders import (
    STRETCH,
    button,
    choice,
    clipped,
    column,
    configured,
    label,
    row,
    set_options,
    tooltip,
)
from workbench.gui.widgets.stale_notice import StaleNotice
from workbench.phonetics import ipa
from workbench.vowels.survey import Measured, Survey
from workbench.vowels.tracker import point

_EVERYONE = "All speakers"
_SYMBOLS = "o", "t", "s"
_MOST_POINTS = 5000  # No more points are drawn, but means and ellipses use them all.


def ellipse(points: Array, deviations: float = 1.5) -> Array:
    """Return the points, of shape (2, n), that lie at a Mahalanobis distance of `deviations` from the mean."""
    variances, axes = np.linalg.eigh(np.cov(points, rowvar=False))
    angles = np.linspace(0, 2 * np.pi, 60)
    circle = deviations * np.array([np.cos(angles), np.sin(angles)])
    return points.mean(axis=0)[:, None] + axes * np.sqrt(variances.clip(0)) @ circle


def _is_unstressed(vowel: Measured) -> bool:
    return vowel.token.segment.stress == "0"


class VowelChart(QWidget):
    """Call `show_survey` before it is shown. It asks for its exports by signal, so that they can be updated first."""

    resize_wanted = Signal()
    update_wanted = Signal()
    figure_wanted = Signal(object)  # It carries the path.
    table_wanted = Signal(object, bool)  # It carries the path, and whether whole tracks are wanted.
    survey: Survey

    def __init__(self, navigator: Navigator, messages: Messages) -> None:
        super().__init__()
        self._navigator, preferences = navigator, navigator.state.preferences
        self.stale = StaleNotice("Labels have changed since this chart.", "Measure again", self.update_wanted.emit)
        self.left_out = label(role="warning", wrap=True)
        self.speaker = choice([_EVERYONE], self._rescale)
        self.scale = choice(["Hz", "Lobanov", "Nearey"], self._rescale)
        self._shown = {
            name: configured(QCheckBox(name), checked=True, focusPolicy=Qt.FocusPolicy.NoFocus)
            for name in ("Tokens", "Ellipses", "Glides", "Unstressed")
        }
        self._colours = theme.current()
        self.plot, self.editor = plots.plot("F2", "F1"), TrackEditor(preferences, messages)
        self.plot.invertX()
        self.plot.invertY()
        self._doubtful = button("", self.next_doubtful)
        self._places: dict[Measured, Array] = {}
        self.editor.corrected.connect(self._draw)
        for box in self._shown.values():
            box.toggled.connect(self._draw)
        preferences.changed.connect(self._restyle)
        split = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        split.addWidget(self.plot)
        split.addWidget(self.editor)
        split.setSizes([330, 230])
        self._hint = label(role="muted", wrap=True)
        top = row(self.speaker, self.scale, button("Resize", self.resize_wanted.emit))
        top.setStretch(0, 1)
        below = row(self._doubtful, STRETCH, button("Figure…", self._export_figure), button("Table…", self._export))
        layout = column(
            self.stale, top, row(*self._shown.values(), STRETCH), self.left_out, split, self._hint, below, margin=8
        )
        layout.setStretchFactor(split, 1)
        self.setLayout(layout)

    def show_survey(self, survey: Survey) -> None:
        """Draw new measurements, keeping the choice of speaker and scale."""
        self.survey = survey
        set_options(self.speaker, [_EVERYONE, *sorted({vowel.token.utterance.speaker for vowel in survey.vowels})])
        self.editor.use_survey(survey)
        self._hint.setText("Click a point to hear it, and to see and correct its formants.")
        self._shown["Unstressed"].setVisible(any(_is_unstressed(vowel) for vowel in survey.vowels))
        self._rescale()

    def _restyle(self, colours: theme.Theme | None = None) -> None:
        if (colours := colours or theme.current()) is not self._colours:
            self._colours = colours
            plots.restyle(self.plot, colours)
            self._draw()

    def _rescale(self) -> None:
        self._draw()
        for side, name in (("bottom", "F2"), ("left", "F1")):
            self.plot.setLabel(side, f"{name} ({self.scale.currentText()})")
        if self._places:  # A few stray tokens should not shrink the chart.
            low, high = np.percentile(list(self._places.values()), [1, 99], axis=0)
            self.plot.setRange(xRange=(low[0], high[0]), yRange=(low[1], high[1]), padding=0.1)

    def _draw(self) -> None:
        vowels, scale = self.survey.vowels, self.scale.currentText()
        tracks = (
            np.array([v.frequencies[:, :3] for v in vowels]) if scale == "Hz" else self.survey.normalised(scale.lower())
        )
        groups = defaultdict(list)
        speaker, unstressed = self.speaker.currentText(), self._shown["Unstressed"].isChecked()
        for vowel, track, is_finite in zip(
            vowels, tracks[:, :, 1::-1], np.isfinite(tracks).all(axis=(1, 2)), strict=True
        ):
            is_wanted = speaker in (_EVERYONE, vowel.token.utterance.speaker) and (
                unstressed or not _is_unstressed(vowel)
            )
            if is_wanted and is_finite:
                groups[vowel.token.category].append((vowel, track))
        self._places = {vowel: track[point(50)] for group in groups.values() for vowel, track in group}
        self._explain_gaps(tracks)
        self.plot.clear()
        categories = sorted({vowel.token.category for vowel in vowels})
        for name, group in groups.items():
            self._draw_category(name, categories.index(name), group)
        self._ring = self.plot.plot(
            [],
            [],
            symbol="o",
            symbolSize=16,
            symbolBrush=None,
            symbolPen=pyqtgraph.mkPen(self._colours.text, width=2),
        )
        self._mark_chosen()
        self._doubtful.setText(f"Doubtful: {sum(bool(v.doubts) and not v.excluded for v in self._places):,} ▸")

    def _explain_gaps(self, tracks: Array) -> None:
        """Name the chosen speakers who have no values on the chosen scale, and say why."""
        causes, placed = {}, set()
        for vowel, is_placed in zip(self.survey.vowels, map(np.all, np.isfinite(tracks)), strict=True):
            utterance = vowel.token.utterance
            if is_placed:
                placed.add(utterance.speaker)
            elif self.speaker.currentText() in (_EVERYONE, utterance.speaker):
                causes[utterance.speaker] = utterance.speaker_doubt
        speakers = defaultdict(list)
        for speaker in sorted(causes.keys() - placed):
            speakers[causes[speaker]].append(speaker)
        lines = [
            f"No {self.scale.currentText()} values for {clipped(', '.join(names), 120)}: "
            + (f"{doubt}. Say who speaks in the corpus settings." if doubt else "too few vowels count towards a mean.")
            for doubt, names in speakers.items()
        ]
        self.left_out.setText("\n".join(lines[:3]))
        self.left_out.setVisible(bool(lines))

    def _draw_category(self, name: str, number: int, group: list[tuple[Measured, Array]]) -> None:
        colour = theme.SERIES[number % len(theme.SERIES)]
        if self._shown["Tokens"].isChecked():
            drawn = [vowel for vowel, _ in group[:: 1 + len(self._places) // _MOST_POINTS]]
            symbols = ["x" if vowel.excluded else _SYMBOLS[number // len(theme.SERIES) % 3] for vowel in drawn]
            dots = pyqtgraph.ScatterPlotItem(
                pos=np.array([self._places[vowel] for vowel in drawn]),
                data=drawn,
                symbol=symbols,
                size=6,
                pen=None,
                brush=theme.tint(colour, 120),
                hoverable=True,
                hoverSize=11,
                tip=lambda x, y, data: tooltip(data.title),
            )
            dots.sigClicked.connect(self._clicked)
            self.plot.addItem(dots)
        kept = np.array([track for vowel, track in group if not vowel.excluded and "outlier" not in vowel.doubts])
        if not len(kept):
            return
        pen, mean = pyqtgraph.mkPen(colour, width=1.5), kept.mean(axis=0)
        if self._shown["Ellipses"].isChecked() and len(kept) > 2:
            self.plot.plot(*ellipse(kept[:, point(50)]), pen=pyqtgraph.mkPen(colour))
        if self._shown["Glides"].isChecked() and len(set(ipa.parts(group[0][0].token.segment.ipa))) > 1:
            self.plot.plot(*mean[point(20) : point(80) + 1].T, pen=pen)
            self.plot.plot(*mean[[point(80)]].T, symbol="d", symbolSize=9, symbolBrush=colour, symbolPen=None)
        text = pyqtgraph.TextItem(name, color=colour, anchor=(0.5, 0.5), fill=theme.tint(self._colours.base, 215))
        text.setPos(*mean[point(50)])
        text.setZValue(2)
        self.plot.addItem(text)

    def _clicked(self, item: object, points: Any, event: object) -> None:
        self.choose(points[0].data())

    def choose(self, vowel: Measured) -> None:
        utterance = vowel.token.utterance
        self._navigator.go_to(
            Place(utterance.recording, *vowel.token.span, utterance.phones.name if utterance.phones else "")
        )
        self.editor.show_vowel(vowel)
        self.editor.show()
        self._hint.setText("Drag along a track to redraw it.")
        self._mark_chosen()

    def _mark_chosen(self) -> None:
        if self.editor.vowel in self._places:
            self._ring.setData(*self._places[self.editor.vowel][:, None])

    def next_doubtful(self) -> None:
        vowels, current = self.survey.vowels, self.editor.vowel
        after = vowels.index(current) + 1 if current else 0
        if found := next(
            (v for v in vowels[after:] + vowels[:after] if v.doubts and not v.excluded and v in self._places), None
        ):
            self.choose(found)

    def _export_figure(self) -> None:
        if path := dialogs.choose_target(self, "Figure", "vowel-chart", dialogs.FIGURE_FILES):
            self.figure_wanted.emit(path)

    def write_figure(self, path: Path) -> None:
        """Write the chart dark on white, without the ring round the chosen vowel."""
        self._restyle(theme.LIGHT)
        self._ring.hide()
        try:
            plots.export(self.plot, path)
        finally:
            self._ring.show()
            self._restyle()

    def _export(self) -> None:
        form = dialogs.Form(
            self,
            "Export the measurements",
            "Lobanov and Nearey values are included, and leave out excluded tokens.",
            "Export…",
        )
        shape = form.choice(
            "A row for", ["each vowel: F1 to F3 at 20, 50 and 80%", "each 5% of each vowel: whole tracks"]
        )

        def export() -> None:
            if path := dialogs.choose_target(form, "Table", "vowels", dialogs.TABLE_FILES):
                self.table_wanted.emit(path, bool(shape.currentIndex()))

        form.ask(export)
