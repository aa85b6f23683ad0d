"""A strip over the whole recording: where the view is, and what is checked, doubtful or mismatched."""

import numpy as np
from PySide6.QtCore import QRectF, QTimer
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from workbench.acoustics.sound import Array
from workbench.annotation.label import Source
from workbench.annotation.model import Annotation, Role, Tier
from workbench.annotation.regions import runs
from workbench.annotation.results import MISMATCHES, MISPLACED
from workbench.gui.editor.state import EditorState
from workbench.gui.widgets import theme
from workbench.gui.widgets.builders import configured

_QUIET_MS = 150  # The marks are brought up to date once no edit has come for so long.
_HEIGHT, _NARROWEST = 16, 6
# Each kind of mark has its own place in the strip, as a top and a height, so that it shows without colour too.
_ROWS = {"labelled": (5, 6), "checked": (11, 4), "doubtful": (1, 4), "mismatched": (0, _HEIGHT)}
_LEGEND = (
    "The whole recording; click or drag to move the view. Grey: labelled. Green, below: checked or made by a person. "
    "Orange, above: doubtful words. A full bar: the transcript does not match."
)


def marks_of(annotation: Annotation, width: int) -> dict[str, Array]:
    """For each kind of mark, whether each of `width` equal parts of the recording has it."""
    marks = {kind: np.zeros(width, bool) for kind in (*_ROWS, "unchecked")}
    edges = np.linspace(annotation.start, annotation.end, width + 1)

    def add(kind: str, tier: Tier, chosen: Array) -> None:
        starts, ends = tier.labels.starts[chosen], tier.labels.ends[chosen]
        marks[kind] |= starts.searchsorted(edges[1:]) > ends.searchsorted(edges[:-1])

    for tier in (tier for tier in annotation.tiers if tier.role is not Role.ALTERNATIVE):
        has_text, confidences = tier.labels.has_text(), tier.labels.rows["confidence"]
        is_open = has_text & tier.is_untouched
        if tier.name == MISMATCHES:
            add("mismatched", tier, is_open)
            continue
        add("labelled", tier, has_text)
        add("unchecked", tier, has_text & ~tier.labels.is_checked & ~tier.labels.is_from(Source.PERSON))
        if tier.role is Role.WORDS:
            add("doubtful", tier, is_open & (confidences >= 0) & (confidences < MISPLACED * 1e6))
    marks["checked"] = marks["labelled"] & ~marks.pop("unchecked")
    return marks


class Overview(QWidget):
    def __init__(self, state: EditorState) -> None:
        super().__init__()
        configured(self, fixedHeight=_HEIGHT, toolTip=_LEGEND, accessibleName="Overview of the recording")
        self._state, self._spans = state, dict[str, list[tuple[int, int]]]()
        self._grip = 0.0  # The view's middle lies so many seconds after the pointer.
        self._timer = QTimer(self, interval=_QUIET_MS, singleShot=True)
        self._timer.timeout.connect(self._mark)
        state.opened.connect(self._spans.clear)
        for signal in (state.opened, state.edited):
            signal.connect(self._timer.start)
        state.moved.connect(self.update)

    def _mark(self) -> None:
        for kind, own in marks_of(self._state.annotation, self.width()).items():
            self._spans[kind] = [(first, stop) for holds, first, stop in runs(own) if holds]
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._timer.start()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, (low, high) = theme.current(), self._state.limits
        fills = {"labelled": colours.line, "checked": colours.good}
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours.base))
            for kind, spans in self._spans.items():
                (top, height), colour = _ROWS[kind], QColor(fills.get(kind, colours.warning))
                for first, stop in spans:
                    painter.fillRect(first, top, max(2, stop - first), height, colour)
            if high > low:
                left, right = ((time - low) / (high - low) * self.width() for time in self._state.view)
                width = max(right - left, _NARROWEST)
                painter.setPen(QColor(colours.accent))
                painter.setBrush(theme.tint(colours.accent, 45))
                painter.drawRect(QRectF((left + right - width) / 2, 0, width - 1, _HEIGHT - 1))

    def _time(self, event: QMouseEvent) -> float:
        low, high = self._state.limits
        return low + (high - low) * event.position().x() / self.width()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        (left, right), time = self._state.view, self._time(event)
        self._grip = (left + right) / 2 - time if left <= time <= right else 0.0
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        middle, half = self._time(event) + self._grip, (self._state.view[1] - self._state.view[0]) / 2
        if self._state.document:
            self._state.show(middle - half, middle + half)
