"""Turns as running text, a paragraph each, with their speakers in the margin. Typing stays within one turn."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from PySide6.QtCore import QEvent, QMimeData, QRect, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QInputMethodEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextBlock,
    QTextCursor,
)
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from workbench.gui.widgets import theme
from workbench.gui.widgets.builders import configured

_MARGIN = 84  # Pixels.
Key = Qt.Key


class Line(NamedTuple):
    speaker: str
    colour: str
    time: str
    text: str


def _units(text: str) -> int:
    """Qt counts a text's length in UTF-16."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


class _Margin(QWidget):
    def __init__(self, text: "TurnText") -> None:
        super().__init__(text)
        self._text = text

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.current().base))
            for number, box in self._text.shown():
                line, height = self._text.lines[number], painter.fontMetrics().height()
                painter.fillRect(QRectF(_MARGIN - 4, box.top() + 2, 3, box.height() - 4), QColor(line.colour))
                name = painter.fontMetrics().elidedText(line.speaker, Qt.TextElideMode.ElideMiddle, _MARGIN - 12)
                texts = [(name, line.colour)] * bool(name) + [(line.time, theme.current().muted)]
                for row, (text, colour) in enumerate(texts[: max(1, int(box.height() // height))]):
                    painter.setPen(QColor(colour))
                    place = QRectF(0, box.top() + row * height, _MARGIN - 9, height)
                    painter.drawText(place, Qt.AlignmentFlag.AlignRight, text)


class TurnText(QPlainTextEdit):
    typed = Signal(int, str)  # It carries a turn's number and its new text.
    clicked = Signal()
    join_requested = Signal(int)  # It carries the number of the turn that is to join the one before.

    def __init__(self) -> None:
        super().__init__()
        configured(self, undoRedoEnabled=False, acceptDrops=False, accessibleName="Transcript")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.lines: list[Line] = []
        self.keys: Mapping[str, Callable[[], object]] = {}  # These win over the window's, while it has the keyboard.
        self._margin, self._is_loading = _Margin(self), False
        self.setViewportMargins(_MARGIN, 0, 0, 0)
        self.updateRequest.connect(lambda: self._margin.update())
        self.textChanged.connect(self._changed)

    def show_lines(self, lines: Sequence[Line]) -> None:
        """Only the paragraphs that differ are replaced, so that the caret and the scrolling stay."""
        old, new = [line.text for line in self.lines] or [""], [line.text for line in lines] or [""]
        shared = min(len(old), len(new))
        first = next((n for n in range(shared - 1) if old[n] != new[n]), shared - 1)
        kept = next((n for n in range(shared - first - 1) if old[-1 - n] != new[-1 - n]), shared - first - 1)
        self.lines, (number, column) = list(lines), self.caret
        if old != new:
            self._is_loading = True
            cursor = self.cursor_over(first, 0, len(old) - 1 - kept, len(old[-1 - kept]))
            cursor.insertText("\n".join(new[first : len(new) - kept]))
            self._is_loading = False
            if first <= number < len(old) - kept:
                self.put_caret(min(number, len(new) - 1), column)
        self._margin.update()

    def _block(self, number: int) -> QTextBlock:
        return self.document().findBlockByNumber(number)

    @property
    def caret(self) -> tuple[int, int]:
        """The number of its turn, and its place in that turn's text."""
        cursor = self.textCursor()
        before = cursor.block().text().encode("utf-16-le", "surrogatepass")[: 2 * cursor.positionInBlock()]
        return cursor.blockNumber(), len(before.decode("utf-16-le", "surrogatepass"))

    def cursor_over(self, number: int, first: int, last_number: int, stop: int) -> QTextCursor:
        cursor = QTextCursor(self.document())
        for own, column, mode in (
            (number, first, cursor.MoveMode.MoveAnchor),
            (last_number, stop, cursor.MoveMode.KeepAnchor),
        ):
            cursor.setPosition(self._block(own).position() + _units(self._block(own).text()[:column]), mode)
        return cursor

    def put_caret(self, number: int, column: int = 0) -> None:
        self.setTextCursor(self.cursor_over(number, column, number, column))

    def shown(self) -> Iterator[tuple[int, QRectF]]:
        """The turns that are in view, by number, with their places."""
        block = self.firstVisibleBlock()
        while block.isValid() and block.blockNumber() < len(self.lines):
            box = self.blockBoundingGeometry(block).translated(self.contentOffset())
            if box.top() > self.viewport().height():
                return
            yield block.blockNumber(), box.intersected(QRectF(box.topLeft(), self.blockBoundingRect(block).size()))
            block = block.next()

    def scroll_to(self, number: int) -> None:
        """Bring a turn into view without moving the caret."""
        if not any(n == number and box.bottom() <= self.viewport().height() for n, box in self.shown()):
            self.verticalScrollBar().setValue(self._block(number).firstLineNumber())

    def _changed(self) -> None:
        number, text = self.textCursor().blockNumber(), self.textCursor().block().text()
        if not self._is_loading and number < len(self.lines) and text != self.lines[number].text:
            self.lines[number] = self.lines[number]._replace(text=text)
            self.typed.emit(number, text)

    @property
    def _spans_turns(self) -> bool:
        return "\u2029" in self.textCursor().selectedText()

    def _own_key(self, event: QKeyEvent) -> Callable[[], object] | None:
        held = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        key = {Key.Key_Enter: Key.Key_Return, Key.Key_Backtab: Key.Key_Tab}.get(Key(event.key()), Key(event.key()))
        return self.keys.get(QKeySequence(held.value | key.value).toString())

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and (action := self._own_key(event)):
            event.accept()
            if event.type() == QEvent.Type.KeyPress:
                action()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        cursor, number = self.textCursor(), self.textCursor().blockNumber()
        is_bare = not cursor.hasSelection()
        if event.key() == Key.Key_Backspace and is_bare and cursor.atBlockStart():
            self.join_requested.emit(number)
        elif event.key() == Key.Key_Delete and is_bare and cursor.atBlockEnd():
            self.join_requested.emit(number + 1)
        elif event.key() not in (Key.Key_Return, Key.Key_Enter):
            self._within_a_turn(lambda: super(TurnText, self).keyPressEvent(event))

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        if not self._spans_turns:
            super().inputMethodEvent(event)

    def insertFromMimeData(self, source: QMimeData) -> None:
        if not self._spans_turns:
            self.insertPlainText(re.sub(r"\s+", " ", source.text()))

    def _within_a_turn(self, edit: Callable[[], None]) -> None:
        """Make an edit, and take it back if it reached into another turn."""
        self._is_loading, (number, column) = True, self.caret
        edit()
        is_whole = self.blockCount() == max(1, len(self.lines))
        if not is_whole:
            self.setPlainText("\n".join(line.text for line in self.lines))
            self.put_caret(number, column)
        self._is_loading = False
        self._changed()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and not self.textCursor().hasSelection():
            self.clicked.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self.viewport()) as painter:
            painter.setPen(QColor(theme.current().muted))
            for box in (box for number, box in self.shown() if not self.lines[number].text):
                painter.drawText(box.adjusted(8, 0, 0, 0), "speech to be typed")

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        inside = self.contentsRect()
        self._margin.setGeometry(QRect(inside.left(), inside.top(), _MARGIN, inside.height()))
