"""Walking the corpus from its most doubtful label, by keyboard: listen, accept, fix or skip."""

from collections.abc import Callable, Iterable

from PySide6.QtWidgets import QWidget

from workbench.annotation.edits import accept
from workbench.corpus.review import EVERYTHING, FOCUSES, Doubt, Item, Review, accepted, review
from workbench.gui.editor.navigator import Navigator, Place
from workbench.gui.session.work_session import WorkSession
from workbench.gui.shell.commands import Command
from workbench.gui.shell.tasks import Tasks
from workbench.gui.widgets.builders import STRETCH, button, choice, clipped, column, label, row
from workbench.gui.widgets.item_table import ItemTable

_AROUND = 0.15  # So many seconds are played on each side, since a phone alone is hard to judge.
_NEAR = 0.03  # A selection within so many seconds of a listed word is still at it, since its edges may have moved.
_ADVICE = (
    "Lists the words whose unchecked labels are likeliest to be wrong, and after Train and evaluate, hand labels "
    "that the model doubts."
)


class ReviewPanel(QWidget):
    def __init__(
        self,
        session: WorkSession,
        navigator: Navigator,
        tasks: Tasks,
        suspects: Callable[[], Iterable[Doubt]],
        reveal: Callable[[], object],
    ) -> None:
        super().__init__()
        self._session, self._navigator, self._state, self._tasks = session, navigator, navigator.state, tasks
        self._suspects, self._reveal = suspects, reveal
        self.table, self.status = ItemTable(), label(_ADVICE, "muted", wrap=True)
        self._accepted: set[int] = set()
        self._steps = button("Accept", self.accept), button("Skip", lambda: self.table.step(1))
        self.focus = choice([EVERYTHING, *FOCUSES])
        self.focus.setEditable(True)
        self.focus.setToolTip("Keep to what the study needs. Choose a class of phones, or type labels, such as: p t k")
        self.focus.activated.connect(self.start)
        self.why = label(wrap=True)
        top = row(button("Find doubtful labels", self.start, "primary"), STRETCH, *self._steps)
        within = row(label("Keep to"), self.focus)
        within.setStretch(1, 1)
        self.setLayout(column(top, within, self.table, self.why, self.status, margin=8))
        self.table.chosen.connect(self._visit)
        session.corpus_opened.connect(lambda: self._show([]))
        self._show([])

    def start(self) -> None:
        if self._session.is_ready:
            corpus, suspects = self._session.snapshot(), list(self._suspects())
            focus = self.focus.currentText()
            self._tasks.run("Reviewing", lambda progress: review(corpus, suspects, progress, focus), self._begin)

    def _begin(self, found: Review) -> None:
        self._show(found.items)
        self._reveal()
        advice = "Type or drag to fix; Ctrl+J accepts, Ctrl+U skips and Ctrl+H plays again."
        counts = f"{found.expected_errors:,.0f} of {found.unchecked:,}"
        estimate = f"By the models' own confidence, about {counts} unchecked labels need correcting."
        estimate = estimate if found.unchecked else "No unchecked label of that kind has a model's confidence."
        self.status.setText(f"{estimate} {advice if found.items else 'None stands out.'}")
        self.table.choose(0)

    def _show(self, items: list[Item]) -> None:
        def cells(item: Item) -> list[str]:
            doubt, more = item.doubts[0], f" +{len(item.doubts) - 1} more" * (len(item.doubts) > 1)
            text = f"✓ {item.text}" if id(item) in self._accepted else item.text
            return [
                clipped(text, 14),
                clipped(doubt.reason, 26) + more,
                f"{1 - doubt.confidence:.0%}" if doubt.kind else "high",
                f"{doubt.label.start:.2f}",
                doubt.recording.name,
            ]

        self._accepted.clear()
        self.table.show_items(["Word", "Doubt", "Risk", "At", "Recording"], items, cells)
        self.why.clear()
        self.status.setText(_ADVICE)
        for step in self._steps:
            step.setEnabled(bool(items))

    def _visit(self, item: Item) -> None:
        doubt, (start, end) = item.doubts[0], item.span
        reasons = "; ".join(f"{each.reason} at {each.label.start:.3f} s" for each in item.doubts[:6])
        self.why.setText(f"{doubt.recording.name}: {reasons}.")
        if self._navigator.go_to(Place(doubt.recording, doubt.label.start, doubt.label.end, doubt.tier), play=False):
            self._navigator.editor.play(min(start, doubt.label.start - _AROUND), max(end, doubt.label.start + _AROUND))

    def _is_selected(self, item: Item) -> bool:
        document, (start, end) = self._state.document, self._state.selection
        spans = [item.span, *(doubt.label.span for doubt in item.doubts)]
        is_here = bool(document and document.recording.place == item.doubts[0].recording.place)
        return is_here and any(start <= last + _NEAR and end >= first - _NEAR for first, last in spans)

    def accept(self) -> None:
        """Accept the listed word's doubtful labels, fixed or not; or away from that word, the selected label."""
        item, state = self.table.current, self._state
        if not (item and self._is_selected(item)):
            if (index := state.label_index) is not None:
                state.edit_tier(accept(state.tier, index), "accepting a label")
        else:
            state.edit(accepted(state.annotation, item), "accepting labels")
            self._accepted.add(id(item))
            self.table.viewport().update()
            if item is self.table.items[-1]:
                self.status.setText("That was the last. Ctrl+R lists the next, and File › Save all keeps your work.")
            else:
                self.table.step(1)

    def commands(self) -> list[Command]:
        def current() -> object:
            return self.table.current

        def is_labelling() -> object:
            return current() or self._state.label

        return [
            Command(
                "review",
                "Align",
                "Review doubtful labels",
                self.start,
                "Ctrl+R",
                enabled=lambda: self._session.is_ready,
                starts_group=True,
            ),
            Command("review_accept", "Align", "Accept, and go on", self.accept, "Ctrl+J", enabled=is_labelling),
            Command("review_skip", "Align", "Skip", lambda: self.table.step(1), "Ctrl+U", enabled=current),
            Command(
                "review_listen",
                "Align",
                "Listen again",
                lambda: self._visit(self.table.current),
                "Ctrl+H; Ctrl+Shift+H",
                enabled=current,
            ),
        ]
