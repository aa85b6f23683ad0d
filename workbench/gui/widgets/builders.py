"""Small builders for widgets. Whatever they are given shows as plain text, never as markup."""

import html
from collections.abc import Callable, Iterable
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

Configured = TypeVar("Configured")
STRETCH = None


def configured(target: Configured, **properties: object) -> Configured:
    """Set Qt properties by name. Constructors take them too, but their type stubs know only a class's own."""
    for name, value in properties.items():
        getattr(target, f"set{name[0].upper()}{name[1:]}")(value)
    return target


def tooltip(text: str) -> str:
    return f"<p style='white-space:pre-wrap'>{html.escape(clipped(text, 2000))}</p>"


def clipped(text: str, length: int = 300) -> str:
    """Cut a text short, since Qt takes seconds to lay out one of many thousand characters."""
    return text if len(text) <= length else f"{text[:length]}…"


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
    """Replace a box's options without signalling, and keep its choice if that is still among them."""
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
    """Return what a panel shows before it has anything to show."""
    texts = label(title, "heading", wrap=True), label(advice, "muted", wrap=True)
    for text in texts:
        text.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return boxed(column(STRETCH, *texts, row(STRETCH, *buttons, STRETCH), STRETCH, margin=24, spacing=10))
