"""pyqtgraph plots in the current theme."""

import pyqtgraph

from workbench.gui import theme


def plot(bottom: str = "", left: str = "") -> pyqtgraph.PlotWidget:
    made = pyqtgraph.PlotWidget(enableMenu=False)
    made.setAntialiasing(True)
    for side, title in (("bottom", bottom), ("left", left)):
        made.getAxis(side).enableAutoSIPrefix(False)
        if title:
            made.setLabel(side, title)
    restyle(made)
    return made


def restyle(widget: pyqtgraph.PlotWidget) -> None:
    colours = theme.current()
    widget.setBackground(colours.base)
    for side in ("bottom", "left"):
        widget.getAxis(side).setPen(colours.line)
        widget.getAxis(side).setTextPen(colours.muted)
