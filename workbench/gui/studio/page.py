"""The operator's page, which takes the editor's place during a session."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QScreen
from PySide6.QtWidgets import QProgressBar, QPushButton, QWidget

from workbench.acoustics.sound import Sound
from workbench.formats.audio import AudioFile
from workbench.gui.studio.displays import LiveDisplay, PromptDisplay, TakeDisplay
from workbench.gui.widgets.builders import STRETCH, button, column, configured, label, row
from workbench.gui.widgets.item_table import ItemTable
from workbench.gui.widgets.stale_notice import StaleNotice
from workbench.playback.player import Player, Playing
from workbench.recording.labeller import Labeller
from workbench.recording.recorder import Recorder
from workbench.recording.session import Session
from workbench.recording.slips import described
from workbench.recording.take import Take

Key = Qt.Key
_LONGEST_SHOWN = 60  # A take is drawn if it lasts fewer seconds than this.


class StudioPage(QWidget):
    finished = Signal()
    _changed = Signal()

    def __init__(self, session: Session, player: Player, own_screen: QScreen) -> None:
        super().__init__()
        self._player, self.session, setup = player, session, session.setup
        self._changed.connect(self._show_state, Qt.ConnectionType.QueuedConnection)
        self.labeller = Labeller(session, self._changed.emit)
        self.recorder = Recorder(session, self._changed.emit, self.labeller.add)
        self.displays = [PromptDisplay()]
        self.live, self.take, self.takes = LiveDisplay((setup.quietest, setup.loudest)), TakeDisplay(), ItemTable()
        self.progress = label(role="heading")
        self.caption = label("Last take", "muted")
        self.slip = StaleNotice("", "Rename the takes", self.recorder.rename_slipped)
        for own in self.slip.findChildren(QPushButton):
            own.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Space must stay the recorder's.
        self._bar = QProgressBar(textVisible=False)
        self._shown: Take | None = None
        self._actions: dict[str, tuple[Callable[[], object], list[Key]]] = {
            ("Pause" if setup.mode == "hands-free" else "Start or stop") + " (Space)": (
                self.recorder.start_or_stop,
                [Key.Key_Space],
            ),
            "Replay (R)": (self._replay, [Key.Key_R, Key.Key_Tab]),
            "Reject (X)": (self.recorder.reject, [Key.Key_X, Key.Key_Delete]),
            "Back (B)": (lambda: self.recorder.move(-1), [Key.Key_B, Key.Key_Left]),
            "Skip (S)": (lambda: self.recorder.move(1), [Key.Key_S, Key.Key_Right]),
            "Finish (Esc)": (self.finished.emit, [Key.Key_Escape]),
        }
        *keys, finish = (
            configured(button(text, own[0]), focusPolicy=Qt.FocusPolicy.NoFocus) for text, own in self._actions.items()
        )
        monitors = row(column(label("Live", "muted"), self.live), column(self.caption, self.take), spacing=12)
        main = column(
            row(self.progress, self._bar, spacing=12),
            self.slip,
            self.displays[0],
            monitors,
            row(*keys, STRETCH, finish),
            spacing=10,
        )
        self.takes.setFixedWidth(330)
        self.setLayout(row(main, self.takes, margin=12, spacing=12))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.takes.chosen.connect(self._show_take)
        self.take.moved.connect(self._move_end_points)
        self._timer = QTimer(self, interval=60)
        self._timer.timeout.connect(self._show_live)
        self._timer.start()
        for screen in [each for each in QGuiApplication.screens() if each is not own_screen][:1]:
            self.displays.append(second := PromptDisplay())
            second.setWindowFlag(Qt.WindowType.WindowDoesNotAcceptFocus)
            second.setGeometry(screen.geometry())
            second.showFullScreen()
        self._show_state()

    def shut_down(self) -> None:
        """Stop recording. Takes may still be being aligned: `labeller.finish` waits for that."""
        self._timer.stop()
        self.recorder.stop()
        for display in self.displays[1:]:
            display.close()

    def _show_live(self) -> None:
        if blocks := list(self.recorder.recent):
            self.live.show_sound(Sound(np.concatenate(blocks), self.recorder.rate))

    def _show_state(self) -> None:
        session, recorder = self.session, self.recorder
        total, done, takes = len(session.setup.script), len(session.accepted), list(session.takes.values())
        instead = (
            ("Recording" if recorder.is_ready else "Press Space to record") if not total else "That is all. Thank you!"
        )
        for display in self.displays:
            display.show_prompt(
                session.prompt,
                recorder.is_ready,
                recorder.failure or recorder.message or ("Paused" if recorder.is_paused else ""),
                instead,
            )
        place = f"Prompt {session.position + 1} of {total}, " if session.prompt else ""
        self.progress.setText(f"{session.setup.speaker}: {place}{done} kept, at {recorder.rate} Hz")
        self._bar.setRange(0, max(1, total))
        self._bar.setValue(done if total else 0)
        self.slip.text.setText(warning := described(session.slips, session.setup.script))
        self.slip.setVisible(bool(warning))
        is_new = len(takes) > len(self.takes.items)
        self.takes.show_items(["Take", "Remarks"], takes[::-1], _cells)
        if takes:
            self._show_take(takes[-1] if is_new or not self._shown else session.takes[self._shown.number])

    def _show_take(self, take: Take) -> None:
        is_same, self._shown = self._shown and self._shown.number == take.number, take
        audio = self.take.audio if is_same else AudioFile(self.session.own_file(take))
        self.take.show_take(audio if audio and audio.duration < _LONGEST_SHOWN else None, take.start, take.end)
        self.caption.setText(": ".join(filter(None, _cells(take)))[:70])

    def _move_end_points(self, start: float, end: float) -> None:
        if self._shown:
            self.labeller.move_end_points(self._shown, start, end)

    def _replay(self) -> None:
        if self._shown:
            audio = AudioFile(self.session.own_file(self._shown))
            self.recorder.ignore(audio.duration + 0.8)
            self._player.play(Playing(audio, [(0, audio.duration)]))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        for action, keys in self._actions.values():
            if event.key() in keys and not event.isAutoRepeat():
                action()

    def focusNextPrevChild(self, next: bool) -> bool:
        return False


def _cells(take: Take) -> list[str]:
    return [
        ("✗ " if take.rejected else "⚑ " if take.flags else "✓ ") + take.name,
        take.rejected or "; ".join(take.flags),
    ]
