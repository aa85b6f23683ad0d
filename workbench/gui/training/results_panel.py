"""An evaluation's scores and confusions. A cell lists its tokens, and a token opens and plays."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QScrollArea, QSplitter

from workbench.annotation.overlaps import overlaps
from workbench.datasets.utterances import Utterance
from workbench.evaluation import summary
from workbench.evaluation.experiment import Evaluation
from workbench.evaluation.scores import Confusion
from workbench.evaluation.tier_experiment import TierOutcome
from workbench.evaluation.vowel_experiment import VowelOutcome
from workbench.gui.editor.navigator import Place
from workbench.gui.session.layers import Layers
from workbench.gui.training.evaluation_lanes import EvaluationLanes
from workbench.gui.training.results_tab import LAYER
from workbench.gui.widgets.builders import boxed, button, choice, column, configured, label, row
from workbench.gui.widgets.confusion_view import ConfusionView
from workbench.gui.widgets.item_table import ItemTable
from workbench.gui.widgets.tables import show_tables, table_widgets
from workbench.tiers.reference import MONOPHONES


class Occurrence(NamedTuple):
    """One of the stretches that a cell of the confusion matrix counts, and the word in which it lies."""

    place: Place
    word: str


class ResultsPanel(QScrollArea):
    export_wanted = Signal()

    def __init__(self, evaluation: Evaluation, layers: Layers, go_to: Callable[[Place], object]) -> None:
        super().__init__()
        configured(self, widgetResizable=True, frameShape=QScrollArea.Shape.NoFrame, focusPolicy=Qt.FocusPolicy.NoFocus)
        self._layers, self.evaluation, self._lanes = layers, evaluation, EvaluationLanes(evaluation)
        self._views: dict[str, tuple[Confusion, Callable[[str, str], list[Occurrence]], TierOutcome | None]] = {}
        for vowels in evaluation.vowels:
            self._views[f"Vowels: {vowels.recipe}"] = vowels.score.confusion, partial(self._vowel_tokens, vowels), None
        for outcome in evaluation.tiers:
            for tier, score in outcome.scores.items():
                lister = partial(self._tier_tokens, outcome, tier, tier)
                self._views[f"{tier.capitalize()}: {outcome.system.name}"] = score.frames, lister, outcome
        for outcome in evaluation.tiers[:1]:
            for tier, confusion in outcome.by_monophone.items():
                lister = partial(self._tier_tokens, outcome, tier, MONOPHONES)
                self._views[f"{tier.capitalize()} by monophone: {outcome.system.name}"] = confusion, lister, outcome
        self.which, self.matrix, self.tokens = choice(self._views, self._show_matrix), ConfusionView(), ItemTable()
        self._hint = label(role="muted", wrap=True)
        self.matrix.chosen.connect(self._list_tokens)
        self.tokens.chosen.connect(lambda occurrence: go_to(occurrence.place))
        self.tokens.setMinimumHeight(80)
        tables = [
            widget
            for table in summary.headline_tables(replace(evaluation, within_grammar=None))
            for widget in table_widgets(table, brief=True)
        ]
        for table in tables[1:2] if evaluation.tiers else ():
            assert isinstance(table, ItemTable)
            table.clicked.connect(lambda index: self._overlay(evaluation.tiers[index.row()]))
            table.selectRow(0)
        split = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        split.addWidget(self.matrix)
        split.addWidget(boxed(column(self._hint, self.tokens, spacing=3)))
        split.setSizes([320, 110])
        problems = f", {len(evaluation.problems)} problems" if evaluation.problems else ""
        about = label(f"Against {evaluation.source} speech{problems}", "warning" if problems else "muted", wrap=True)
        top = row(about, button("Details…", self._details), button("Export…", self.export_wanted.emit))
        top.setStretch(0, 1)
        layout = column(top, *tables, self.which, split, margin=8, spacing=4)
        layout.setStretchFactor(split, 1)
        self.setWidget(boxed(layout))
        layers.show(LAYER, self._lanes)
        self._show_matrix()

    def _overlay(self, outcome: TierOutcome) -> None:
        self._lanes.shown = outcome
        self._layers.show(LAYER, self._lanes)

    def _show_matrix(self) -> None:
        if not self._views:
            return
        confusion, _, outcome = self._views[self.which.currentText()]
        self.matrix.show_confusion(confusion)
        self.tokens.show_items([], [])
        self._hint.setText("Rows are the reference. Click a cell to list its tokens.")
        if outcome:
            self._overlay(outcome)

    def _vowel_tokens(self, outcome: VowelOutcome, wanted: str, found: str) -> list[Occurrence]:
        tokens = [
            t
            for t, name in outcome.labels.items()
            if name == wanted and t in outcome.decisions and outcome.decisions[t].best == found
        ]
        return [_occurrence(token.utterance, *token.span, outcome.recipe) for token in tokens]

    def _tier_tokens(
        self, outcome: TierOutcome, tier: str, reference: str, wanted: str, found: str
    ) -> list[Occurrence]:
        """Return the stretches that a cell counts, the longest first."""
        tokens = []
        for utterance, tiers in outcome.recognised.items():
            if utterance in self.evaluation.split.scored and utterance in self.evaluation.examples and tier in tiers:
                pairs = overlaps(
                    self.evaluation.examples[utterance].stream(reference), tiers[tier], 0, utterance.audio.duration
                )
                tokens += [
                    _occurrence(utterance, a.start, a.end, outcome.system.name)
                    for a, b in pairs
                    if (a.text, b) == (wanted, found)
                ]
        return sorted(tokens, key=lambda each: each.place.start - each.place.end)

    def _list_tokens(self, wanted: str, found: str) -> None:
        def cells(occurrence: Occurrence) -> list[str]:
            place, word = occurrence
            return [word, f"{(place.end - place.start) * 1000:.0f}", f"{place.start:.2f}", place.recording.name]

        tokens = self._views[self.which.currentText()][1](wanted, found)
        self.tokens.show_items(["Word", "ms", "At", "Recording"], tokens, cells)
        self._hint.setText(f"{wanted} recognised as {found}: {len(tokens):,}. Click one to hear it.")

    def _details(self) -> None:
        evaluation = self.evaluation
        remarks = [*evaluation.notes, *map(str, evaluation.problems)]
        show_tables(
            self,
            "Results in detail",
            [*summary.headline_tables(evaluation), *summary.detail_tables(evaluation)],
            remarks,
        )


def _occurrence(utterance: Utterance, start: float, end: float, result: str) -> Occurrence:
    word = utterance.words.text_at((start + end) / 2) if utterance.words else ""
    tier = utterance.phones.name if utterance.phones else ""
    return Occurrence(Place(utterance.recording, start, end, tier, result), word)
