"""Aligning from the window, and learning from what the user then corrects."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import workbench
from workbench.annotation.edits import EditError
from workbench.annotation.model import Annotation, Role, Tier
from workbench.annotation.results import counterpart
from workbench.corpus.speaker_channels import speech_in
from workbench.gui.editor.editor import Editor
from workbench.gui.session.lanes import Lane
from workbench.gui.session.work_session import WorkSession
from workbench.gui.shell.commands import Command
from workbench.gui.shell.messages import Messages
from workbench.gui.shell.tasks import Tasks
from workbench.gui.widgets.builders import boxed, button, label, row
from workbench.progress import Progress

if TYPE_CHECKING:
    from workbench.commands.learn import Learnt


def _lane_above(annotation: Annotation, proposed: Tier) -> str:
    """Return the name of the tier that a proposal would join, or else that of its speaker's utterances."""
    above = counterpart(annotation, proposed)
    if not above and proposed.speaker:
        above = annotation.by_speaker(Role.UTTERANCES).get(proposed.speaker)
    return above.name if above else ""


class Aligning:
    def __init__(self, session: WorkSession, editor: Editor, tasks: Tasks, messages: Messages) -> None:
        self._session, self._state, self._tasks, self._messages = session, editor.state, tasks, messages
        self._proposal: tuple[Path, list[Tier]] | None = None
        advice = label("The grey lanes are the aligner's proposal. Accept them to correct them.", wrap=True)
        bar = row(advice, button("Accept", self._accept, "primary"), button("Discard", self._withdraw), margin=6)
        bar.setStretch(0, 1)
        self.offer = boxed(bar)
        self.offer.setProperty("role", "notice")
        self.offer.hide()
        editor.add_banner(self.offer)
        self._state.opened.connect(lambda: self.offer.setVisible(self._has_proposal()))
        session.corpus_opened.connect(self._withdraw)

    def _align_here(self) -> None:
        document = self._state.document
        assert document
        corpus, recording = self._session.snapshot(), document.recording

        def work(progress: Progress) -> list[Tier]:
            from workbench.commands.align import propose_alignment

            return propose_alignment(corpus, recording, None, progress)

        def show(tiers: list[Tier]) -> None:
            self._proposal = recording.place, tiers
            own = document.annotation
            lanes = [Lane(f"aligned {tier.bare_name}", tier, under=_lane_above(own, tier)) for tier in tiers]
            self._session.layers.show_for("aligner", recording, lanes)
            self.offer.setVisible(self._has_proposal())
            self._messages.say(" ".join(task.progress.notes))

        task = self._tasks.run("Aligning", work, show)

    def _has_proposal(self) -> bool:
        return bool(
            self._proposal and self._state.document and self._proposal[0] == self._state.document.recording.place
        )

    def _accept(self) -> None:
        assert self._proposal
        self._state.accept(self._proposal[1], "accepting the alignment")
        self._withdraw()

    def _withdraw(self) -> None:
        self._proposal = None
        self.offer.hide()
        self._session.layers.remove("aligner")
        self._state.selected.emit()

    def _realign(self) -> None:
        state, corpus = self._state, self._session.snapshot()
        document, before, audio = state.document, state.annotation, state.audio
        index, (start, end) = state.tier_index, state.selection
        if state.tier.is_points:
            raise EditError("Select intervals to align.")

        def apply(after: Annotation) -> None:
            if state.document is document and state.annotation is before:
                state.edit(after, "aligning")
            else:
                self._messages.say("The labels changed meanwhile, so the alignment was not used.")

        def work(progress: Progress) -> Annotation:
            from workbench.alignment.selection import align_selection
            from workbench.commands.align import corpus_aligner

            voice = audio
            if document and not audio.channel:  # A channel that has been chosen in the editor is kept.
                found = corpus.catalogue.found_channels(document.recording, speech_in(before), progress)
                voice = corpus.catalogue.audio(document.recording, before.tiers[index].speaker, found)
            return align_selection(corpus_aligner(corpus, None), voice, before, index, (start, end), progress)

        self._tasks.run("Aligning", work, apply)

    def _align_all(self) -> None:
        text = "Add words and phones to every recording's TextGrid, from its transcript?\n\n"
        text += "They are marked as model-labelled. Whatever a person has made, corrected or checked stays as it is."
        if self._messages.ask(text, ("Align", "Cancel")) != "Align":
            return
        corpus = self._session.snapshot()

        def work(progress: Progress) -> int:
            from workbench.commands.in_place import align_in_place

            return align_in_place(corpus, None, progress)

        def done(count: int) -> None:
            self._messages.say(" ".join([f"Aligned {count:,} recordings.", *task.progress.notes]))

        task = self._tasks.run("Aligning every recording", work, done, always=self._session.note_rewritten)

    def _learn(self) -> None:
        corpus = self._session.snapshot()

        def work(progress: Progress) -> "Learnt":
            from workbench.commands.keep import keep_aligner

            learnt = workbench.learn(corpus, redo=True, progress=progress)
            if learnt.is_better:
                progress.note(f"It is kept as “{keep_aligner(corpus, learnt).name}”, and listed under Models.")
            return learnt

        def show(learnt: "Learnt") -> None:
            from workbench.gui.widgets.tables import show_tables

            self._session.models_changed.emit()
            show_tables(
                self._messages.window, "Learning from your corrections", [learnt.table], task.progress.notes
            ).resize(520, 260)

        task = self._tasks.run(
            "Learning",
            work,
            show,
            always=self._session.note_rewritten,
        )

    def commands(self) -> list[Command]:
        ready = partial(Command, enabled=lambda: self._session.is_ready)
        return [
            Command(
                "align_here",
                "Align",
                "Align this recording",
                self._align_here,
                "Ctrl+Shift+D",
                "align",
                lambda: self._session.is_ready and self._state.document,
                starts_group=True,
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
                enabled=lambda: self._session.is_ready and self._state.lane,
            ),
            ready("align_all", "Align", "Align every recording…", self._align_all),
            ready("learn", "Align", "Learn from my corrections", self._learn, starts_group=True),
        ]
