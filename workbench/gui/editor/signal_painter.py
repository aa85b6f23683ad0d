"""Painting the waveform, the spectrogram, the tracks over it and the time ruler."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyqtgraph
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from workbench.acoustics.sound import Array
from workbench.formats.audio import AudioFile
from workbench.gui.editor.scene import Axis, ticks
from workbench.gui.editor.tile_kinds import NO_EDITS, STEPS_PER_DB, PitchEdits, Spectra, Waveform
from workbench.gui.editor.tiles import Strip, Tiles
from workbench.gui.shell.preferences import Analysis, Preferences
from workbench.gui.widgets.theme import LIGHT, Theme, tint

LONGEST_TRACKS = 60  # seconds in view; beyond this tracks are an unreadable smear
_LONGEST_PULSES = 3
_FORMANT_RANGE = 40  # dB below the recording's peak, under which formants are not drawn
_INTENSITY_RANGE = (30.0, 100.0)
Align = Qt.AlignmentFlag


@lru_cache(maxsize=64)
def _colour_table(name: str, is_light: bool, top: int, dynamic_range: int, contrast: float) -> list[int]:
    strength = (1 - (top - np.arange(256)) / (dynamic_range * STEPS_PER_DB)).clip(0, 1) ** contrast
    if name == "grey":
        rgb = np.repeat(255 * (1 - strength) if is_light else 20 + 235 * strength, 3).reshape(256, 3).astype(int)
    else:
        rgb = pyqtgraph.colormap.get(name).map(strength)[:, :3].astype(int)
    return (0xFF000000 + rgb @ [0x10000, 0x100, 1]).tolist()


def pitch_axis(hertz: Array, settings: Analysis) -> tuple[float, float]:
    """The settings' range, widened by half-octaves until it holds the f0 in view."""
    voiced, low, high = (
        hertz[np.isfinite(hertz)],
        settings.pitch_floor,
        max(settings.pitch_ceiling, settings.pitch_floor + 1),
    )
    below, above = (
        np.ceil(2 * np.log2(ratio)) / 2 for ratio in (low / voiced.min(initial=low), voiced.max(initial=high) / high)
    )
    return float(low / 2**below), float(high * 2**above)


@dataclass(frozen=True)
class SignalPainter:
    painter: QPainter
    axis: Axis
    audio: AudioFile
    tiles: Tiles
    preferences: Preferences
    theme: Theme
    density: float  # device pixels a unit
    pitch_edits: PitchEdits = NO_EDITS

    @property
    def top_frequency(self) -> float:
        return min(self.preferences.analysis.max_frequency, self.audio.rate / 2)

    def waveform(self, box: QRectF) -> None:
        """A row for each channel, all scaled to the loudest sample in view. Channels that are not in use are faint."""
        view = self.axis.start, self.axis.end, box.width() * self.density
        strips = [self.tiles.strip(channel, Waveform(), *view) for channel in self.audio.each_channel]
        peak = max(1e-4, *(float(np.abs(strip.values).max()) for strip in strips))
        height = box.height() / len(strips)
        for number, strip in enumerate(strips, 1):
            row = QRectF(box.left(), box.top() + (number - 1) * height, box.width(), height)
            self._channel(row, strip, peak, self.theme.wave if self.audio.channel in (0, number) else self.theme.line)
            lines = height / self.painter.fontMetrics().height()
            marks = [-0.7 * peak, 0, 0.7 * peak] if lines > 2.5 else []
            self._scale(row, -peak / 0.94, peak / 0.94, marks, "{:.2g}", self.theme.muted)
            if len(strips) > 1 and lines > 0.8:
                self.painter.drawText(row.translated(row.width() + 5, 0), Align.AlignVCenter, f"Ch {number}")

    def _channel(self, box: QRectF, strip: Strip, peak: float, colour: str) -> None:
        x = self.axis.x(strip.start + (np.arange(strip.values.shape[1]) + 0.5) * strip.step)
        y = strip.values.T.copy()
        y[1::2] = y[1::2, ::-1]  # up one column and down the next
        self.painter.setPen(QPen(QColor(self.theme.line), 0))
        self.painter.drawLine(QLineF(box.left(), box.center().y(), box.right(), box.center().y()))
        self.painter.save()
        self.painter.setClipRect(box)
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing, strip.step * self.audio.rate < 5)
        self.painter.setPen(QPen(QColor(colour), 0 if self.density < 3 else 0.4))
        y = box.center().y() - y.ravel() * (0.47 * box.height() / peak)
        self.painter.drawPolyline(pyqtgraph.functions.arrayToQPolygonF(np.repeat(x, 2), y))
        self.painter.restore()

    def spectrogram(self, box: QRectF) -> None:
        """Scaled to the loudest point in view, as in Praat."""
        settings = self.preferences.analysis
        kind = Spectra(settings.window_ms / 1000, self.top_frequency)
        strip = self.tiles.strip(self.audio, kind, self.axis.start, self.axis.end, box.width() * min(self.density, 3))
        levels = np.ascontiguousarray(strip.values)
        image = QImage(levels.data, levels.shape[1], levels.shape[0], levels.strides[0], QImage.Format.Format_Indexed8)
        top = max(int(levels.max()), round(settings.dynamic_range * STEPS_PER_DB))
        image.setColorTable(
            _colour_table(settings.colours, self.theme is LIGHT, top, settings.dynamic_range, settings.contrast)
        )
        row = float(kind.frequencies(self.audio)[1]) * box.height() / self.top_frequency
        width = levels.shape[1] * strip.step / self.axis.seconds_per_pixel
        target = QRectF(self.axis.x(strip.start), box.bottom() - (len(levels) - 0.5) * row, width, len(levels) * row)
        self.painter.save()
        self.painter.setClipRect(box)
        self.painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self.painter.drawImage(target, image.convertToFormat(QImage.Format.Format_RGB32))
        self.painter.restore()
        values = ticks(1, self.top_frequency * 0.97, box.height() / 34)[0]
        self._scale(box, 0, self.top_frequency, values, "{:.0f} Hz", self.theme.muted)

    def tracks(self, box: QRectF) -> None:
        settings, shown = self.preferences.analysis, self.preferences
        if self.axis.end - self.axis.start > LONGEST_TRACKS:
            return
        if shown.show_formants:
            rows = self._track("formants")
            rows = rows[:: 1 + int(2 * len(rows) / box.width())]
            rows = rows[rows[:, 1] > -_FORMANT_RANGE]
            times, values = np.repeat(rows[:, 0], rows.shape[1] - 2), rows[:, 2:].ravel()
            self._dots(box, times, values / self.top_frequency, self.theme.formant, 2.5)
        if shown.show_intensity:
            rows, (low, high) = self._track("intensity"), _INTENSITY_RANGE
            self._curve(box, rows[:, 0], ((rows[:, 1] - low) / (high - low)).clip(0, 1), self.theme.intensity, 1)
            # Beside the pitch's axis, its own lies inside the picture.
            edge = box.adjusted(box.width(), 0, 0, 0) if shown.show_pitch else box
            self._scale(edge, low, high, [40, 60, 80], "{:.0f} dB", self.theme.intensity, not shown.show_pitch)
        if shown.show_pitch:
            rows = self._track("pitch")
            low, high = pitch_axis(rows[:, 1], settings)
            shares = np.log(rows[:, 1] / low) / np.log(high / low)
            self._curve(box, rows[:, 0], shares, self.theme.pitch, 3)
            if rows[:, 2].any():
                self._curve(box, rows[:, 0], np.where(rows[:, 2], shares, np.nan), self.theme.good, 3)
            marks: list[float] = [f for f in (50, 100, 150, 200, 300, 500, 1000) if low * 1.05 < f < high / 1.05]
            self._scale(box, low, high, marks, "{:.0f}", self.theme.pitch, on_right=True, is_log=True)

    def pulses(self, box: QRectF) -> None:
        if self.preferences.show_pulses and self.axis.end - self.axis.start <= _LONGEST_PULSES:
            self.painter.setPen(QPen(tint(self.theme.pitch, 150), 0))
            places = self.axis.x(self._track("pulses")[:, 0])
            # Pulses that are close together would hide the waveform, so they are then only ticks.
            top = box.top() if len(places) < 2 or np.median(np.diff(places)) > 4 else box.bottom() - 6
            self.painter.drawLines([QLineF(x, top, x, box.bottom()) for x in places.tolist()])

    def _track(self, name: str) -> Array:
        return self.tiles.track(
            self.audio, name, self.preferences.analysis, self.axis.start, self.axis.end, self.pitch_edits
        )

    def _dots(self, box: QRectF, times: Array, shares: Array, colour: str, size: float) -> None:
        """Drawn as hairline points side by side, which is many times faster than wide ones."""
        inside = (shares >= 0) & (shares <= 1)
        if not inside.any():
            return
        x, y = self.axis.x(times[inside]), box.bottom() - shares[inside] * box.height()
        is_print = self.density >= 3
        spread = (
            np.zeros(1)
            if is_print
            else (np.arange(int(size * self.density)) - (size * self.density - 1) / 2) / self.density
        )
        dx, dy = (offsets.ravel() for offsets in np.meshgrid(spread, spread))
        self.painter.setPen(QPen(QColor(colour), size if is_print else 0, c=Qt.PenCapStyle.RoundCap))
        self.painter.drawPoints(
            pyqtgraph.functions.arrayToQPolygonF(np.add.outer(x, dx).ravel(), np.add.outer(y, dy).ravel())
        )

    def _curve(self, box: QRectF, times: Array, shares: Array, colour: str, thickness: int) -> None:
        if not len(times):
            return
        path = pyqtgraph.arrayToQPath(self.axis.x(times), box.bottom() - shares * box.height(), connect="finite")
        self.painter.save()
        self.painter.setClipRect(box)
        self.painter.setBrush(Qt.BrushStyle.NoBrush)
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.painter.setPen(QPen(QColor(colour), 0.6 * thickness if self.density >= 3 else 0))
        for n in range(1 if self.density >= 3 else round(thickness * self.density)):  # wide pens are slow on screen
            self.painter.drawPath(path)
            self.painter.translate(0, 0.7 / self.density * (1 if n % 2 else -1) * (n + 1))
        self.painter.restore()

    def _scale(
        self,
        box: QRectF,
        low: float,
        high: float,
        values: list[float],
        form: str,
        colour: str,
        on_right: bool = False,
        is_log: bool = False,
    ) -> None:
        self.painter.setPen(QColor(colour))
        warp = np.log if is_log else float
        for value in values:
            y = box.bottom() - box.height() * float((warp(value) - warp(low)) / (warp(high) - warp(low)))
            edge, outward = (box.right(), 1) if on_right else (box.left(), -1)
            self.painter.drawLine(QLineF(edge, y, edge + 3 * outward, y))
            place = QRectF(edge + 5, y - 10, 80, 20) if on_right else QRectF(edge - 86, y - 10, 80, 20)
            side, text = (Align.AlignLeft if on_right else Align.AlignRight) | Align.AlignVCenter, form.format(value)
            if not box.width():  # This scale lies over the spectrogram.
                self.painter.fillRect(self.painter.boundingRect(place, side, text), tint(self.theme.base, 220))
            self.painter.drawText(place, side, text)

    def ruler(self, box: QRectF) -> None:
        values, decimals = ticks(self.axis.start, self.axis.end, box.width() / 85)
        self.painter.setPen(QColor(self.theme.muted))
        self.painter.drawText(box.adjusted(-200, 3, -box.width() - 34, 0), Align.AlignRight, "Time (s)")
        for value in values:
            x = self.axis.x(value)
            self.painter.drawLine(QLineF(x, box.top(), x, box.top() + 3))
            self.painter.drawText(
                QRectF(x - 50, box.top() + 3, 100, box.height()), Align.AlignHCenter, f"{value:.{decimals}f}"
            )
