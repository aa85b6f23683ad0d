"""pyqtgraph plots in the current theme."""

from pathlib import Path

import pyqtgraph
from PySide6.QtGui import QPainter

from workbench.gui.widgets import theme
from workbench.gui.widgets.figures import figure_painter


def plot(bottom: str = "", left: str = "") -> pyqtgraph.PlotWidget:
    made = pyqtgraph.PlotWidget(enableMenu=False)
    made.setAntialiasing(True)
    for side, title in (("bottom", bottom), ("left", left)):
        style_axis(made.getAxis(side), title, theme.current())
    made.setBackground(theme.current().base)
    return made


def style_axis(axis: pyqtgraph.AxisItem, title: str, colours: theme.Theme) -> None:
    axis.enableAutoSIPrefix(False)
    axis.setPen(colours.line)
    axis.setTextPen(colours.muted)
    if title:
        axis.setLabel(title)


def export(widget: pyqtgraph.GraphicsView, path: Path, width_mm: float = 140) -> None:
    """Write a plot to a file, as it is on screen."""
    area, items = widget.sceneRect(), [item for item in widget.scene().items() if hasattr(item, "setExportMode")]
    with figure_painter(path, area.size() * width_mm / area.width(), area, widget.font()) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for item in items:  # Otherwise points are drawn from small pictures.
            item.setExportMode(
                True, {"antialias": True, "painter": painter, "resolutionScale": painter.transform().m11()}
            )
        widget.scene().render(painter, area, area)
        for item in items:
            item.setExportMode(False)


def restyle(widget: pyqtgraph.PlotWidget) -> None:
    widget.setBackground(theme.current().base)
    for side in ("bottom", "left"):
        style_axis(widget.getAxis(side), "", theme.current())
