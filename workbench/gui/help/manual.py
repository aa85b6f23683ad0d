"""The manual's pages, as they are shipped."""

import re
from itertools import product
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QDesktopServices,
    QImage,
    QTextBlockFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextTable,
)
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QTextBrowser, QWidget

from workbench.gui.widgets import theme
from workbench.gui.widgets.builders import column, configured, row
from workbench.storage import DOCS

_PICTURE_WIDTH = 720


def _anchor(heading: str) -> str:
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        configured(self, windowTitle="Speech Workbench manual")
        self.resize(1040, 700)
        links = re.findall(r"^\| \[(.+?)\]\((.+?)\)", (DOCS / "README.md").read_text(encoding="utf-8"), re.MULTILINE)
        self._paths = [(DOCS / target).resolve() for _, target in links]
        self._shown = self._paths[0]
        self.contents = configured(QListWidget(), fixedWidth=230, spacing=3)
        self.contents.addItems([title for title, _ in links])
        self.page = configured(QTextBrowser(), openLinks=False)
        self.finder = configured(QLineEdit(placeholderText="Find in the manual"), maximumWidth=230)
        self.setLayout(row(column(self.finder, self.contents), self.page, margin=8))
        self.contents.currentRowChanged.connect(lambda number: self._load(self._paths[number]))
        self.page.anchorClicked.connect(self._follow)
        self.finder.returnPressed.connect(self._find)

    def show_page(self, name: str, anchor: str = "") -> None:
        self.contents.setCurrentRow(self._paths.index((DOCS / name).resolve()))
        self.show()
        self.raise_()
        block = self.page.document().begin()
        while block.isValid() and not (block.blockFormat().headingLevel() and _anchor(block.text()) == anchor):
            block = block.next()
        top = self.page.document().documentLayout().blockBoundingRect(block).top() if block.isValid() else 0
        self.page.verticalScrollBar().setValue(round(top))

    def _load(self, path: Path) -> None:
        self._shown, text, document = path, path.read_text(encoding="utf-8"), self.page.document()
        document.setMarkdown(text.replace("\\|", "∣"))  # Qt would show the backslash that a table needs
        for name in re.findall(r"!\[.*?\]\((.+?)\)", text):  # The page would not scale pictures smoothly.
            picture, ratio = QImage(str(path.parent / name)), self.devicePixelRatioF()
            width = round(min(picture.width(), _PICTURE_WIDTH) * ratio)
            picture = picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
            picture.setDevicePixelRatio(ratio)
            document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), picture)
        _space_out(document)
        self.page.moveCursor(QTextCursor.MoveOperation.Start)

    def _follow(self, link: QUrl) -> None:
        if link.isRelative():
            self.show_page(str(self._shown.parent / link.path() if link.path() else self._shown), link.fragment())
        else:
            QDesktopServices.openUrl(link)

    def _find(self) -> None:
        """Go to the next place that has the text, on this page or a later one."""
        for _ in range(len(self._paths) + 1):
            if not self.finder.text() or self.page.find(self.finder.text()):
                return
            self.contents.setCurrentRow((self.contents.currentRow() + 1) % len(self._paths))


def _space_out(document: QTextDocument) -> None:
    """Qt sets Markdown without room round headings, code or cells."""
    colours, block = theme.current(), document.begin()
    document.setDocumentMargin(18)
    while block.isValid():
        form = QTextBlockFormat()
        if block.blockFormat().headingLevel():
            configured(form, topMargin=18, bottomMargin=8)
        elif block.blockFormat().hasProperty(QTextFormat.Property.BlockCodeLanguage):
            configured(form, background=theme.tint(colours.raised, 255), nonBreakableLines=False)
        QTextCursor(block).mergeBlockFormat(form)
        block = block.next()
    for table in (frame for frame in document.rootFrame().childFrames() if isinstance(frame, QTextTable)):
        table.setFormat(configured(table.format(), cellPadding=5, border=0, topMargin=6, bottomMargin=10))
        for line, place in product(range(0, table.rows(), 2), range(table.columns())):
            cell = table.cellAt(line, place)
            cell.setFormat(configured(cell.format(), background=theme.tint(colours.window, 255)))
