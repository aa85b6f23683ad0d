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
        made.getAxis(side).enableAutoSIPrefix(False)
        if title:
            made.setLabel(side, title)
    restyle(made)
    return made


def export(widget: pyqtgraph.PlotWidget, path: Path, width_mm: float = 140) -> None:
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


def restyle(widget: pyqtgraph.PlotWidget, colours: theme.Theme | None = None) -> None:
    colours = colours or theme.current()
    widget.setBackground(colours.base)
    for side in ("bottom", "left"):
        widget.getAxis(side).setPen(colours.line)
        widget.getAxis(side).setTextPen(colours.muted)
