"""What the speaker and the operator see while recording."""

import html

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPixmap, QTextDocument, QTextOption
from PySide6.QtWidgets import QSizePolicy, QWidget

from workbench.acoustics.sound import Sound
from workbench.acoustics.spectrogram import spectrogram
from workbench.acoustics.windows import decibels
from workbench.formats.audio import AudioFile
from workbench.gui.editor.scene import Axis
from workbench.gui.editor.signal_painter import SignalPainter
from workbench.gui.editor.tiles import Tiles
from workbench.gui.shell.preferences import Preferences
from workbench.gui.widgets import theme
from workbench.gui.widgets.builders import configured
from workbench.recording.prompts import Prompt

Align = Qt.AlignmentFlag
_EXPANDING = QSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)


class PromptDisplay(QWidget):
    """A prompt is as large as its space allows. The ready light differs in shape and wording as well as colour."""

    def __init__(self) -> None:
        super().__init__()
        configured(self, sizePolicy=_EXPANDING, minimumHeight=170, windowTitle="Prompt")
        self.markup, self.is_ready, self._remark, self._picture = "", False, "", QPixmap()

    def show_prompt(self, prompt: Prompt | None, is_ready: bool, remark: str, instead: str) -> None:
        """`instead` is shown when there is no prompt."""
        self.is_ready, self._remark, self.markup = is_ready, remark, html.escape(instead)
        self._picture = QPixmap(prompt.picture) if prompt and prompt.picture else QPixmap()
        if prompt:
            target = f"‘{prompt.gloss}’" if prompt.gloss else "…" if prompt.picture else prompt.target
            self.markup = f"{html.escape(prompt.before)}<b>{html.escape(target)}</b>{html.escape(prompt.after)}"
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, area, unit = theme.current(), QRectF(self.rect()), min(self.height() / 10, self.width() / 20)
        with QPainter(self) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            painter.fillRect(area, QColor(colours.base))
            font, light = painter.font(), QRectF(unit / 2, unit / 2, unit, unit)
            font.setPixelSize(round(max(13, 0.6 * unit)))
            painter.setFont(font)
            painter.setPen(QColor(colours.good if self.is_ready else colours.muted))
            painter.setBrush(painter.pen().color())
            if self.is_ready:
                painter.drawEllipse(light)
            else:
                painter.drawRect(light)
            painter.drawText(
                light.adjusted(1.4 * unit, 0, 20 * unit, 0), Align.AlignVCenter, "Speak" if self.is_ready else "Wait"
            )
            painter.setPen(QColor(colours.warning))
            painter.drawText(
                area.adjusted(8, 0, -8, -8),
                Align.AlignHCenter | Align.AlignBottom | Qt.TextFlag.TextWordWrap,
                self._remark,
            )
            room = area.adjusted(unit, 1.6 * unit, -unit, -1.6 * unit)
            if not self._picture.isNull():
                size = (
                    self._picture.size()
                    .toSizeF()
                    .scaled(room.width(), 0.75 * room.height(), Qt.AspectRatioMode.KeepAspectRatio)
                )
                painter.drawPixmap(
                    QRectF(room.center().x() - size.width() / 2, room.top(), size.width(), size.height()).toRect(),
                    self._picture,
                )
                room.setTop(room.top() + size.height())
            self._paint_text(painter, room, 2.6 * unit, colours.text)

    def _paint_text(self, painter: QPainter, room: QRectF, pixels: float, colour: str) -> None:
        document, font = QTextDocument(), painter.font()
        document.setDefaultTextOption(QTextOption(Align.AlignHCenter))
        document.setHtml(f"<span style='color:{colour}'>{self.markup}</span>")
        document.setTextWidth(room.width())
        for size in pixels * 0.85 ** np.arange(14):
            font.setPixelSize(max(9, round(size)))
            document.setDefaultFont(font)
            if document.size().height() <= room.height():
                break
        painter.translate(room.left(), room.center().y() - document.size().height() / 2)
        document.drawContents(painter)


class LiveDisplay(QWidget):
    """The last seconds' spectrogram, above a level meter on which the limits are marked."""

    def __init__(self, limits: tuple[float, float]) -> None:
        super().__init__()
        configured(self, sizePolicy=_EXPANDING, minimumHeight=120)
        self._limits, self.level, self._image = limits, -120.0, QImage()

    def show_sound(self, sound: Sound) -> None:
        latest = np.abs(sound.samples[-round(0.08 * sound.rate) :]).max(initial=1e-7)
        self.level = max(20 * np.log10(latest), self.level - 2)  # It falls slowly enough to be read.
        found = spectrogram(sound.part(sound.end - 3, sound.end), step=0.006)
        levels = decibels(found.power * (found.frequencies / 1000) ** 2).T[::-1]
        darkness = ((levels - max(levels.max(), 20) + 60) / 60).clip(0, 1) ** 1.5
        greys = np.ascontiguousarray(255 * (1 - darkness if theme.current() is theme.LIGHT else darkness), np.uint8)
        self._image = QImage(
            greys.data, greys.shape[1], len(greys), greys.strides[0], QImage.Format.Format_Grayscale8
        ).copy()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, meter = theme.current(), QRectF(0, self.height() - 20, self.width(), 20)

        def x(level: float) -> float:
            return meter.width() * max(0, 1 + level / 72)

        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(QRectF(0, 0, self.width(), meter.top() - 4), self._image)
            painter.fillRect(meter, QColor(colours.raised))
            is_over = self.level > self._limits[1]
            painter.fillRect(
                QRectF(0, meter.top(), x(self.level), 20), theme.tint(colours.warning if is_over else colours.good, 170)
            )
            painter.setPen(QColor(colours.text))
            painter.drawLines([QLineF(x(limit), meter.top(), x(limit), meter.bottom()) for limit in self._limits])
            painter.drawText(
                meter.adjusted(6, 0, 0, 0), Align.AlignVCenter, f"{self.level:.0f} dBFS{' overload' if is_over else ''}"
            )


class TakeDisplay(QWidget):
    """A take with its end points, which can be dragged."""

    moved = Signal(float, float)

    def __init__(self) -> None:
        super().__init__()
        configured(self, sizePolicy=_EXPANDING, minimumHeight=120, cursor=Qt.CursorShape.SplitHCursor)
        self.audio: AudioFile | None = None
        self.end_points, self._tiles, self._held = [0.0, 0.0], Tiles(self, blocking=True), -1
        self._has_moved = False

    def show_take(self, audio: AudioFile | None, start: float, end: float) -> None:
        if self._held < 0:
            self.audio, self.end_points = audio, [start, end]
            self.update()

    @property
    def axis(self) -> Axis:
        return Axis(0, self.audio.duration if self.audio else 1, 0, self.width())

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, area = theme.current(), QRectF(self.rect())
        with QPainter(self) as painter:
            painter.fillRect(area, QColor(colours.base))
            if not self.audio:
                return
            signal = SignalPainter(
                painter, self.axis, self.audio, self._tiles, Preferences(), colours, self.devicePixelRatioF()
            )
            signal.waveform(area.adjusted(0, 0, 0, -0.6 * area.height()))
            signal.spectrogram(area.adjusted(0, 0.4 * area.height(), 0, 0))
            for start, end in ((0, self.end_points[0]), (self.end_points[1], self.audio.duration)):
                painter.fillRect(self.axis.box(start, end, area), theme.tint(colours.window, 150))
            for time in self.end_points:
                painter.fillRect(QRectF(self.axis.x(time) - 1, 0, 2, area.height()), QColor(colours.accent))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._held = int(self.axis.time(event.position().x()) > sum(self.end_points) / 2) if self.audio else -1

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held >= 0:
            low, high = (self.end_points[0] + 0.03, self.axis.end) if self._held else (0.0, self.end_points[1] - 0.03)
            self.end_points[self._held] = min(max(self.axis.time(event.position().x()), low), high)
            self._has_moved = True
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._held, has_moved, self._has_moved = -1, self._has_moved, False
        if has_moved:
            self.moved.emit(*self.end_points)
