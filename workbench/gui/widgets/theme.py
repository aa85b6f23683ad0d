"""Light and dark colours, and icons. Marks use the Okabe-Ito colours, and never differ by colour alone."""

import tomllib
from dataclasses import dataclass
from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from workbench.storage import RESOURCES


@dataclass(frozen=True)
class Theme:
    window: str
    base: str
    raised: str
    line: str
    text: str
    muted: str
    accent: str
    wave: str
    warning: str
    good: str
    formant: str = "#e8590c"
    pitch: str = "#1c8ce0"
    intensity: str = "#00a878"


LIGHT = Theme(
    "#f2f4f7", "#ffffff", "#e9edf2", "#ccd3dc", "#1b222b", "#5f6b7a", "#0072b2", "#33475c", "#c45500", "#00805e"
)
DARK = Theme(
    "#22272e", "#171b20", "#2d343d", "#414a56", "#e4e8ed", "#98a3b1", "#56b4e9", "#a9c1d9", "#e69f00", "#35c79b"
)
SERIES = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#c58a00", "#3aa0d8", "#7d7d7d")
_current = LIGHT


def current() -> Theme:
    return _current


def tint(colour: str, alpha: int) -> QColor:
    tinted = QColor(colour)
    tinted.setAlpha(alpha)
    return tinted


def apply(name: str) -> None:
    """Use the theme "light" or "dark", or with "system" follow the desktop."""
    global _current
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    is_dark = name == "dark" or (name == "system" and application.styleHints().colorScheme() == Qt.ColorScheme.Dark)
    t = DARK if is_dark else LIGHT
    if t is _current and application.styleSheet():
        return
    _current, role, palette = t, QPalette.ColorRole, QPalette(QColor(t.raised), QColor(t.window))
    for colour, roles in {
        t.base: (role.Base, role.ToolTipBase, role.HighlightedText),
        t.window: (role.AlternateBase,),
        t.text: (role.Text, role.WindowText, role.ButtonText, role.ToolTipText),
        t.muted: (role.PlaceholderText,),
        t.accent: (role.Highlight, role.Link, role.Accent),
    }.items():
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, tint(t.muted, 150))
    application.setStyle("Fusion")
    application.setPalette(palette)
    application.setStyleSheet((RESOURCES / "style.qss").read_text(encoding="utf-8") % vars(t))


@cache
def _paths() -> dict[str, str]:
    return tomllib.loads((RESOURCES / "icons.toml").read_text(encoding="utf-8"))


def icon(name: str, colour: str | None = None) -> QIcon:
    return _icon(name, colour or _current.text)


@cache
def _icon(name: str, colour: str) -> QIcon:
    stroke = f'fill="none" stroke="{colour}" stroke-width="1.8" stroke-linecap="round" stroke-linejoin="round"'
    drawing = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><path d="{_paths()[name]}" {stroke}/></svg>'
    pixmap = QPixmap(72, 72)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(drawing.encode()).render(painter)
    return QIcon(pixmap)
