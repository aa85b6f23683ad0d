"""One token's formant tracks over its spectrogram: pick another candidate, redraw a track, or exclude the token."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QCheckBox, QSizePolicy, QWidget

from workbench.acoustics.sound import Array
from workbench.errors import WorkbenchError
from workbench.gui.editor.scene import Axis
from workbench.gui.editor.signal_painter import SignalPainter
from workbench.gui.editor.tiles import Tiles
from workbench.gui.shell.messages import Messages
from workbench.gui.shell.preferences import PreferenceStore
from workbench.gui.widgets import theme
from workbench.gui.widgets.builders import choice, column, configured, label, row, set_options
from workbench.measurements.corrections import Correction
from workbench.measurements.formant_tracks import formant_candidates
from workbench.measurements.measure_set import Measured
from workbench.measurements.signal import Signal as Stretch
from workbench.measurements.survey import Survey
from workbench.vowels.tracker import POINTS, Track


class TrackCanvas(QWidget):
    """Dragging redraws the track that was nearest when the button went down."""

    drawn = Signal()

    def __init__(self, preferences: PreferenceStore) -> None:
        super().__init__()
        configured(self, minimumHeight=130, cursor=Qt.CursorShape.CrossCursor)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._preferences, self._tiles = preferences, Tiles(self, blocking=True)
        self.vowel: Measured | None = None
        self.frequencies: Array = np.zeros((0, 4))
        self._stroke: tuple[int, int, float] | None = None  # It holds the formant, last point and frequency.

    def _geometry(self) -> tuple[QRectF, Axis, Array, float]:
        assert self.vowel
        box, (start, end) = QRectF(self.rect()).adjusted(52, 1, -1, -1), self.vowel.token.span
        axis = Axis(start - (end - start) / 6, end + (end - start) / 6, box.left(), box.width())
        top = min(self._preferences.values.analysis.max_frequency, self.vowel.token.utterance.audio.rate / 2)
        return box, axis, axis.x(start + (end - start) * POINTS / 100), top

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.vowel:
            return
        (box, axis, xs, top), colours = self._geometry(), theme.current()
        with QPainter(self) as painter:
            font = painter.font()
            font.setPointSizeF(font.pointSizeF() * 0.8)
            painter.setFont(font)
            audio = self.vowel.token.utterance.audio
            SignalPainter(
                painter, axis, audio, self._tiles, self._preferences.values, colours, self.devicePixelRatioF()
            ).spectrogram(box)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for track, colour in zip(
                np.nan_to_num(self.frequencies.T), (colours.formant, colours.pitch, colours.intensity), strict=False
            ):
                painter.setPen(QPen(QColor(colour), 2.5))
                painter.drawPolyline(
                    [QPointF(x, box.bottom() - f / top * box.height()) for x, f in zip(xs, track, strict=True)]
                )

    def _point(self, event: QMouseEvent) -> tuple[int, float]:
        box, _, xs, top = self._geometry()
        return int(np.abs(xs - event.position().x()).argmin()), float(
            np.clip((box.bottom() - event.position().y()) / box.height() * top, 50, top)
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.vowel and np.isfinite(self.frequencies).all():
            index, frequency = self._point(event)
            self._stroke = int(np.abs(self.frequencies[index, :3] - frequency).argmin()), index, frequency
            self.frequencies = self.frequencies.copy()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._stroke:
            (formant, *last), now = self._stroke, self._point(event)
            (first, low), (final, high) = sorted([tuple(last), now])
            self.frequencies[int(first) : int(final) + 1, formant] = np.linspace(low, high, int(final - first) + 1)
            self._stroke = formant, *now
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._stroke and self.vowel and not np.array_equal(self.frequencies, self.vowel.values["_formants"]):
            self.drawn.emit()
        self._stroke = None


class TrackEditor(QWidget):
    """Any token can be excluded here, and one that has formants can have them corrected."""

    corrected = Signal()

    def __init__(self, preferences: PreferenceStore, messages: Messages) -> None:
        super().__init__()
        self._messages = messages
        self._survey: Survey | None = None
        self.token: Measured | None = None
        self._alternatives: list[Track] = []
        self.title = label(wrap=True)
        self.canvas, self.candidate = TrackCanvas(preferences), choice([])
        self.canvas.setToolTip("Drag along a track to redraw it.")
        self.excluded = configured(QCheckBox("Exclude"), focusPolicy=Qt.FocusPolicy.NoFocus)
        self.canvas.drawn.connect(lambda: self._store(track=self.canvas.frequencies))
        self.candidate.activated.connect(self._pick)
        self.excluded.clicked.connect(lambda on: self._store(excluded=on))
        controls = row(self.candidate, self.excluded)
        controls.setStretch(0, 1)
        self.setLayout(column(self.title, self.canvas, controls, spacing=4))

    def use_survey(self, survey: Survey) -> None:
        self._survey = survey
        self.token = self.canvas.vowel = None
        self.hide()

    def show_token(self, token: Measured) -> None:
        has_formants, is_new, self.token = "_formants" in token.values, token is not self.token, token
        self.canvas.vowel = token if has_formants else None
        for widget in (self.canvas, self.candidate):
            widget.setVisible(has_formants)
        if has_formants:
            self._show_formants(token, is_new)
        self.excluded.setChecked(token.excluded)
        self.title.setText(token.title)
        self.show()

    def _show_formants(self, token: Measured, is_new: bool) -> None:
        (start, end), audio = token.token.span, token.token.utterance.audio
        if is_new:
            self._alternatives = formant_candidates(Stretch(audio, start - 0.1, end + 0.1), start, end).alternatives()
        self.canvas.frequencies = token.values["_formants"]
        self.canvas.update()
        names = [
            f"Candidate {n}: " + ", ".join(f"{f:.0f}" for f in track.frequencies[10, :3]) + " Hz"
            for n, track in enumerate(self._alternatives, 1)
        ]
        set_options(self.candidate, ["Automatic track", *names, *(["Corrected"] if token.corrected else [])])
        self.candidate.setCurrentIndex(len(names) + 1 if token.corrected else 0)

    def _pick(self, index: int) -> None:
        if index <= len(self._alternatives):
            self._store(track=self._alternatives[index - 1].frequencies if index else None)

    def _store(self, **changes: Array | bool | None) -> None:
        assert self.token
        assert self._survey
        token, corrections = self.token.token, self._survey.corrections
        correction = corrections.get(token) or Correction(*token.span, tier=token.tier)
        if "excluded" in changes:
            correction = replace(correction, excluded=bool(changes["excluded"]))
        else:
            track = changes["track"]
            listed = track.astype(float).round(1).tolist() if isinstance(track, np.ndarray) else None
            correction = Correction(*token.span, correction.excluded, listed, token.tier)
        try:
            corrections.set(token, correction if correction.excluded or correction.track else None)
        except WorkbenchError as error:
            self._messages.complain(error)
        self._survey.review(token.utterance.speaker)
        self.show_token(self.token)
        self.corrected.emit()
