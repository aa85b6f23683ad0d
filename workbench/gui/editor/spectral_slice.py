"""The spectrum at the cursor or of the selection, with its LPC envelope. It follows the selection."""

import numpy as np
import pyqtgraph
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog

from workbench.acoustics.sound import Array
from workbench.gui.editor.editor import Editor
from workbench.gui.shell.tasks import Tasks
from workbench.gui.widgets import plots, theme
from workbench.gui.widgets.builders import column, configured, label
from workbench.progress import Progress

_AT_CURSOR, _LONGEST = 0.03, 10.0  # So many seconds are analysed round a cursor, and at most in a selection.


class SpectralSlice(QDialog):
    def __init__(self, editor: Editor, tasks: Tasks) -> None:
        super().__init__(editor, Qt.WindowType.Tool)
        configured(self, windowTitle="Spectral slice")
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.resize(620, 340)
        self._state, self._tasks = editor.state, tasks
        self._plot, self.caption = plots.plot("Frequency (Hz)", "Level (dB/Hz)"), label(role="muted", wrap=True)
        self.spectrum, self.envelope = self._plot.plot(), self._plot.plot()
        self.setLayout(column(self._plot, self.caption, margin=8))
        self._settle = QTimer(self, singleShot=True, interval=40)
        self._settle.timeout.connect(self._analyse)
        editor.state.selected.connect(self._settle.start)
        editor.state.preferences.changed.connect(self._settle.start)

    def showEvent(self, event: object) -> None:
        self._settle.start()

    def _analyse(self) -> None:
        if not (self.isVisible() and self._state.document):
            return
        audio = self._state.audio
        settings = self._state.preferences.values.analysis
        (start, end) = self._state.selection
        start, end = (
            (start, min(end, start + _LONGEST))
            if end - start > 0.002
            else (start - _AT_CURSOR / 2, start + _AT_CURSOR / 2)
        )

        def work(progress: Progress) -> tuple[list[Array], str]:
            from workbench.acoustics.spectrum import envelope, spectrum
            from workbench.acoustics.windows import decibels

            sound = audio.read(start, end)
            both = spectrum(sound), envelope(sound, count=settings.formant_count, ceiling=settings.formant_ceiling)
            moments = ", ".join(
                f"{name.replace('_', ' ')} {value:.4g}" for name, value in both[0].moments()._asdict().items()
            )
            curves = [np.array([each.frequencies, decibels(each.power)])[:, each.frequencies > 60] for each in both]
            return curves, f"{start:.3f}–{end:.3f} s: {moments}. The thick line is the LPC envelope."

        def show(result: tuple[list[Array], str]) -> None:
            (fine, smooth), colours = result[0], theme.current()
            plots.restyle(self._plot)
            self.spectrum.setData(*fine, pen=colours.wave, autoDownsample=True)
            self.envelope.setData(*smooth, pen=pyqtgraph.mkPen(colours.formant, width=2.5))
            self._plot.setRange(xRange=(0, audio.rate / 2), yRange=(fine[1].max() - 80, fine[1].max()))
            self.caption.setText(result[1])

        self._tasks.run("Spectral slice", work, show, quiet=True)
