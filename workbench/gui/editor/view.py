"""The widget that shows a recording and takes the mouse."""

import itertools
from math import isclose

from PySide6.QtCore import QEvent, QLineF, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QHelpEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QWheelEvent,
)
from PySide6.QtWidgets import QToolTip, QWidget

from workbench.annotation import edits
from workbench.gui.editor.gestures import GRAB, Dividing, Dragging, Drawing, Gesture, Modifiers, Selecting, moving_with
from workbench.gui.editor.lane_painter import FOLD_WIDTH
from workbench.gui.editor.picture import paint_picture
from workbench.gui.editor.scene import Scene
from workbench.gui.editor.signal_painter import pitch_axis
from workbench.gui.editor.state import EditorState
from workbench.gui.editor.tiles import Tiles
from workbench.gui.session.lanes import Lane
from workbench.gui.widgets import theme
from workbench.gui.widgets.builders import tooltip

_BOUNDARY_ROOM = 12  # Boundaries are drawn over the signal if they have so many pixels each.
_RING = 4  # This is the radius of the rings on the cursor, which add a boundary when clicked.


class EditorView(QWidget):
    play_requested = Signal(float, float)
    menu_requested = Signal(QPoint)
    activated = Signal()  # A result was double-clicked.
    pointed = Signal(str)  # It carries the frequency under the pointer.
    painted = Signal()

    def __init__(self, state: EditorState, tiles: Tiles) -> None:
        super().__init__(mouseTracking=True, minimumWidth=360, minimumHeight=240)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.state, self.tiles = state, tiles
        self.lane_scroll, self._seconds_shown = 0, 0.0
        self.playhead: float | None = None
        self._gesture: Gesture | None = None
        for signal in (state.moved, state.selected, tiles.ready):
            signal.connect(self.update)
        for signal in (state.opened, state.edited):
            signal.connect(self.abandon_gesture)

    @property
    def scene(self) -> Scene:
        line, state = self.fontMetrics().height(), self.state
        area = QRectF(self.rect()).adjusted(0, line + 6, 0, 0)
        return Scene.fitted(
            area, state.view, state.lanes, self.fontMetrics(), state.preferences.values.signal_share, self.lane_scroll
        )

    def abandon_gesture(self) -> None:
        if isinstance(self._gesture, Dragging):
            self.state.preview(None)
        self._gesture = None

    # Painting

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current()
        before = self._seconds_shown
        self._seconds_shown = self.state.view[1] - self.state.view[0]
        with (
            QPainter(self) as painter,
            self.tiles.painting(is_zooming=not isclose(before, self._seconds_shown, rel_tol=1e-6)),
        ):
            painter.fillRect(self.rect(), QColor(colours.window))
            if self.state.document:
                scene = self.scene
                paint_picture(
                    painter, scene, self.state, self.tiles, colours, self.font(), self.devicePixelRatioF(), True
                )
                self._paint_play_bar(painter, scene, colours)
                painter.setClipRect(scene.waveform.united(scene.ruler).adjusted(0, 0, 0, -scene.ruler.height()))
                self._paint_cursors(painter, scene, colours)
        self.painted.emit()

    def _play_spans(self) -> list[tuple[float, float]]:
        left, right = self.state.view
        edges = sorted({left, right, *(time for time in self.state.selection if left < time < right)})
        return list(itertools.pairwise(edges))

    def _paint_play_bar(self, painter: QPainter, scene: Scene, colours: theme.Theme) -> None:
        """As in Praat, a button plays each stretch of the view, and gives its duration."""
        for span in self._play_spans():
            box = scene.axis.box(*span, QRectF(0, 2, 0, scene.waveform.top() - 4)).adjusted(0.5, 0, -0.5, 0)
            is_selection = self.state.selection[0] <= span[0] and span[1] <= self.state.selection[1]
            painter.fillRect(box, QColor(colours.accent if is_selection else colours.raised))
            painter.setPen(QColor(colours.base if is_selection else colours.muted))
            if box.width() > 58:
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, f"▸ {span[1] - span[0]:.3f}")

    def _paint_boundaries(self, painter: QPainter, scene: Scene, colours: theme.Theme) -> None:
        """The selected tier's run up through the signal, unless they are so many that they would hide it."""
        if not (lane := self.state.result or self.state.lane):
            return
        indices = lane.tier.indices_between(*self.state.view)
        if len(indices) * _BOUNDARY_ROOM <= scene.axis.width:
            places = scene.axis.x(lane.tier.labels.starts[max(indices.start, not lane.tier.is_points) : indices.stop])
            painter.setPen(QPen(theme.tint(colours.accent, 170), 0))
            painter.drawLines([QLineF(x, scene.waveform.top(), x, scene.spectrogram.bottom()) for x in places.tolist()])

    def _paint_cursors(self, painter: QPainter, scene: Scene, colours: theme.Theme) -> None:
        (start, end), x = self.state.selection, scene.axis.clamped_x
        top, bottom = scene.waveform.top(), scene.lane_area.bottom()
        if end > start:
            painter.fillRect(scene.axis.box(start, end, scene.waveform), theme.tint(colours.accent, 45))
        self._paint_boundaries(painter, scene, colours)
        painter.setPen(QPen(QColor(colours.warning), 0, Qt.PenStyle.DashLine))
        painter.drawLines([QLineF(x(time), top, x(time), bottom) for time in {start, end}])
        for lane, box in scene.lanes if start == end else ():
            if lane.index is None or not scene.lane_area.contains(box.center()):
                continue
            if lane.tier.boundary_at(start, edits.SHORTEST) is None:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(QColor(colours.accent), 1.2))
                painter.drawEllipse(QPointF(x(start), box.top() + _RING + 1), _RING, _RING)
            elif lane.index == self.state.tier_index:
                painter.fillRect(QRectF(x(start) - 1.5, box.top(), 3, box.height()), QColor(colours.warning))
        if isinstance(self._gesture, Drawing):
            painter.setPen(QPen(QColor(colours.good), 2))
            painter.drawPolyline(sorted(self._gesture.line, key=QPointF.x))
        if self.playhead is not None:
            painter.fillRect(QRectF(x(self.playhead) - 1, top, 2, bottom - top), QColor(colours.good))

    # Mouse

    def _boundary_at(self, scene: Scene, lane: Lane, x: float) -> int | None:
        """Grab areas are generous, but leave the middle of a narrow interval for selecting it."""
        time, reach = scene.axis.time(x), GRAB * scene.axis.seconds_per_pixel
        if not lane.tier.is_points:
            reach = min(reach, lane.tier.labels[lane.tier.index_at(time)].duration / 3)
        return lane.tier.boundary_at(time, reach) if lane.index is not None else None

    def _is_on_divider(self, scene: Scene, position: QPointF) -> bool:
        return position.x() < scene.axis.left and abs(position.y() - scene.lane_area.top()) < 5

    def mousePressEvent(self, event: QMouseEvent) -> None:
        state, scene, position = self.state, self.scene, event.position()
        if not state.document or self._gesture:
            return
        self.setFocus()
        time, is_shifted = scene.axis.time(position.x()), bool(event.modifiers() & Modifiers.ShiftModifier)
        is_left = event.button() == Qt.MouseButton.LeftButton
        if is_left and self._is_on_divider(scene, position):
            self._gesture = Dividing(state)
        elif found := scene.lane_at(position):
            self._press_lane(scene, *found, position, event.modifiers(), is_left)
        elif not is_left or position.x() < scene.axis.left:
            return
        elif position.y() < scene.waveform.top():
            self.play_requested.emit(*min(self._play_spans(), key=lambda span: max(span[0] - time, time - span[1])))
        elif event.modifiers() & Modifiers.ControlModifier and scene.spectrogram.contains(position):
            settings = state.preferences.values.analysis
            shown = self.tiles.track(state.audio, "pitch", settings, *state.view, state.pitch_edits)
            self._gesture = Drawing(state, pitch_axis(shown[:, 1], settings), [position])
        elif is_shifted:
            self._extend(time)
        else:
            state.select(time, time, state.tier_index)
            self._gesture = Selecting(state, time, position.x())

    def _extend(self, time: float) -> None:
        anchor = max(self.state.selection, key=lambda edge: abs(edge - time))
        self.state.select(anchor, time)
        self._gesture = Selecting(self.state, anchor, None)

    def _press_lane(
        self, scene: Scene, lane: Lane, box: QRectF, position: QPointF, held: Modifiers, is_left: bool
    ) -> None:
        state, time, (start, end) = self.state, scene.axis.time(position.x()), self.state.selection
        state.result = lane if lane.index is None else None
        ring = QPointF(scene.axis.x(start), box.top() + _RING + 1) - position
        if position.x() < scene.axis.left:
            state.select(start, end, lane.index)
            if is_left and lane.is_folded is not None and position.x() < FOLD_WIDTH:
                state.fold(state.folded ^ {lane.tier.speaker})
        elif (
            is_left
            and lane.index is not None
            and start == end
            and ring.manhattanLength() <= 2 * _RING
            and (
                lane.tier.boundary_at(start, edits.SHORTEST) is None
                and lane.tier.start + edits.SHORTEST < start < lane.tier.end - edits.SHORTEST
            )
        ):
            state.select(start, end, lane.index)
            state.edit_tier(edits.add_boundary(lane.tier, start), "adding a boundary")
        elif (index := self._boundary_at(scene, lane, position.x())) is not None:
            at = lane.tier.labels[index].start
            state.select(at, at, lane.index)
            if is_left:
                self._gesture = Dragging(
                    state, state.annotation, index, moving_with(state, index, held), position.x(), at - time
                )
        elif lane.tier.is_points:
            state.select(time, time, lane.index)
        else:
            label = lane.label_near(time)
            edges = (*label.span, start, end) if held & Modifiers.ShiftModifier else label.span
            state.select(min(edges), max(edges), lane.index)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self.state.document:
            return
        scene, position = self.scene, event.position()
        if self._gesture:
            self._gesture.move(scene, position, event.modifiers())
            return
        found, shape = scene.lane_at(position), Qt.CursorShape.ArrowCursor
        if self._is_on_divider(scene, position):
            shape = Qt.CursorShape.SplitVCursor
        elif found and position.x() >= scene.axis.left and self._boundary_at(scene, found[0], position.x()) is not None:
            shape = Qt.CursorShape.SplitHCursor
        elif position.y() < scene.waveform.top():
            shape = Qt.CursorShape.PointingHandCursor
        self.setCursor(shape)
        top = min(self.state.preferences.values.analysis.max_frequency, self.state.audio.rate / 2)
        frequency = top * (scene.spectrogram.bottom() - position.y()) / scene.spectrogram.height()
        self.pointed.emit(f"{frequency:.0f} Hz" if scene.spectrogram.contains(position) else "")

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (gesture := self._gesture):
            self._gesture = None
            gesture.finish()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.state.result and self.state.result.rankings:
            self.activated.emit()
        else:
            self.mousePressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu_requested.emit(event.globalPos())

    def wheelEvent(self, event: QWheelEvent) -> None:
        """The wheel scrolls time. With Ctrl it zooms, and over the lanes' names it scrolls the lanes."""
        scene, turn = self.scene, max(event.angleDelta().toTuple(), key=abs) / 120
        if not self.state.document:
            return
        if event.modifiers() & Modifiers.ControlModifier:
            self.state.zoom(0.8**turn, scene.axis.time(event.position().x()))
        elif event.position().x() < scene.axis.left:
            self.lane_scroll = int(min(max(0, self.lane_scroll - 40 * turn), scene.overflow))
            self.state.moved.emit()
        else:
            self.state.scroll(-0.1 * turn)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.state.zoom(1 / (1 + event.value()), self.scene.axis.time(event.position().x()))
            return True
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip and self.state.document:
            scene, position = self.scene, QPointF(event.pos())
            found = scene.lane_at(position)
            text = found and (
                found[0].name if position.x() < scene.axis.left else found[0].describe(scene.axis.time(position.x()))
            )
            QToolTip.showText(event.globalPos(), tooltip(text) if text else "", self)
            return True
        return super().event(event)
