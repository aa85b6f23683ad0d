"""The whole picture of a recording: on screen, or exported as a figure."""

from pathlib import Path

from PySide6.QtCore import QRectF
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QPainter,
    QPen,
)

from workbench.gui.editor.lane_painter import LanePainter
from workbench.gui.editor.scene import Scene
from workbench.gui.editor.signal_painter import SignalPainter
from workbench.gui.editor.state import EditorState
from workbench.gui.editor.tiles import Tiles
from workbench.gui.widgets.figures import figure_painter
from workbench.gui.widgets.theme import LIGHT, Theme, tint

_PRINT_DENSITY = 3.125  # 300 dots an inch


def paint_picture(
    painter: QPainter,
    scene: Scene,
    state: EditorState,
    tiles: Tiles,
    theme: Theme,
    font: QFont,
    density: float,
    on_screen: bool,
) -> None:
    frame = scene.waveform.united(scene.lane_area) if scene.lanes else scene.waveform.united(scene.spectrogram)
    painter.fillRect(scene.waveform, QColor(theme.base))
    painter.fillRect(scene.lane_area, QColor(theme.base))
    small = QFont(font)
    small.setPointSizeF(font.pointSizeF() * 0.84)
    painter.setFont(small)
    signal = SignalPainter(
        painter, scene.axis, state.audio, tiles, state.preferences.values, theme, density, state.pitch_edits
    )
    signal.spectrogram(scene.spectrogram)  # first, since over hours its tiles come far sooner
    signal.waveform(scene.waveform)
    signal.pulses(scene.waveform)
    signal.tracks(scene.spectrogram)
    signal.ruler(scene.ruler)
    lanes = LanePainter(painter, scene.axis, theme, font, marks_sources=on_screen)
    painter.save()
    for lane, box in scene.lanes:
        if not box.intersects(scene.lane_area):
            continue
        is_selected = on_screen and (lane.tier is state.result.tier if state.result else lane.index == state.tier_index)
        painter.setClipRect(scene.lane_area.adjusted(-scene.axis.left, 0, 0, 0))
        lanes.title(lane, box, is_selected)
        painter.setClipRect(scene.lane_area)
        if is_selected and (label := state.label):
            pad = 0 if label.duration else 8
            painter.fillRect(
                scene.axis.box(label.start, label.end, box).adjusted(-pad, 0, pad, 0), tint("#f0e442", 110)
            )
        lanes.lane(lane, box)
    painter.restore()
    painter.setPen(QPen(QColor(theme.line if on_screen else theme.muted), 0))
    painter.drawRect(frame)


def export_figure(state: EditorState, path: Path, font: QFont, width_mm: float = 170, signal_mm: float = 65) -> None:
    """Write the view to a file, dark on white and without cursor or selection."""
    line, per_mm = QFontMetrics(font).height(), 96 / 25.4 / 0.8  # drawn a fifth smaller than on screen
    lanes = sum(round(lane.lines * line) for lane in state.lanes)
    area = QRectF(0, 0, round(width_mm * per_mm), round(signal_mm * per_mm + lanes + 1.4 * line + 8))
    with figure_painter(path, area.size() / per_mm, area, font) as painter:
        scene = Scene.fitted(area.adjusted(0, 6, 0, -2), state.view, state.lanes, QFontMetrics(font), signal_share=0)
        paint_picture(painter, scene, state, Tiles(blocking=True), LIGHT, font, _PRINT_DENSITY, on_screen=False)
