"""After each correction the model adapts in the background, and its untouched proposals in view are made afresh."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer

from workbench.annotation.finished import is_learner
from workbench.annotation.model import Annotation, Tier
from workbench.corpus.document import Document
from workbench.errors import WorkbenchError
from workbench.gui.editor.editor import Editor
from workbench.gui.session.work_session import WorkSession
from workbench.gui.shell.commands import Command, toggle
from workbench.gui.shell.tasks import Tasks
from workbench.gui.widgets.builders import boxed, button, label, row
from workbench.progress import Progress

if TYPE_CHECKING:
    from workbench.commands.refresh import Learner
    from workbench.evaluation.scorecard import Scorecard

LEARNING = "learning from your corrections"
_QUIET_MS = 500  # Learning starts once no edit has come for so long.
_AROUND, _LONGEST = 10.0, 60.0  # Proposals are refreshed so many seconds beyond the view, and over at most so many.
_MOVED = 0.002  # A boundary that moves by fewer seconds is not counted as changed.


def _handwork(tier: Tier) -> object:
    return tier.labels.where(~tier.is_untouched), tier.finished


def _changes(before: Tier, after: Tier) -> int:
    """How many boundaries or labels are new or gone."""
    old, new = ({(round(a.start / _MOVED / 2), a.text) for a in tier.labels} for tier in (before, after))
    return max(len(new - old), len(old - new))


class LiveLearning:
    def __init__(self, session: WorkSession, editor: Editor, tasks: Tasks) -> None:
        self._session, self._state, self._tasks = session, editor.state, tasks
        self._learner: Learner | None = None
        self._cards: dict[str, Scorecard] = {}  # These are by the tier's name without its speaker's.
        self._proposed: dict[str, Tier] = {}  # Each tier of the open recording is here as the model last saw it.
        self._unlearnt: set[str] = set()
        self.timer = QTimer(editor, interval=_QUIET_MS, singleShot=True)
        self.timer.timeout.connect(self._learn)
        self.report, self._undo_button = label(role="muted", wrap=True), button("Undo", self._undo)
        bar = row(self.report, self._undo_button, margin=4)
        bar.setStretch(0, 1)
        self.strip = boxed(bar)
        self.strip.hide()
        editor.add_footer(self.strip)
        self._state.opened.connect(self._start)
        self._state.edited.connect(self._notice)
        session.corpus_opened.connect(self._forget)

    def _forget(self) -> None:
        self._learner = None
        self._cards.clear()
        self._start()

    def _start(self) -> None:
        self.timer.stop()
        self._tasks.cancel(LEARNING)
        self._unlearnt.clear()
        self._proposed = {tier.name: tier for tier in self._state.annotation.tiers if is_learner(tier)}
        self.strip.hide()

    def _notice(self) -> None:
        document = self._state.document
        self._undo_button.setVisible(self._is_last_step())
        if not document or not self._state.preferences.values.learns_as_you_correct:
            return
        if document.history.undone:  # Whoever is undoing wants no new step, which would end their redoing.
            self._start()
            return
        for tier in filter(is_learner, document.annotation.tiers):
            seen = self._proposed.setdefault(tier.name, tier)
            if seen is not tier and _handwork(seen) == _handwork(tier):
                self._proposed[tier.name] = tier
            elif seen is not tier:
                self.timer.start()

    def _is_last_step(self) -> bool:
        steps = self._state.document.history.done if self._state.document else []
        return bool(steps and steps[-1].description == LEARNING)

    def _undo(self) -> None:
        if self._state.document and self._is_last_step():
            self._state.document.undo()
            self._state.refresh()

    def _score(self, document: Document) -> None:
        """Judge the model by what has been corrected, before it learns from that."""
        from workbench.evaluation.scorecard import Scorecard

        for tier in filter(is_learner, document.annotation.tiers):
            if (seen := self._proposed.get(tier.name)) and _handwork(seen) != _handwork(tier):
                self._cards.setdefault(tier.bare_name, Scorecard()).add(seen, tier)
                self._unlearnt.add(tier.name)
            self._proposed[tier.name] = tier

    def _learn(self) -> None:
        state, document = self._state, self._state.document
        if not document or not self._session.is_ready:
            return
        if self._tasks.is_running(LEARNING) or state.annotation is not document.annotation:  # A drag is under way.
            self.timer.start()
            return
        self._score(document)
        names = self._unlearnt & {
            tier.name for tier in document.annotation.tiers if not tier.is_untouched.all() or tier.finished
        }
        if not names or document.history.undone:
            return
        name, before, cursor, corpus = min(names), document.annotation, state.selection, self._session.snapshot()
        middle, reach = sum(state.view) / 2, min(_LONGEST / 2, (state.view[1] - state.view[0]) / 2 + _AROUND)
        span = max(before.start, middle - reach), min(before.end, middle + reach)

        def work(progress: Progress) -> Annotation | str:
            from workbench.commands.refresh import Learner

            self._learner = learner = self._learner or Learner()
            quiet = Progress(cancelled=progress.cancelled)  # Nobody asked for this work, so it must open no box.
            try:
                return learner.refreshed(corpus, document.recording, name, span, cursor, quiet)
            except WorkbenchError as error:
                return str(error)

        def done(after: Annotation | str) -> None:
            if state.document is not document or document.history.undone:
                return
            if state.annotation is not before or (isinstance(after, Annotation) and self._disturbs(after, cursor)):
                self.timer.start()
                return
            self._unlearnt.discard(name)
            self._apply(before[name], after)
            if self._unlearnt:
                self.timer.start()

        self._tasks.run(LEARNING, work, done, quiet=True)

    def _disturbs(self, after: Annotation, cursor: tuple[float, float]) -> bool:
        """Whether the selection has since moved onto something that would change."""
        now = self._state.selection
        pairs = zip(self._state.annotation.tiers, after.tiers, strict=False)
        return now != cursor and any(
            [a[:3] for a in old.between(now[0] - 1e-6, now[1] + 1e-6) if a.text]
            != [a[:3] for a in new.between(now[0] - 1e-6, now[1] + 1e-6) if a.text]
            for old, new in pairs
        )

    def _apply(self, before: Tier, after: Annotation | str) -> None:
        if isinstance(after, str):
            said = f"Nothing was learnt. {after}"
        elif count := _changes(before, after[before.name]):
            self._proposed |= {tier.name: tier for tier in after.tiers if is_learner(tier)}
            self._state.edit(after, LEARNING)
            said = f"Learnt from your corrections: {count:,} of the proposals on “{before.name}” changed."
        else:
            said = "Learnt from your corrections: the proposals in view stand."
        card = self._cards.get(before.bare_name)
        self.report.setText(f"{said} {card.summary if card else ''}".strip())
        self._undo_button.setVisible(self._is_last_step())
        self.strip.show()

    def commands(self) -> list[Command]:
        return [toggle(self._state.preferences, "learns_as_you_correct", "Align", "Learn as I correct")]
