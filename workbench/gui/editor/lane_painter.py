"""Painting a lane. Only what is in view is touched, and never more than one label for every few pixels."""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen, QStaticText, QTextOption, QTransform

from workbench.annotation.edges import parted_edges
from workbench.annotation.label import Label
from workbench.annotation.model import Role, Tier
from workbench.annotation.overlaps import disagreements
from workbench.gui.editor.scene import Axis
from workbench.gui.session.lanes import Lane, has_firm_start
from workbench.gui.widgets.builders import clipped
from workbench.gui.widgets.theme import Theme, tint

FOLD_WIDTH = 14  # The mark that folds a speaker's lanes takes so many pixels.
_CLOSEST = 4  # Boundaries are drawn at least so many pixels apart.
_POINT_ROOM = 80  # A point's text may take so many pixels on either side.
_MOST_CHARACTERS = 1000  # No more than these fit in the widest label.
Align = Qt.AlignmentFlag


def visible_labels(tier: Tier, axis: Axis) -> Iterator[Label]:
    """Yield every label that is wide enough to see, and a sample of the rest."""
    indices, gap = tier.indices_between(axis.start, axis.end), _CLOSEST * axis.seconds_per_pixel
    if len(indices) * gap > axis.end - axis.start:  # They cannot be told apart, so fewer show as much.
        gap *= 2
    labels, index, stop = tier.labels, indices.start, indices.stop
    while index < stop:
        yield (label := labels[index])
        index += 1
        if label.end - label.start < gap:
            index = max(index, min(stop, int(labels.starts.searchsorted(label.start + gap))) - 1)


@lru_cache(maxsize=64)
def _font(key: str) -> QFont:
    font = QFont()
    font.fromString(key)
    return font


@lru_cache(maxsize=1 << 15)
def _fitting(text: str, fonts: tuple[str, ...], room: int) -> tuple[str, QStaticText, float, float] | None:
    """A smaller font comes before cutting the text short."""
    for key in fonts:
        if (shaped := _shaped(text, key, 2000)) and shaped[1] <= room + 1:
            return key, *shaped
    shaped = _shaped(text, fonts[-1], room // 8 * 8) if room >= 24 else None
    return (fonts[-1], *shaped) if shaped else None


@lru_cache(maxsize=8192)
def _shaped(text: str, font_key: str, room: int) -> tuple[QStaticText, float, float] | None:
    """Lay out a text, cut short if it is wider than `room`. Return None if nothing of it would show."""
    font = _font(font_key)
    text = QFontMetricsF(font).elidedText(text.replace("\n", " ↵ "), Qt.TextElideMode.ElideRight, room)
    if text in ("", "…"):
        return None
    shaped = QStaticText(text)
    shaped.setTextFormat(Qt.TextFormat.PlainText)
    option = QTextOption()
    option.setTextDirection(Qt.LayoutDirection.LayoutDirectionAuto)
    shaped.setTextOption(option)
    shaped.prepare(QTransform(), font)
    return shaped, shaped.size().width(), shaped.size().height()


def _two_lines(name: str) -> list[str]:
    """A name divided after its speaker's, or else at the space nearest its middle."""
    if " - " in name:
        return name.rsplit(" - ", 1)
    spaces = [number for number, letter in enumerate(name) if letter in " _"]
    cut = min(spaces, key=lambda number: abs(number - len(name) / 2), default=len(name) // 2)
    return [name[:cut], name[cut:].lstrip()]


@dataclass
class LanePainter:
    painter: QPainter
    axis: Axis
    theme: Theme
    font: QFont
    marks_sources: bool = True

    def __post_init__(self) -> None:
        self._small, tiny = QFont(self.font), QFont(self.font)
        self._small.setPointSizeF(self.font.pointSizeF() * 0.84)
        tiny.setPointSizeF(self.font.pointSizeF() * 0.68)
        self._fonts = self._all_fonts = tuple(font.toString() for font in (self.font, self._small, tiny))
        self._font_in_use = ""

    def _text(self, text: str, left: float, right: float, y: float) -> None:
        """Draw a text centred between `left` and `right`, and on `y`."""
        if not text or right - left < 7:
            return
        if fitting := _fitting(clipped(text, _MOST_CHARACTERS), self._fonts, min(int(right - left) // 2 * 2, 2000)):
            key, shaped, width, height = fitting
            if key != self._font_in_use:
                self.painter.setFont(_font(key))
                self._font_in_use = key
            self.painter.drawStaticText(QPointF((left + right - width) / 2, y - height / 2), shaped)

    def title(self, lane: Lane, box: QRectF, is_selected: bool) -> None:
        font = QFont(self.font if lane.index is not None else self._small)
        font.setBold(is_selected)
        self.painter.setFont(font)
        is_result = lane.index is None and not lane.is_derived
        self.painter.setPen(
            QColor(self.theme.accent if is_selected else self.theme.muted if is_result else self.theme.text)
        )
        place = QRectF(2, box.top(), box.left() - 9, box.height())
        if lane.is_folded is not None:
            self.painter.drawText(place, Align.AlignVCenter, "▸" if lane.is_folded else "▾")
            place.setLeft(FOLD_WIDTH)
        lines = [lane.name]
        if QFontMetricsF(font).horizontalAdvance(lane.name) > place.width():  # It takes two lines of a smaller font.
            font.setPointSizeF(self.font.pointSizeF() * 0.74)
            self.painter.setFont(font)
            lines = _two_lines(lane.name) if 1.8 * QFontMetricsF(font).height() <= box.height() else lines
        text = "\n".join(QFontMetricsF(font).elidedText(a, Qt.TextElideMode.ElideMiddle, place.width()) for a in lines)
        self.painter.drawText(place, Align.AlignRight | Align.AlignVCenter, text)

    def lane(self, lane: Lane, box: QRectF) -> None:
        self._fonts, self._font_in_use = self._all_fonts[lane.index is None :], ""
        if lane.index is None and not lane.is_derived:
            self.painter.fillRect(box, tint(self.theme.window, 190))
        if lane.arcs:
            self._network(lane, box)
        elif lane.rankings:
            self._rankings(lane, box)
        else:
            self._disagreements(lane, box)
            self._labels(lane, box)
            self._parted(lane, box)
        self._finished(lane, box)
        self.painter.setPen(QPen(QColor(self.theme.line), 0))
        self.painter.drawLine(QLineF(box.left(), box.top(), box.right(), box.top()))

    def _labels(self, lane: Lane, box: QRectF) -> None:
        axis, tier, labels = self.axis, lane.tier, list(visible_labels(lane.tier, self.axis))
        is_own, middle, top, bottom = lane.index is not None, box.center().y(), box.top(), box.bottom()
        times = np.array([label.span for label in labels]).reshape(-1, 2)
        starts, ends = axis.x(times).clip(axis.left - 1, axis.left + axis.width + 1).T
        lefts, rights, strokes = starts, ends, [(top, bottom)]
        if tier.is_points:  # A point's text may reach halfway to its neighbours.
            halves = np.diff(starts, prepend=-1e4, append=1e5) / 2
            halves[halves == 0] = _POINT_ROOM
            room = np.minimum(np.minimum(halves[:-1], halves[1:]), _POINT_ROOM)
            lefts, rights, strokes = starts - room, starts + room, [(top, top + 5), (bottom - 5, bottom)]
        lines: dict[bool, list[QLineF]] = {True: [], False: []}
        is_all_firm = not (is_own and self.marks_sources)
        self.painter.setPen(QColor(self.theme.text))
        before: Label | None = None
        for label, x, left, right in zip(labels, starts.tolist(), lefts.tolist(), rights.tolist(), strict=True):
            if tier.is_points or label.start > tier.start:
                is_firm = is_all_firm or has_firm_start(label, before if before and before.end == label.start else None)
                for a, b in strokes:
                    lines[is_firm].append(QLineF(x, a, x, b))
            before = label
            if label.text and right - left > _CLOSEST:
                if not lane.inventory.accepts(label.text):
                    self._mark(QRectF(left, top, right - left, box.height()))
                self._text(lane.shown_as(label.text), left, right, middle)
        for firm, own in lines.items():
            colour = QColor(self.theme.accent) if is_own else tint(self.theme.muted, 170)
            self.painter.setPen(QPen(colour, 0, Qt.PenStyle.SolidLine if firm else Qt.PenStyle.DashLine))
            self.painter.drawLines(own)

    def _parted(self, lane: Lane, box: QRectF) -> None:
        """Mark the gap between each word's edge and the phone's from which it has parted."""
        indices = lane.tier.indices_between(self.axis.start, self.axis.end)
        if lane.partner and lane.tier.role is Role.WORDS and self.marks_sources and len(indices) < box.width() / 8:
            for time in lane.tier.labels.starts[parted_edges(lane.tier, lane.partner, indices)].tolist():
                other = lane.partner.labels[lane.partner.nearest_boundary(time) or 0].start
                self._mark(self.axis.box(min(time, other), max(time, other), box).adjusted(-2, 0, 2, 0))

    def _finished(self, lane: Lane, box: QRectF) -> None:
        """Underline the stretches that teach."""
        first = bisect(lane.finished, self.axis.start, key=lambda span: span[1])
        last = bisect(lane.finished, self.axis.end, key=lambda span: span[0])
        bar = QRectF(box.left(), box.bottom() - 3, box.width(), 3)
        for start, end in lane.finished[first : last : 1 + (last - first) // 400] if self.marks_sources else ():
            self.painter.fillRect(self.axis.box(start, end, bar), tint(self.theme.good, 190))

    def _mark(self, box: QRectF) -> None:
        """Mark something to look at with a tint and a bar, so that it shows without colour too."""
        self.painter.fillRect(box, tint(self.theme.warning, 55))
        self.painter.fillRect(QRectF(box.left(), box.bottom() - 3, box.width(), 3), QColor(self.theme.warning))

    def _disagreements(self, lane: Lane, box: QRectF) -> None:
        if lane.reference and len(lane.tier.indices_between(self.axis.start, self.axis.end)) < box.width() / 2:
            for span in disagreements(lane.reference, lane.tier, self.axis.start, self.axis.end):
                self._mark(self.axis.box(span.start, span.end, box))

    def _rankings(self, lane: Lane, box: QRectF) -> None:
        """Draw the three likeliest labels, each on a bar of its probability. A list may spread beside its vowel."""
        vowels = [label for label in visible_labels(lane.tier, self.axis) if label.start in lane.rankings]
        middles = [-1e9, *(self.axis.x(vowel.middle) for vowel in vowels), 1e9]
        height = (box.height() - 5) / 3
        for number, vowel in enumerate(vowels):
            before, middle, after = middles[number : number + 3]
            half = min(
                max(self.axis.box(vowel.start, vowel.end, box).width() / 2, 26),
                150,
                (middle - before) / 2 - 1,
                (after - middle) / 2 - 1,
            )
            ranking = lane.rankings[vowel.start]
            if vowel.text and ranking[0][0] != vowel.text:
                self._mark(QRectF(middle - half, box.top(), 2 * half, box.height()))
            for place, (name, probability) in enumerate(ranking[:3] if half > 3 else ()):
                top = box.top() + 2 + place * height
                colour = self.theme.good if name == vowel.text else self.theme.muted
                self.painter.fillRect(QRectF(middle - half, top, 2 * half * probability, height - 1), tint(colour, 95))
                self.painter.setPen(QColor(self.theme.text))
                self._text(
                    f"{name} {probability * 100:.0f}" if half >= 16 else name,
                    middle - half,
                    middle + half,
                    top + height / 2,
                )

    def _network(self, lane: Lane, box: QRectF) -> None:
        """Draw nodes on a line, joined along it by the best path; the alternatives arch below."""
        if len(indices := lane.tier.indices_between(self.axis.start, self.axis.end)) > box.width() / _CLOSEST:
            return
        start, end = (lane.tier.labels[indices[0]].start, lane.tier.labels[indices[-1]].end) if indices else (0.0, 0.0)
        line = box.top() + 0.4 * box.height()
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for arc in (arc for arc in lane.arcs if arc.end > start and arc.start < end):
            left, right = self.axis.x(arc.start), self.axis.x(arc.end)
            self.painter.setPen(QPen(QColor(self.theme.accent if arc.is_vowel else self.theme.muted), 0))
            depth = 0.0 if arc.is_best else min(0.55 * box.height(), 6 + (right - left) / 3)
            if arc.is_best:
                self.painter.drawLine(QLineF(left, line, right, line))
            else:
                self.painter.drawArc(QRectF(left, line - depth, right - left, 2 * depth), 180 * 16, 180 * 16)
            for x in (left, right):
                self.painter.fillRect(QRectF(x - 1.5, line - 1.5, 3, 3), QColor(self.theme.text))
            self.painter.setPen(QColor(self.theme.text if arc.is_best else self.theme.muted))
            self._text(arc.labels[0][0], left, right, line - 9 if arc.is_best else line + max(8, depth - 8))
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
