"""A plot of tokens in facets, in which a click chooses one."""

import html
import math
from pathlib import Path
from typing import Any

import numpy as np
import pyqtgraph
from PySide6.QtCore import Signal

from workbench.acoustics.sound import Array
from workbench.gui.measuring.plot_kinds import Contours, PlotKind, Spectra, VowelSpace
from workbench.gui.measuring.series import Series, paint
from workbench.gui.widgets import plots, theme
from workbench.gui.widgets.builders import clipped, tooltip
from workbench.measurements.measure_set import Measured

MOST_FACETS, MOST_SERIES = 16, 120
_MOST_KEYS = 20
_MOST_DOTS = 5000  # No more are drawn, but means use them all.


def _in_rows(keys: list[str], across: int) -> str:
    return "<br>".join("&nbsp; ".join(keys[first : first + across]) for first in range(0, len(keys), across))


class TokenPlot(pyqtgraph.GraphicsLayoutWidget):  # type: ignore[misc]
    picked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setAntialiasing(True)
        self.setMinimumSize(200, 160)
        self.ci.setContentsMargins(2, 6, 6, 2)
        self.places: dict[Measured, tuple[pyqtgraph.PlotItem, Array]] = {}
        self._values: dict[Measured, tuple[pyqtgraph.PlotItem, Array]] = {}
        self._shown: tuple[PlotKind, dict[str, list[Series]]] | None = None
        self._mark: tuple[pyqtgraph.PlotItem, pyqtgraph.PlotDataItem] | None = None

    def draw(self, kind: PlotKind, facets: dict[str, list[Series]], colours: theme.Theme | None = None) -> None:
        colours, every = colours or theme.current(), [series for own in facets.values() for series in own]
        self._shown, self._mark, self.places, self._values = (kind, facets), None, {}, {}
        self.clear()
        self.setBackground(colours.base)
        paint(every, self._centres(kind, every) if isinstance(kind, VowelSpace) else None)
        across, step = math.ceil(math.sqrt(len(facets))), 1 + sum(len(each.tokens) for each in every) // _MOST_DOTS
        drawn = []
        for number, (facet, own) in enumerate(facets.items()):
            drawn.append(plot := self.addPlot(*divmod(number, across), enableMenu=False))
            plot.hideButtons()
            is_outer = number + across >= len(facets), number % across == 0
            for side, title, is_titled in zip(("bottom", "left"), kind.titles, is_outer, strict=True):
                plots.style_axis(plot.getAxis(side), html.escape(title) * is_titled, colours)
            if facet:
                plot.setTitle(html.escape(clipped(facet, 24)), color=colours.text, size="9pt")
            kind.draw(plot, own, every, colours)
            for series in own:
                self._draw_dots(plot, series, kind.places(series, every), step)
        if isinstance(kind, Contours | Spectra) and len(drawn) > 1:
            bounds = np.array([plot.getViewBox().childrenBounds()[1] or [np.nan] * 2 for plot in drawn])
            for plot in drawn if np.isfinite(bounds).any() else ():
                plot.setYRange(np.nanmin(bounds), np.nanmax(bounds))
        is_named = not isinstance(kind, Contours | Spectra)  # Curves have no room for their groups' names.
        names = ((series.shade or ("" if is_named else series.group), series.colour) for series in every)
        if shades := {name: colour for name, colour in names if name}:
            keys = (
                f"<font color='{colour}'>■</font> {html.escape(clipped(name, 16))}"
                for name, colour in sorted(shades.items())[:_MOST_KEYS]
            )
            lines = _in_rows(list(keys), 45 // (3 + min(16, max(map(len, shades)))))
            self.addLabel(lines, len(facets), 0, colspan=across, color=colours.text, size="9pt")

    @staticmethod
    def _centres(kind: PlotKind, every: list[Series]) -> dict[str, Array]:
        """Where each group lies, in units of the spread of all."""
        places = {series.group: kind.places(series, every).mean(axis=0) for series in every}
        scale = np.std(list(places.values()), axis=0) + 1e-9 if places else 1
        return {group: place / scale for group, place in places.items()}

    def _draw_dots(self, plot: pyqtgraph.PlotItem, series: Series, places: Array, step: int) -> None:
        self._values |= {token: (plot, value) for token, value in zip(series.tokens, series.values, strict=True)}
        if not len(places):
            return
        self.places |= {token: (plot, place) for token, place in zip(series.tokens, places, strict=True)}
        tokens = series.tokens[::step]
        dots = pyqtgraph.ScatterPlotItem(
            pos=places[::step],
            data=tokens,
            symbol=["x" if token.excluded else "+" if token.doubts else series.symbol for token in tokens],
            size=6,
            pen=None,
            brush=theme.tint(series.colour, 110),
            hoverable=True,
            hoverSize=11,
            tip=lambda x, y, data: tooltip(data.title),
        )
        dots.sigClicked.connect(self._clicked)
        plot.addItem(dots)

    def _clicked(self, item: object, points: Any, event: object) -> None:
        self.picked.emit(points[0].data())

    def mark(self, token: Measured | None) -> None:
        """Ring a token's dot, or draw its own curve."""
        if self._mark:
            self._mark[0].removeItem(self._mark[1])
        self._mark, pen = None, pyqtgraph.mkPen(theme.current().text, width=2)
        if token in self.places:
            plot, place = self.places[token]
            self._mark = plot, plot.plot(*place[:, None], symbol="o", symbolSize=16, symbolBrush=None, symbolPen=pen)
        elif token in self._values and self._shown and isinstance(kind := self._shown[0], Contours | Spectra):
            plot, curve = self._values[token]
            self._mark = plot, plot.plot(kind.across, curve, pen=theme.current().text, connect="finite")

    def write_figure(self, path: Path) -> None:
        """Write the plot dark on white, with no token marked."""
        assert self._shown
        self.draw(*self._shown, theme.LIGHT)
        try:
            self.ci.layout.activate()
            plots.export(self, path)
        finally:
            self.draw(*self._shown)
