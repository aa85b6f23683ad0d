"""Teaching a tier from the window, and marking the stretches that teach."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QPushButton

from workbench.annotation.edits import EditError
from workbench.annotation.finished import is_teachable, with_mark
from workbench.annotation.model import Tier
from workbench.annotation.tiling import fitted
from workbench.corpus.corpus import Corpus
from workbench.corpus.document import Document
from workbench.corpus.review import Doubt
from workbench.corpus.shelf import TAUGHT, Shelf
from workbench.errors import WorkbenchError
from workbench.gui.editor.state import EditorState
from workbench.gui.session.inputs import Inputs
from workbench.gui.session.work_session import WorkSession
from workbench.gui.shell.commands import Command
from workbench.gui.shell.messages import Messages
from workbench.gui.shell.tasks import Tasks
from workbench.gui.training.results_tab import ResultsTab
from workbench.gui.widgets.builders import button
from workbench.progress import Progress

if TYPE_CHECKING:
    from workbench.evaluation.runs import Run
    from workbench.teaching.model import TaughtModel

_FOLDS = 3


def _model_of(corpus: Corpus, tier: str) -> "TaughtModel":
    from workbench.commands.models import load_model
    from workbench.teaching.model import TaughtModel

    path = Shelf(corpus.catalogue.home).in_use(TAUGHT + tier)
    if not path or not isinstance(model := load_model(path), TaughtModel):
        raise WorkbenchError(f"No model of “{tier}” is in use. Teach the tier first, or choose one under Models.")
    return model


class Teaching:
    def __init__(
        self, session: WorkSession, state: EditorState, results: ResultsTab, tasks: Tasks, messages: Messages
    ) -> None:
        self._session, self._state, self._results = session, state, results
        self._tasks, self._messages = tasks, messages
        self.suspects: list[Doubt] = []
        session.corpus_opened.connect(self.suspects.clear)

    def teach(self, tier: str) -> None:
        """Score the tier, keep its model, and propose its labels in the open recording."""
        corpus = self._session.snapshot()

        def work(progress: Progress) -> tuple["Run", Inputs, list[Doubt]]:
            progress.report(0, "Loading the recognisers")
            from workbench.commands.keep import keep_models, keep_run
            from workbench.commands.teach import evaluate_tier

            inputs, evaluation = Inputs.of(corpus), evaluate_tier(corpus, None, tier, _FOLDS, progress)
            keep_models(corpus, evaluation, progress)
            return keep_run(corpus, evaluation, progress), inputs, evaluation.suspects()

        def done(result: tuple["Run", Inputs, list[Doubt]]) -> None:
            run, inputs, self.suspects[:] = result
            self._results.show_run(run, inputs)
            self._session.models_changed.emit()
            self.propose_here(run)

        self._tasks.run("Teaching", work, done)

    def propose_here(self, run: "Run") -> None:
        document, corpus, tier = self._state.document, self._session.snapshot(), run.tier
        if not document:
            return

        def work(progress: Progress) -> list[Tier]:
            from workbench.commands.teach import proposals

            return proposals(corpus, document.recording, _model_of(corpus, tier), progress)

        self._tasks.run(f"Finding “{tier}”", work, partial(self._add, run, document))

    def _add(self, run: "Run", document: Document, tiers: list[Tier]) -> None:
        from workbench.commands.refresh import with_proposals

        if self._state.document is not document:
            return
        merged = fitted(with_proposals(document.annotation, tiers), document.audio.duration)[0]
        self._state.edit(merged, "adding proposals")
        self._results.look_again(run)
        own = (merged[each.name] for each in tiers)
        count = sum(int((each.is_untouched & (each.labels.has_text() | each.is_points)).sum()) for each in own)
        found = f"Proposals have dashed edges, and number {count:,}. Correct them, and the model learns."
        self._messages.say(found if count else "Nothing was found outside the finished stretches.")

    def _propose_everywhere(self, run: "Run") -> None:
        tier = run.tier
        text = f"Add proposals to “{tier}” in every recording?\n\n"
        text += "They are marked as model-labelled, and go only where nobody has finished."
        if self._messages.ask(text, ("Add", "Cancel")) != "Add":
            return
        corpus = self._session.snapshot()

        def work(progress: Progress) -> int:
            from workbench.commands.in_place import propose_in_place

            return propose_in_place(corpus, _model_of(corpus, tier), progress)

        def done(count: int) -> None:
            self._messages.say(" ".join([f"Labelled {count:,} recordings.", *task.progress.notes[:3]]))

        def catch_up() -> None:
            self._session.note_rewritten()
            self._results.look_again(run)

        task = self._tasks.run(f"Finding “{tier}” everywhere", work, done, always=catch_up)

    def buttons_for(self, run: "Run") -> list[QPushButton]:
        if not run.tier:
            return []
        here = button("Label this recording", partial(self.propose_here, run), "primary")
        return [here, button("Label all…", partial(self._propose_everywhere, run))]

    def _mark(self, is_finished: bool) -> None:
        state, (start, end) = self._state, self._state.selection
        if end <= start:
            raise EditError("Select the stretch first.")
        tier = with_mark(state.tier, state.annotation, (start, end), is_finished)
        state.edit_tier(tier, f"marking a stretch as {'finished' if is_finished else 'unfinished'}")

    def commands(self) -> list[Command]:
        state = self._state

        def is_own() -> bool:
            return bool(state.lane and not state.result)

        def can_teach() -> bool:
            return self._session.is_ready and is_own() and is_teachable(state.tier)

        return [
            Command(
                "teach_tier",
                "Tier",
                "Teach this tier",
                lambda: self.teach(state.tier.bare_name),
                "Ctrl+Shift+L",
                enabled=can_teach,
                starts_group=True,
            ),
            Command(
                "mark_finished",
                "Tier",
                "Mark the selection as finished",
                partial(self._mark, True),
                "Ctrl+Shift+K",
                enabled=is_own,
            ),
            Command(
                "mark_unfinished",
                "Tier",
                "Mark the selection as unfinished",
                partial(self._mark, False),
                enabled=is_own,
            ),
        ]
