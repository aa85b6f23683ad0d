"""The plots that suit each set of measures. Each takes a value from every token, and draws series of those."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pyqtgraph

from workbench.acoustics.sound import Array
from workbench.formats.tables import Row
from workbench.gui.measuring.series import Series
from workbench.gui.widgets import theme
from workbench.gui.widgets.builders import clipped
from workbench.measurements.measure_set import Measured
from workbench.measurements.normalisation import semitones
from workbench.measurements.sets.spectra import PLOTTED
from workbench.phonetics import ipa
from workbench.vowels.tracker import point

FORMANT_SCALES = ("Hz", "Lobanov", "Nearey", "Bark")  # These are in the order of the vowels' own scales.
PITCH_SCALES = ("Hz", "semitones", "z by speaker")


class PlotKind(Protocol):
    @property
    def titles(self) -> tuple[str, str]: ...

    def value(self, token: Measured, row: Row) -> Array | None: ...

    def places(self, series: Series, every: Sequence[Series]) -> Array:
        """(tokens, 2): where each token's dot lies."""

    def draw(
        self, plot: pyqtgraph.PlotItem, own: Sequence[Series], every: Sequence[Series], colours: theme.Theme
    ) -> None:
        """Draw all but the dots. `every` holds the series of all the facets."""


def ellipse(points: Array, deviations: float = 1.5) -> Array:
    """Return the points, of shape (2, n), that lie at a Mahalanobis distance of `deviations` from the mean."""
    variances, axes = np.linalg.eigh(np.cov(points, rowvar=False))
    angles = np.linspace(0, 2 * np.pi, 60)
    circle = deviations * np.array([np.cos(angles), np.sin(angles)])
    return points.mean(axis=0)[:, None] + axes * np.sqrt(variances.clip(0)) @ circle


@dataclass(frozen=True)
class VowelSpace:
    scale: str
    percent: int
    has_ellipses: bool

    @property
    def titles(self) -> tuple[str, str]:
        return f"F2 ({self.scale})", f"F1 ({self.scale})"

    def value(self, token: Measured, row: Row) -> Array | None:
        track = token.values["_scales"][FORMANT_SCALES.index(self.scale), :, 1::-1]
        return track if np.isfinite(track).all() else None

    def places(self, series: Series, every: Sequence[Series]) -> Array:
        return np.array([track[point(self.percent)] for track in series.values], float)

    def draw(
        self, plot: pyqtgraph.PlotItem, own: Sequence[Series], every: Sequence[Series], colours: theme.Theme
    ) -> None:
        plot.invertX()
        plot.invertY()
        # As in the usual chart, a hertz of F1 takes twice the room of one of F2. The other scales treat the two alike.
        plot.setAspectLocked(True, 0.5 if self.scale == "Hz" else 1)
        low, high = np.percentile(np.vstack([self.places(each, every) for each in every]), [1, 99], axis=0)
        plot.setRange(xRange=(low[0], high[0]), yRange=(low[1], high[1]), padding=0.06)  # Strays do not shrink it.
        for series in own:
            if len(kept := series.kept):
                self._draw_mean(plot, series, kept, colours)

    def _draw_mean(self, plot: pyqtgraph.PlotItem, series: Series, kept: Array, colours: theme.Theme) -> None:
        mean, colour = kept.mean(axis=0), series.colour
        if self.has_ellipses and len(kept) > 2:
            plot.plot(*ellipse(kept[:, point(self.percent)]), pen=pyqtgraph.mkPen(theme.tint(colour, 130)))
        if all(len(set(ipa.parts(token.token.segment.ipa))) > 1 for token in series.tokens):
            plot.plot(*mean[point(20) : point(80) + 1].T, pen=pyqtgraph.mkPen(colour, width=2))
            plot.plot(*mean[[point(80)]].T, symbol="d", symbolSize=9, symbolBrush=colour, symbolPen=None)
        text = pyqtgraph.TextItem(clipped(series.group, 12), "white", anchor=(0.5, 0.5), fill=theme.tint(colour, 235))
        font = text.textItem.font()
        font.setBold(True)
        text.setFont(font)
        text.textItem.document().setDocumentMargin(2)
        text.setPos(*mean[point(self.percent)])
        text.setZValue(2)
        plot.addItem(text)


@dataclass(frozen=True)
class Distribution:
    """Each group's tokens in a row, with their median and middle half."""

    column: str

    @property
    def titles(self) -> tuple[str, str]:
        return self.column, ""

    def value(self, token: Measured, row: Row) -> Array | None:
        cell = row.get(self.column)
        return np.array(cell, float) if isinstance(cell, int | float) and np.isfinite(cell) else None

    def _row(self, series: Series, every: Sequence[Series]) -> tuple[float, float]:
        """The middle of a series's row, and its height. A group's shades share its row."""
        groups, shades = (sorted({getattr(each, name) for each in every}) for name in ("group", "shade"))
        height = 0.8 / len(shades)
        return groups.index(series.group) - 0.4 + height * (shades.index(series.shade) + 0.5), height

    def places(self, series: Series, every: Sequence[Series]) -> Array:
        middle, height = self._row(series, every)
        spread = (np.arange(len(series.values)) * 0.618 + 0.5) % 1 - 0.5
        return np.column_stack([series.values, middle + 0.7 * height * spread])

    def draw(
        self, plot: pyqtgraph.PlotItem, own: Sequence[Series], every: Sequence[Series], colours: theme.Theme
    ) -> None:
        groups = sorted({series.group for series in every})
        plot.invertY()
        plot.getAxis("left").setTicks([[(number, clipped(group, 14)) for number, group in enumerate(groups)]])
        values = np.concatenate([series.values for series in every])
        plot.setRange(xRange=(values.min(), values.max()), yRange=(-0.5, len(groups) - 0.5), padding=0.04)
        if values.min() < 0 < values.max():
            plot.addLine(x=0, pen=colours.line)
        for series in (series for series in own if len(series.kept)):
            (middle, height), (low, median, high) = self._row(series, every), np.percentile(series.kept, [25, 50, 75])
            top, bottom = middle - 0.45 * height, middle + 0.45 * height
            plot.plot([low, high, high, low, low], [top, top, bottom, bottom, top], pen=series.colour)
            plot.plot([median] * 2, [top, bottom], pen=pyqtgraph.mkPen(colours.text, width=2.5))


class _Curves:
    """Each group's mean, in a band of its 95% interval."""

    across: Array

    def places(self, series: Series, every: Sequence[Series]) -> Array:
        return np.zeros((0, 2))

    def draw(
        self, plot: pyqtgraph.PlotItem, own: Sequence[Series], every: Sequence[Series], colours: theme.Theme
    ) -> None:
        for series in (series for series in own if len(series.kept)):
            kept = series.kept
            counts = np.isfinite(kept).sum(axis=0)
            with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # Some points have no values.
                mean, error = np.nanmean(kept, axis=0), 1.96 * np.nanstd(kept, axis=0, ddof=1) / np.sqrt(counts)
            if (known := np.isfinite(error)).any():
                edges = [pyqtgraph.PlotDataItem(self.across[known], (mean + sign * error)[known]) for sign in (-1, 1)]
                plot.addItem(pyqtgraph.FillBetweenItem(*edges, brush=theme.tint(series.colour, 40)))
            plot.plot(self.across, mean, pen=pyqtgraph.mkPen(series.colour, width=2), connect="finite")


@dataclass(frozen=True)
class Contours(_Curves):
    across: Array
    scale: str

    @property
    def titles(self) -> tuple[str, str]:
        return "time (% of the token)", f"f0 ({self.scale})"

    def value(self, token: Measured, row: Row) -> Array | None:
        hertz = token.values["_contour"][1]
        contour = (hertz, semitones(hertz), token.values["_contour_z"])[PITCH_SCALES.index(self.scale)]
        return contour if np.isfinite(contour).any() else None


@dataclass(frozen=True)
class Spectra(_Curves):
    """Each token's levels are taken from its own mean, so that loudness does not widen the bands."""

    place: int  # This counts the points at which the spectra were taken.
    across = PLOTTED

    @property
    def titles(self) -> tuple[str, str]:
        return "frequency (Hz)", "level (dB from the mean)"

    def value(self, token: Measured, row: Row) -> Array | None:
        if "_spectra" not in token.values or not np.isfinite(levels := token.values["_spectra"][self.place]).any():
            return None
        return levels.astype(float) - np.nanmean(levels.astype(float))
