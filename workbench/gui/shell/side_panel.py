"""The tabs beside the editor. Each says what to do until it has something to show."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow, QStackedWidget, QTabWidget, QWidget

from workbench.gui.widgets.builders import configured

WIDTH = 400


class SidePanel(QTabWidget):
    def __init__(self) -> None:
        super().__init__()
        configured(self, minimumWidth=350, focusPolicy=Qt.FocusPolicy.NoFocus, documentMode=True)
        self.tabBar().setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tabBar().setDrawBase(False)
        self._pages: dict[str, QStackedWidget] = {}

    def add(self, title: str, first: QWidget) -> None:
        page = self._pages[title] = QStackedWidget()
        page.addWidget(first)
        self.addTab(page, title)

    def content(self, title: str) -> QWidget | None:
        return self._pages[title].currentWidget()

    def fill(self, title: str, content: QWidget | None, reveal: bool = True) -> None:
        """Put `content` in front of a tab's first page, or with None go back to that page."""
        page = self._pages[title]
        if old := page.widget(1):
            page.removeWidget(old)
            old.deleteLater()
        if content:
            page.setCurrentIndex(page.addWidget(content))
        if content and reveal:
            self.reveal(title)

    def widen(self, only: bool = False) -> None:
        """Widen the panel to most of the window; or unless `only` that is wanted, narrow it again."""
        window, dock = self.window(), self.parentWidget()
        if isinstance(window, QMainWindow) and isinstance(dock, QDockWidget):
            wide = round(0.56 * window.width())
            window.resizeDocks(
                [dock], [wide if only or dock.width() < 0.8 * wide else WIDTH], Qt.Orientation.Horizontal
            )

    def reveal(self, title: str) -> None:
        self.setCurrentWidget(self._pages[title])
        if dock := self.parentWidget():
            dock.show()
