"""Why the pairwise classifier preferred one vowel to another: the pair's features, and where the token falls."""

import numpy as np
import pyqtgraph
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from workbench.evaluation.vowel_experiment import Decision
from workbench.gui.widgets import plots, theme
from workbench.gui.widgets.builders import STRETCH, choice, column, configured, label, row
from workbench.vowels.explanation import Explanation, explain
from workbench.vowels.pairwise import PairwiseClassifier


class ExplanationDialog(QDialog):
    def __init__(self, parent: QWidget, decision: Decision, expected: str) -> None:
        super().__init__(parent)
        configured(self, windowTitle="Why the pairwise classifier decided so")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(760, 620)
        self._decision, names = decision, [name for name, _ in decision.ranking]
        self.vowel, self.rival = choice(names), choice(names)
        self.rival.setCurrentText(expected if expected in names[1:] else names[1])
        self.verdict, self._plot = label(role="heading"), plots.plot("Standard deviations from midway between the two")
        self._plot.setMouseEnabled(False, False)
        self._plot.hideButtons()
        key = "Each row shows the two Gaussians (the first solid, the rival dashed) and this token (the diamond). "
        key += "Frequencies are in semitones above 100 Hz."
        self.setLayout(
            column(
                row(self.vowel, label("against"), self.rival, self.verdict, STRETCH),
                self._plot,
                label(key, "muted", wrap=True),
                margin=10,
            )
        )
        for box in (self.vowel, self.rival):
            box.currentIndexChanged.connect(self._draw)
        self.explanation: Explanation | None = None
        self._draw()

    def _draw(self) -> None:
        classifier, names = self._decision.classifier, (self.vowel.currentText(), self.rival.currentText())
        assert isinstance(classifier, PairwiseClassifier)
        self._plot.clear()
        if names[0] == names[1]:
            self.verdict.setText("Choose two different vowels.")
            return
        self.explanation = found = explain(classifier, self._decision.measurements, *names)
        self.verdict.setText(f"{names[0]} {found.probability:.0%}, {names[1]} {1 - found.probability:.0%}")
        x, titles = np.linspace(-5, 5, 200), []
        for line, feature in enumerate(found.features):
            middle, unit = feature.means.mean(), feature.deviations.mean() * np.sign(np.diff(feature.means)[0] or 1)
            for side, style in enumerate((Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine)):
                bell = np.exp(-(((middle + x * unit - feature.means[side]) / feature.deviations[side]) ** 2) / 2)
                colour = theme.SERIES[side]
                pen = pyqtgraph.mkPen(colour, width=1.5, style=style)
                self._plot.plot(x, 0.8 * bell - line, pen=pen, fillLevel=-line, brush=theme.tint(colour, 45))
            at = np.clip((feature.value - middle) / unit, -5, 5)
            self._plot.plot(
                [at], [0.25 - line], symbol="d", symbolSize=12, symbolBrush=theme.current().text, symbolPen=None
            )
            titles.append((0.3 - line, f"{feature.name} = {feature.value:.1f}" if line else feature.name))
        self._plot.getAxis("left").setTicks([titles])
        self._plot.getAxis("left").setWidth(300)
        self._plot.setRange(xRange=(-5, 5), yRange=(0.9 - len(titles), 0.9))
