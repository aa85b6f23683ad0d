"""Aligning from the window, and learning from what the user then corrects."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

import workbench
from workbench.annotation.edits import EditError
from workbench.annotation.model import Annotation, Tier
from workbench.gui import dialogs
from workbench.gui.commands import Command
from workbench.gui.context import Context
from workbench.gui.editor.lanes import Lane
from workbench.gui.widgets import boxed, button, label, row
from workbench.progress import Progress

if TYPE_CHECKING:
    from workbench.commands.learn import Learnt


class Aligning(QObject):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._context, self._state = context, context.state
        self._proposal: tuple[Path, list[Tier]] | None = None
        advice = label("The grey lanes are the aligner's proposal. Accept them to correct them.", wrap=True)
        bar = row(advice, button("Accept", self._accept, "primary"), button("Discard", self._withdraw), margin=6)
        bar.setStretch(0, 1)
        self.offer = boxed(bar)
        self.offer.setProperty("role", "notice")
        self.offer.hide()
        context.editor.add_banner(self.offer)
        context.state.opened.connect(lambda: self.offer.setVisible(self._has_proposal()))
        context.corpus_opened.connect(self._withdraw)

    def _model(self) -> Path | None:
        return self._context.models.get("aligner")

    def _align_here(self) -> None:
        assert self._state.document
        corpus, recording, model = self._context.snapshot(), self._state.document.recording, self._model()

        def work(progress: Progress) -> list[Tier]:
            from workbench.commands.align import propose_alignment

            return propose_alignment(corpus, recording, model, progress)

        def show(tiers: list[Tier]) -> None:
            self._proposal = recording.audio, tiers
            # Each lies under the tier that it would replace, or else under its speaker's.
            places = (tier.name if self._state.annotation.find(tier.name) else tier.speaker for tier in tiers)
            lanes = [
                Lane(f"aligned {tier.bare_name}", tier, under=place) for tier, place in zip(tiers, places, strict=True)
            ]
            self._context.show_here("aligner", recording, lanes)
            self.offer.setVisible(self._has_proposal())
            self._context.say(" ".join(task.progress.notes))

        task = self._context.tasks.run("Aligning", work, show)

    def _has_proposal(self) -> bool:
        return bool(
            self._proposal and self._state.document and self._proposal[0] == self._state.document.recording.audio
        )

    def _accept(self) -> None:
        assert self._proposal
        self._state.accept(self._proposal[1], "accepting the alignment")
        self._withdraw()

    def _withdraw(self) -> None:
        self._proposal = None
        self.offer.hide()
        self._context.show_results("aligner", None)
        self._state.selected.emit()

    def _realign(self) -> None:
        state, corpus, model = self._state, self._context.snapshot(), self._model()
        document, before, audio = state.document, state.annotation, state.audio
        index, (start, end) = state.tier_index, state.selection
        if state.tier.is_points:
            raise EditError("Select intervals to align.")

        def apply(after: Annotation) -> None:
            if state.document is document and state.annotation is before:
                state.edit(after, "aligning")
            else:
                self._context.say("The labels changed meanwhile, so the alignment was not used.")

        def work(progress: Progress) -> Annotation:
            from workbench.alignment.selection import align_selection
            from workbench.commands.align import corpus_aligner

            return align_selection(corpus_aligner(corpus, model), audio, before, index, (start, end), progress)

        self._context.tasks.run("Aligning", work, apply)

    def _align_all(self) -> None:
        text = "Add words and phones to every recording's TextGrid, from its transcript?\n\n"
        text += "They are marked as model-labelled. Whatever a person has made, corrected or checked stays as it is."
        if dialogs.ask(self._context.window, text, ("Align", "Cancel")) != "Align":
            return
        corpus, model = self._context.snapshot(), self._model()

        def work(progress: Progress) -> int:
            from workbench.commands.in_place import align_in_place

            return align_in_place(corpus, model, progress)

        def done(count: int) -> None:
            self._context.labels_rewritten()
            self._context.say(" ".join([f"Aligned {count:,} recordings.", *task.progress.notes]))

        task = self._context.tasks.run("Aligning every recording", work, done)

    def _learn(self) -> None:
        corpus, model = self._context.snapshot(), self._model()
        path = corpus.conventions.own_aligner_target

        def show(learnt: "Learnt") -> None:
            from workbench.gui.panels.tables_dialog import show_tables

            self._context.models["aligner"] = path
            self._context.labels_rewritten()
            show_tables(
                self._context.window, "Learning from your corrections", [learnt.table], task.progress.notes
            ).resize(520, 260)

        task = self._context.tasks.run(
            "Learning", lambda p: workbench.learn(corpus, model=model, redo=True, out=path, progress=p), show
        )

    def commands(self) -> list[Command]:
        context = self._context
        ready = partial(Command, enabled=lambda: context.is_ready)
        return [
            Command(
                "align_here",
                "Align",
                "Align this recording",
                self._align_here,
                "Ctrl+Shift+D",
                "align",
                lambda: context.is_ready and context.state.document,
            ),
            Command(
                "accept_alignment",
                "Align",
                "Accept the alignment",
                self._accept,
                "Ctrl+Shift+A",
                enabled=self._has_proposal,
            ),
            Command(
                "realign",
                "Align",
                "Align the selected intervals",
                self._realign,
                "Ctrl+D",
                enabled=lambda: context.is_ready and context.state.lane,
            ),
            ready("align_all", "Align", "Align every recording…", self._align_all),
            ready("learn", "Align", "Learn from my corrections", self._learn, starts_group=True),
        ]
