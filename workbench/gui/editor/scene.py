"""Where everything lies, for the screen and for exported figures alike."""

import math
from dataclasses import dataclass
from typing import TypeVar

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFontMetrics

from workbench.acoustics.sound import Array
from workbench.gui.session.lanes import Lane

Times = TypeVar("Times", float, Array)


@dataclass(frozen=True)
class Axis:
    """Time against x."""

    start: float
    end: float
    left: float
    width: float

    @property
    def seconds_per_pixel(self) -> float:
        return (self.end - self.start) / self.width

    def x(self, time: Times) -> Times:
        return self.left + (time - self.start) / self.seconds_per_pixel

    def clamped_x(self, time: float) -> float:
        return min(max(self.x(time), self.left - 1), self.left + self.width + 1)

    def time(self, x: float) -> float:
        return self.start + (x - self.left) * self.seconds_per_pixel

    def box(self, start: float, end: float, within: QRectF) -> QRectF:
        left = self.clamped_x(start)
        return QRectF(left, within.top(), self.clamped_x(end) - left, within.height())


def ticks(low: float, high: float, most: float) -> tuple[list[float], int]:
    """Return at most about `most` round numbers in a range, and the decimals that they need."""
    rough = (high - low) / max(most, 1)
    power = 10 ** math.floor(math.log10(rough))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough)
    values = [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
    return values, max(0, -math.floor(math.log10(step) + 1e-9))


@dataclass(frozen=True)
class Scene:
    axis: Axis
    waveform: QRectF
    spectrogram: QRectF
    lane_area: QRectF
    lanes: list[tuple[Lane, QRectF]]
    ruler: QRectF
    overflow: float  # The lanes exceed their area by so many pixels.

    @classmethod
    def fitted(
        cls,
        area: QRectF,
        view: tuple[float, float],
        lanes: list[Lane],
        metrics: QFontMetrics,
        signal_share: float,
        scroll: float = 0,
    ) -> "Scene":
        """The lanes take what they need, short of the signal's least share."""
        line = metrics.height()
        # A result's name is in a smaller font, and a selected tier's in a bolder one.
        widths = (metrics.horizontalAdvance(lane.name) * (0.86 if lane.index is None else 1.1) for lane in lanes)
        titles = max(widths, default=0) + 12
        left, right = max(6.3 * line, min(titles, 0.22 * area.width())), 2.3 * line
        axis = Axis(*view, area.left() + left, max(10.0, area.width() - left - right))
        heights = [round(lane.lines * line) for lane in lanes]
        ruler = round(1.4 * line)
        shown = min(sum(heights), round((area.height() - ruler) * (1 - signal_share)))
        signal = round(area.height() - ruler - shown)

        def band(top: float, height: float) -> QRectF:
            return QRectF(axis.left, area.top() + top, axis.width, height)

        wave = round(0.3 * signal)
        placed = [(lane, band(signal + sum(heights[:n]) - scroll, heights[n])) for n, lane in enumerate(lanes)]
        return cls(
            axis,
            band(0, wave),
            band(wave, signal - wave),
            band(signal, shown),
            placed,
            band(signal + shown, ruler),
            sum(heights) - shown,
        )

    def lane_at(self, position: QPointF) -> tuple[Lane, QRectF] | None:
        if not self.lane_area.top() <= position.y() < self.lane_area.bottom():
            return None
        return next(((lane, box) for lane, box in self.lanes if box.top() <= position.y() < box.bottom()), None)
