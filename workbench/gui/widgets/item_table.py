"""A table of any number of items."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QTableView,
    QWidget,
)

from workbench.gui.widgets.builders import clipped, configured

Index = QModelIndex | QPersistentModelIndex


class _Rows(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.columns: Sequence[str] = ()
        self.items: Sequence[Any] = ()
        self.cells: Callable[[Any], Sequence[str]] = list

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.items)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.columns)

    def data(self, index: Index, role: int = 0) -> str | None:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        return clipped(self.cells(self.items[index.row()])[index.column()])

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> str | None:
        return self.columns[section] if role == 0 and orientation == Qt.Orientation.Horizontal else None


class ItemTable(QTableView):
    """Each item has a row. Cells are made only when they are seen."""

    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        configured(self, showGrid=False, wordWrap=False, alternatingRowColors=True)
        self._rows = _Rows(self)
        self.setModel(self._rows)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        header = self.horizontalHeader()
        header.setStretchLastSection(True)
        header.setHighlightSections(False)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setResizeContentsPrecision(30)
        header.setMaximumSectionSize(260)
        header.setMinimumSectionSize(24)
        self.clicked.connect(lambda index: self.chosen.emit(self.items[index.row()]))

    @property
    def items(self) -> Sequence[Any]:
        return self._rows.items

    @property
    def current(self) -> Any:
        return self.items[self.currentIndex().row()] if self.currentIndex().isValid() else None

    def show_items(
        self, columns: Sequence[str], items: Sequence[Any], cells: Callable[[Any], Sequence[str]] = list
    ) -> None:
        self._rows.beginResetModel()
        self._rows.columns, self._rows.items, self._rows.cells = columns, items, cells
        self._rows.endResetModel()
        self.horizontalHeader().resizeSections(QHeaderView.ResizeMode.ResizeToContents)

    def fit_height(self) -> None:
        rows = self.verticalHeader().length() + self.horizontalHeader().sizeHint().height()
        self.setFixedHeight(rows + 2)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def choose(self, number: int) -> None:
        if self.items:
            self.selectRow(number % len(self.items))
            self.chosen.emit(self.items[number % len(self.items)])

    def step(self, by: int) -> None:
        self.choose(self.currentIndex().row() + by if self.currentIndex().isValid() else min(0, by))
