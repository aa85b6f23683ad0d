"""Walking the corpus from its most doubtful label, by keyboard: listen, accept, fix or skip."""

from collections.abc import Callable, Iterable

from PySide6.QtWidgets import QWidget

from workbench.corpus.review import Doubt, accepted, review_queue
from workbench.gui.editor.navigator import Navigator, Place
from workbench.gui.session.work_session import WorkSession
from workbench.gui.shell.commands import Command
from workbench.gui.shell.tasks import Tasks
from workbench.gui.widgets.builders import STRETCH, button, column, label, row
from workbench.gui.widgets.item_table import ItemTable

_AROUND = 0.15  # So many seconds are played on each side, since a phone alone is hard to judge.
_ADVICE = (
    "Lists unchecked model labels, least confident first, and after Train and evaluate, hand labels that "
    "the model doubts."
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
        top = row(button("Find doubtful labels", self.start, "primary"), STRETCH, *self._steps)
        self.setLayout(column(top, self.table, self.status, margin=8))
        self.table.chosen.connect(self._visit)
        session.corpus_opened.connect(lambda: self._show([]))
        self._show([])

    def start(self) -> None:
        if self._session.is_ready:
            corpus, suspects = self._session.snapshot(), list(self._suspects())
            self._tasks.run("Reviewing", lambda progress: review_queue(corpus, suspects, progress), self._begin)

    def _begin(self, doubts: list[Doubt]) -> None:
        self._show(doubts)
        self._reveal()
        advice = "Type or drag to fix; Ctrl+J accepts, Ctrl+U skips and Ctrl+Shift+H plays again."
        self.status.setText(f"{len(doubts):,} to review. {advice}" if doubts else "Nothing is in doubt.")
        self.table.choose(0)

    def _show(self, doubts: list[Doubt]) -> None:
        def cells(doubt: Doubt) -> list[str]:
            return [
                f"✓ {doubt.label.text}" if id(doubt) in self._accepted else doubt.label.text,
                doubt.word,
                "" if doubt.reason == "unchecked" else f"{doubt.confidence:.0%}",
                doubt.reason,
                doubt.recording.name,
            ]

        self._accepted.clear()
        self.table.show_items(["Label", "Word", "Sure", "Doubt", "Recording"], doubts, cells)
        self.status.setText(_ADVICE)
        for step in self._steps:
            step.setEnabled(bool(doubts))

    def _visit(self, doubt: Doubt) -> None:
        if self._navigator.go_to(Place(doubt.recording, doubt.label.start, doubt.label.end, doubt.tier), play=False):
            self._navigator.editor.play(doubt.label.start - _AROUND, doubt.label.end + _AROUND)

    def accept(self) -> None:
        """Accept the label as it is now, fixed or not, as one edit that can be undone."""
        doubt, state = self.table.current, self._state
        if doubt and state.document and state.document.recording.place == doubt.recording.place:
            state.edit(accepted(state.annotation, doubt), "accepting a label")
            self._accepted.add(id(doubt))
            self.table.viewport().update()
            if doubt is self.table.items[-1]:
                self.status.setText("That was the last. File › Save all keeps your work.")
            else:
                self.table.step(1)

    def commands(self) -> list[Command]:
        def current() -> object:
            return self.table.current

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
            Command("review_accept", "Align", "Accept, and go on", self.accept, "Ctrl+J", enabled=current),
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
