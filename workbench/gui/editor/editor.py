"""The editor as one widget: notices, the label field, the view, the overview and the read-outs."""

import numpy as np
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QScrollBar, QSizePolicy, QToolButton, QWidget

from workbench.errors import WorkbenchError
from workbench.gui.editor.label_field import LabelField
from workbench.gui.editor.overview import Overview
from workbench.gui.editor.signal_painter import LONGEST_TRACKS
from workbench.gui.editor.state import EditorState
from workbench.gui.editor.tile_kinds import VOICE_READINGS
from workbench.gui.editor.tiles import Tiles
from workbench.gui.editor.view import EditorView
from workbench.gui.shell.preferences import PreferenceStore
from workbench.gui.widgets.builders import column, configured, label, menu_text, row
from workbench.playback.player import Player, Playing

_LONGEST_VOICE = 10  # Voice quality is read out for a selection of at most so many seconds.
_SIDE, _GAP = 0.2, 0.2  # So many seconds are played on each side of a moved boundary, with so many between.


class Editor(QWidget):
    failed = Signal(object)

    def __init__(self, preferences: PreferenceStore) -> None:
        super().__init__()
        self.state, self.tiles, self.player = EditorState(preferences, self), Tiles(self), Player(self._complain)
        self.view, self.field = EditorView(self.state, self.tiles), LabelField(self.state)
        self.notice, self.readout, self._pointer = label(role="notice", wrap=True), label(), label(role="muted")
        self.overview, self._lane_bar = Overview(self.state), QScrollBar(Qt.Orientation.Vertical)
        self._suggestions = [configured(QToolButton(), focusPolicy=Qt.FocusPolicy.NoFocus) for _ in range(6)]
        self.readout.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.view.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        below = row(self.readout, self._pointer, margin=4)
        below.setStretch(0, 1)
        self._banners, self._footers = column(self.notice, spacing=0), column(spacing=0)
        self.setLayout(
            column(
                self._banners,
                row(self.field, *self._suggestions, margin=6),
                row(self.view, self._lane_bar, spacing=0),
                self.overview,
                self._footers,
                below,
                spacing=0,
            )
        )
        self.setFocusProxy(self.field)
        self.view.setFocusProxy(self.field)
        self.notice.hide()
        self._clock = QTimer(self, interval=16)
        self._clock.timeout.connect(self._follow_playback)
        for number, suggestion in enumerate(self._suggestions):
            suggestion.clicked.connect(lambda _=False, n=number: self.field.complete(n))
        self.state.boundary_moved.connect(self._play_sides)
        self._lane_bar.valueChanged.connect(self._scroll_lanes)
        self.view.play_requested.connect(self.play)
        self.view.pointed.connect(self._pointer.setText)
        self.view.painted.connect(self._show_position, Qt.ConnectionType.QueuedConnection)
        self.tiles.failed.connect(self.failed)
        self.state.opened.connect(self._opened)
        self.state.selected.connect(self._show_selection)

    def add_banner(self, banner: QWidget) -> None:
        self._banners.addWidget(banner)

    def add_footer(self, footer: QWidget) -> None:
        self._footers.addWidget(footer)

    def shut_down(self) -> None:
        self.player.close()
        self.tiles.close()

    def _complain(self, error: WorkbenchError) -> None:
        self.failed.emit(error)

    def _opened(self) -> None:
        self.player.stop()
        if self.state.document:
            self.player.warm_up()

    # Playback

    def play(self, start: float, end: float) -> None:
        preferences = self.state.preferences.values
        span = max(0.0, start), min(end, self.state.audio.duration)
        self.player.play(Playing(self.state.audio, [span], preferences.speed, preferences.loop))
        self._clock.start()

    def _play_sides(self, time: float) -> None:
        if (preferences := self.state.preferences.values).plays_moves:
            sides = [(max(0.0, time - _SIDE), time), (time, min(time + _SIDE, self.state.audio.duration))]
            self.player.play(Playing(self.state.audio, sides, preferences.speed, gap=_GAP))
            self._clock.start()

    def play_or_stop(self) -> None:
        """Stop, or play the selection, or play from the cursor to the end of the view."""
        (start, end), (left, right) = self.state.selection, self.state.view
        if self.player.position() is not None:
            self.player.stop()
        elif end > start:
            self.play(start, end)
        else:
            self.play(start if left <= start < right else left, right)

    def stop(self) -> None:
        self.player.stop()
        self.view.abandon_gesture()

    def _follow_playback(self) -> None:
        self.view.playhead = self.player.position()
        self.view.update()
        if self.view.playhead is None:
            self._clock.stop()

    # Around the view

    def _scroll_lanes(self, value: int) -> None:
        self.view.lane_scroll = value
        self.view.update()

    def _show_selection(self) -> None:
        notices = self.state.document.notices if self.state.document else []
        self.notice.setText("\n".join(notices))
        self.notice.setVisible(bool(notices))
        for number, suggestion in enumerate(self._suggestions):
            texts = self.field.completions[number : number + 1]
            text = menu_text("".join(texts)[:16])
            suggestion.setText(f"↓ {text}" if number == 0 else text)
            suggestion.setVisible(bool(texts))
        if self.state.document and self.state.lane and not self.state.result:
            scene = self.view.scene
            box = next(box for lane, box in scene.lanes if lane.index == self.state.tier_index)
            hidden = min(0, box.top() - scene.lane_area.top()) or max(0, box.bottom() - scene.lane_area.bottom())
            self._lane_bar.setValue(self.view.lane_scroll + round(hidden))

    def _show_position(self) -> None:
        if not self.state.document:
            return
        overflow = round(self.view.scene.overflow)
        self._lane_bar.setRange(0, overflow)
        self._lane_bar.setPageStep(200)
        self._lane_bar.setValue(self.view.lane_scroll)
        self._lane_bar.setVisible(overflow > 0)
        self.readout.setText("     ".join(self._readings()))

    def _readings(self) -> list[str]:
        """Return the read-outs at the cursor, or their means over the selection."""
        (start, end), shown = self.state.selection, self.state.preferences.values
        parts = [f"{start:.4f} s" if start == end else f"{start:.4f}–{end:.4f} s  ({(end - start) * 1000:.1f} ms)"]
        if end - start > LONGEST_TRACKS:
            return parts

        def reading(name: str, form: str, columns: slice = slice(0, 1)) -> list[str]:
            values = self.tiles.reading(self.state.audio, name, shown.analysis, start, end, self.state.pitch_edits)[
                columns
            ]
            return [form.format(f"{v:.0f}" if np.isfinite(v) else "–", n + 1) for n, v in enumerate(values)]

        parts += reading("pitch", "pitch {} Hz") if shown.show_pitch else []
        parts += reading("formants", "F{1} {0}", slice(1, 5)) if shown.show_formants else []
        parts += reading("intensity", "{} dB") if shown.show_intensity else []
        if shown.show_pulses and 0 < end - start <= _LONGEST_VOICE:
            values = self.tiles.voice(self.state.audio, start, end, self.state.pitch_edits)
            for (name, form), value in zip(VOICE_READINGS.items(), () if values is None else values, strict=False):
                parts.append(f"{name} {form.format(value) if np.isfinite(value) else '–'}")
        is_wide = self.state.view[1] - self.state.view[0] > LONGEST_TRACKS
        if is_wide and len(parts) > 1:
            parts.append(f"(zoom in to {LONGEST_TRACKS} s to see tracks)")
        return parts
