"""Small builders for widgets. Whatever they are given shows as plain text, never as markup."""

import html
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtWidgets import (
    QAbstractItemView,
    QBoxLayout,
    QComboBox,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QLayout,
    QPushButton,
    QTableView,
    QVBoxLayout,
    QWidget,
)

Configured = TypeVar("Configured")
STRETCH = None
Index = QModelIndex | QPersistentModelIndex


def configured(target: Configured, **properties: object) -> Configured:
    """Set Qt properties by name. Constructors take them too, but their type stubs know only a class's own."""
    for name, value in properties.items():
        getattr(target, f"set{name[0].upper()}{name[1:]}")(value)
    return target


def tooltip(text: str) -> str:
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>"


def menu_text(text: str) -> str:
    return text.replace("&", "&&")


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    return made


def button(text: str, action: Callable[[], object], role: str = "") -> QPushButton:
    made = configured(QPushButton(menu_text(text)), focusPolicy=Qt.FocusPolicy.TabFocus, autoDefault=False)
    made.setProperty("role", role)
    made.clicked.connect(lambda: action())
    return made


def choice(options: Iterable[str], changed: Callable[[], object] | None = None) -> QComboBox:
    made = configured(QComboBox(), focusPolicy=Qt.FocusPolicy.TabFocus, minimumContentsLength=6)
    made.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    made.addItems(list(options))
    if changed:
        made.currentIndexChanged.connect(lambda: changed())
    return made


def set_options(box: QComboBox, options: Iterable[str]) -> None:
    """Without signalling, and keeping the choice if it is still there."""
    chosen = box.currentText()
    box.blockSignals(True)
    box.clear()
    box.addItems(list(options))
    box.setCurrentText(chosen)
    box.blockSignals(False)


def _filled(layout: QBoxLayout, items: Iterable[QWidget | QLayout | None], margin: int, spacing: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


def row(*items: QWidget | QLayout | None, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _filled(QHBoxLayout(), items, margin, spacing)


def column(*items: QWidget | QLayout | None, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _filled(QVBoxLayout(), items, margin, spacing)


def boxed(layout: QLayout) -> QWidget:
    box = QWidget()
    box.setLayout(layout)
    return box


def empty_state(title: str, advice: str, *buttons: QPushButton) -> QWidget:
    """What a panel shows before it has anything to show."""
    texts = label(title, "heading", wrap=True), label(advice, "muted", wrap=True)
    for text in texts:
        text.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return boxed(column(STRETCH, *texts, row(STRETCH, *buttons, STRETCH), STRETCH, margin=24, spacing=10))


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
        return self.cells(self.items[index.row()])[index.column()] if role == 0 else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> str | None:
        return self.columns[section] if role == 0 and orientation == Qt.Orientation.Horizontal else None


class ItemTable(QTableView):
    """Any number of items, a row each. Cells are made only when they are seen."""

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
