"""A confusion matrix whose cells can be clicked."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from workbench.gui.widgets import theme
from workbench.gui.widgets.builders import tooltip

if TYPE_CHECKING:
    from workbench.evaluation.scores import Confusion

_MARGIN = 44  # So many pixels are left for the labels.


class ConfusionView(QWidget):
    chosen = Signal(str, str)

    def __init__(self) -> None:
        super().__init__(mouseTracking=True, minimumHeight=200)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.confusion: Confusion | None = None
        self._chosen: tuple[int, int] | None = None

    def show_confusion(self, confusion: "Confusion | None") -> None:
        self.confusion, self._chosen = confusion if confusion and confusion.labels else None, None
        self.setMinimumHeight(max(200, _MARGIN + 10 * len(confusion.labels) if confusion else 0))
        self.update()

    def cell(self, row: int, column: int) -> QRectF:
        assert self.confusion
        width = min(64, (self.width() - _MARGIN - 1) / len(self.confusion.columns))
        height = min(64, (self.height() - _MARGIN - 1) / len(self.confusion.labels))
        return QRectF(_MARGIN + column * width, _MARGIN + row * height, width, height)

    def _cell_at(self, position: QPointF) -> tuple[int, int] | None:
        if not self.confusion:
            return None
        first, (rows, columns) = self.cell(0, 0), self.confusion.counts.shape
        row, column = (position.y() - _MARGIN) // first.height(), (position.x() - _MARGIN) // first.width()
        return (int(row), int(column)) if 0 <= row < rows and 0 <= column < columns else None

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.confusion:
            return
        colours, shares, align = theme.current(), self.confusion.shares, Qt.AlignmentFlag
        with QPainter(self) as painter:
            font, size = painter.font(), self.cell(0, 0)
            font.setPixelSize(int(max(6, min(12, size.height() - 2, size.width() * 0.6))))
            painter.setFont(font)
            painter.setPen(QColor(colours.muted))
            for column, name in enumerate(self.confusion.columns):
                painter.save()
                painter.translate(self.cell(0, column).left(), _MARGIN - 3)
                painter.rotate(-90)
                painter.drawText(QRectF(0, 0, _MARGIN, size.width()), align.AlignVCenter, name)
                painter.restore()
            for row, name in enumerate(self.confusion.labels):
                painter.setPen(QColor(colours.muted))
                painter.drawText(
                    QRectF(0, self.cell(row, 0).top(), _MARGIN - 3, size.height()),
                    align.AlignRight | align.AlignVCenter,
                    name,
                )
                for column, count in enumerate(self.confusion.counts[row]):
                    box, share = self.cell(row, column).adjusted(0, 0, -1, -1), float(shares[row, column])
                    painter.fillRect(box, QColor(colours.base))
                    painter.fillRect(
                        box, theme.tint(colours.accent if row == column else colours.warning, round(230 * share**0.7))
                    )
                    text = f"{count / 1000:.0f}k" if count >= 1000 and box.width() < 36 else f"{count:.0f}"
                    painter.setPen(QColor(colours.base if share > 0.6 else colours.text))
                    if count and painter.fontMetrics().horizontalAdvance(text) <= box.width() + 3:
                        painter.drawText(box.adjusted(-3, -3, 3, 3), align.AlignCenter, text)
            if self._chosen:
                painter.setPen(QPen(QColor(colours.text), 2))
                painter.drawRect(self.cell(*self._chosen).adjusted(0, 0, -1, -1))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        text = ""
        if self.confusion and (cell := self._cell_at(event.position())):
            names = self.confusion.labels[cell[0]], self.confusion.columns[cell[1]]
            text = tooltip(
                f"{names[0]} taken for {names[1]}: {self.confusion.counts[cell]:g} ({self.confusion.shares[cell]:.0%})"
            )
        self.setToolTip(text)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.confusion and (cell := self._cell_at(event.position())):
            self._chosen = cell
            self.update()
            self.chosen.emit(self.confusion.labels[cell[0]], self.confusion.columns[cell[1]])
