"""The strip that says that what a panel shows is out of date."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from workbench.gui.widgets.builders import button, label, row


class StaleNotice(QWidget):
    """It starts hidden. Its button calls `update`."""

    def __init__(self, text: str, action: str, update: Callable[[], object]) -> None:
        super().__init__()
        self.setProperty("role", "notice")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.text = label(text, wrap=True)
        layout = row(self.text, button(action, update), margin=6)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()
