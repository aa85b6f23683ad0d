"""Painting into a PDF, SVG or PNG file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QRect, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QFont,
    QFontMetricsF,
    QImage,
    QPageSize,
    QPaintDevice,
    QPainter,
    QPdfWriter,
)
from PySide6.QtSvg import QSvgGenerator

from workbench.errors import UsageError
from workbench.outputs import write_output


@contextmanager
def figure_painter(path: Path, size_mm: QSizeF, area: QRectF, font: QFont) -> Iterator[QPainter]:
    """Paint on a white page, which `area` fills. PDF and SVG keep vectors, and PNG has 300 dots an inch."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    device: QPaintDevice
    dpi = round(QFontMetricsF(font).fontDpi())  # Text then measures as it does on screen.
    match path.suffix.lower():
        case ".pdf":
            device = writer = QPdfWriter(buffer)
            writer.setResolution(dpi)
            writer.setPageSize(QPageSize(size_mm, QPageSize.Unit.Millimeter, "", QPageSize.SizeMatchPolicy.ExactMatch))
            writer.setPageMargins(QMarginsF())
        case ".svg":
            device = generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
            generator.setOutputDevice(buffer)
            generator.setResolution(dpi)
            generator.setSize((size_mm * dpi / 25.4).toSize())
            generator.setViewBox(QRect(0, 0, generator.size().width(), generator.size().height()))
        case ".png":
            device = QImage(QSizeF(size_mm * 300 / 25.4).toSize(), QImage.Format.Format_RGB32)
        case _:
            raise UsageError("A figure can be PDF, SVG or PNG.")
    with QPainter(device) as painter:
        painter.scale(device.width() / area.width(), device.width() / area.width())
        painter.fillRect(area.adjusted(0, 0, 2, 2), Qt.GlobalColor.white)
        yield painter
    if isinstance(device, QImage):
        device.setDotsPerMeterX(11811)
        device.setDotsPerMeterY(11811)
        device.save(buffer, "PNG")  # type: ignore[call-overload]
    write_output(path, bytes(buffer.data().data()))
