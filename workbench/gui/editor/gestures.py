"""What the mouse does between a press and its release."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from PySide6.QtCore import QPointF, Qt

from workbench.acoustics.landmarks import MARGIN, nearest_landmark
from workbench.acoustics.sound import nearest_zero_crossing
from workbench.annotation import edits
from workbench.annotation.edges import with_partner
from workbench.annotation.model import Annotation
from workbench.gui.editor.scene import Scene
from workbench.gui.editor.state import EditorState

GRAB = 7  # A boundary can be grabbed from so many pixels away.
_SNAP = 5
_LANDMARK_REACH = 0.03  # A boundary snaps to no landmark that is more seconds away.
_SLACK = 3  # A click may wander so many pixels without becoming a drag.
Modifiers = Qt.KeyboardModifier


class Gesture(Protocol):
    def move(self, scene: Scene, position: QPointF, modifiers: Modifiers) -> None: ...
    def finish(self) -> None: ...


def zero_crossing(state: EditorState, time: float) -> float:
    return nearest_zero_crossing(state.audio.read(max(0, time - 0.02), min(state.audio.duration, time + 0.02)), time)


def moving_with(state: EditorState, index: int, held: Modifiers = Modifiers.NoModifier) -> list[edits.Boundary]:
    """Return a boundary of the selected tier, with the word's or phone's edge that it shares.

    With Ctrl it moves alone, and with Shift it carries those at the same time on every tier.
    """
    if held & Modifiers.ControlModifier:
        return [(state.tier_index, index)]
    if bool(held & Modifiers.ShiftModifier) != state.preferences.values.move_together:
        return edits.coincident(state.annotation, state.tier.labels[index].start)
    return with_partner(state.annotation, (state.tier_index, index))


@dataclass
class Selecting:
    state: EditorState
    anchor: float
    pressed_x: float | None  # None once it is a drag

    def move(self, scene: Scene, position: QPointF, modifiers: Modifiers) -> None:
        if self.pressed_x is None or abs(position.x() - self.pressed_x) > _SLACK:
            self.pressed_x = None
            self.state.select(self.anchor, scene.axis.time(position.x()))

    def finish(self) -> None:
        """The selection is already as it should be."""


@dataclass
class Dragging:
    """However long it takes, a drag is one edit. Alt turns snapping off."""

    state: EditorState
    before: Annotation
    index: int
    boundaries: list[edits.Boundary]
    pressed_x: float
    offset: float  # The boundary lies so many seconds after the pointer.
    is_moving: bool = False

    def move(self, scene: Scene, position: QPointF, modifiers: Modifiers) -> None:
        self.is_moving |= abs(position.x() - self.pressed_x) >= _SLACK
        if not self.is_moving:
            return
        time = scene.axis.time(position.x()) + self.offset
        if not modifiers & Modifiers.AltModifier:
            time = self._snapped(time, _SNAP * scene.axis.seconds_per_pixel)
        self.state.preview(edits.move_boundaries(self.before, self.boundaries, time))
        reached = self.state.tier.labels[self.index].start
        self.state.select(reached, reached)

    def _snapped(self, time: float, reach: float) -> float:
        preferences, moving = self.state.preferences.values, {tier for tier, _ in self.boundaries}
        others = [lane.tier for lane in self.state.lanes if lane.index is not None and lane.index not in moving]
        near = [t.labels[i].start for t in others if (i := t.boundary_at(time, reach)) is not None]
        if near and preferences.snap_to_tiers:
            return min(near, key=lambda other: abs(other - time))
        if preferences.snap_to_landmarks:
            reach = min(2 * reach, _LANDMARK_REACH)
            time = nearest_landmark(self.state.audio.read(time - reach - MARGIN, time + reach + MARGIN), time, reach)
        return zero_crossing(self.state, time) if preferences.snap_to_zero else time

    def finish(self) -> None:
        self.state.edit(self.state.annotation, "moving a boundary")
        if self.is_moving:
            self.state.boundary_moved.emit(self.state.selection[0])


@dataclass
class Drawing:
    """Drawing a stretch of f0 over the spectrogram. Going back over a part draws it again."""

    state: EditorState
    hertz: tuple[float, float]  # These lie at the bottom and the top.
    line: list[QPointF]
    points: list[tuple[float, float]] = field(default_factory=list)

    def move(self, scene: Scene, position: QPointF, modifiers: Modifiers) -> None:
        low, high = sorted((self.line[-1].x(), position.x()))
        self.line = [*(each for each in self.line[:-1] if not low <= each.x() <= high), self.line[-1], position]
        box, (bottom, top) = scene.spectrogram, self.hertz
        shares = (min(max((box.bottom() - each.y()) / box.height(), 0), 1) for each in self.line)
        pairs = zip(self.line, shares, strict=True)
        self.points = sorted((scene.axis.time(each.x()), bottom * (top / bottom) ** share) for each, share in pairs)
        self.state.moved.emit()

    def finish(self) -> None:
        if self.points and self.points[-1][0] - self.points[0][0] > 0.01:
            self.state.pitch_drawn.emit(*np.transpose(self.points))
        self.state.moved.emit()


@dataclass
class Dividing:
    """Sharing the height between the signal and the lanes."""

    state: EditorState

    def move(self, scene: Scene, position: QPointF, modifiers: Modifiers) -> None:
        share = (position.y() - scene.waveform.top()) / (scene.ruler.top() - scene.waveform.top())
        self.state.preferences.set(signal_share=min(max(share, 0.15), 0.9))

    def finish(self) -> None:
        """The share is already as it should be."""
