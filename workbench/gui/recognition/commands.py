"""Applying recognisers from the window. Heavy modules load in the worker, on first use."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import workbench
from workbench.corpus.corpus import Corpus
from workbench.corpus.recordings import Recording
from workbench.errors import WorkbenchError
from workbench.gui.editor.result_lanes import network_lane, tier_lanes, vowel_lane, word_lane
from workbench.gui.editor.state import EditorState
from workbench.gui.session.lanes import Lane
from workbench.gui.session.work_session import WorkSession
from workbench.gui.shell.commands import Command
from workbench.gui.shell.messages import Messages
from workbench.gui.shell.tasks import Tasks
from workbench.gui.widgets import dialogs
from workbench.progress import Progress

_EXPLAINED = "pairwise"  # Only this recipe can say why it decided as it did.


class Recognition:
    def __init__(self, session: WorkSession, state: EditorState, tasks: Tasks, messages: Messages) -> None:
        self._session, self._state, self._tasks, self._messages = session, state, tasks, messages
        self._words: Path | None = None

    def _choose_words(self) -> None:
        self._words = dialogs.choose_file(self._messages.window, "The words that a recording may hold, one a line")
        self._messages.say(
            f"Recognising now ranks the words in {self._words.name}." if self._words else "No word list is in use."
        )

    def _apply_here(self, kind: str, find: Callable[[Corpus, Recording, Progress], list[Lane]]) -> None:
        """Apply a model to the open recording. The result lies in its own layer until it is accepted."""
        assert self._state.document
        corpus, recording = self._session.snapshot(), self._state.document.recording
        show = partial(self._session.layers.show_for, kind, recording)
        self._tasks.run(f"Finding {kind}", partial(find, corpus, recording), show)

    def _recognise_here(self) -> None:
        words = self._words

        def find(corpus: Corpus, recording: Recording, progress: Progress) -> list[Lane]:
            from workbench.commands.one_recording import recognise_recording

            lanes = []
            for found in recognise_recording(corpus, recording, None, words, progress):
                if found.words:
                    lanes.append(word_lane(found.utterance, found.words))
                lanes += tier_lanes(found.model, found.utterance, found.tiers, found.references)
            return lanes

        self._apply_here("tiers", find)

    def _classify_here(self) -> None:
        def find(corpus: Corpus, recording: Recording, progress: Progress) -> list[Lane]:
            from workbench.commands.one_recording import classify_recording

            lanes = []
            for found in classify_recording(corpus, recording, None, progress):
                if found.vowels:
                    lanes.append(vowel_lane(found.model, found.utterance, found.vowels))
                if found.arcs:
                    lanes.append(network_lane(found.utterance, found.arcs))
            return lanes

        self._apply_here("vowels", find)

    def _recognise_all(self) -> None:
        if folder := dialogs.choose_folder(self._messages.window, "A folder for the recognised TextGrids"):
            corpus, words = self._session.snapshot(), self._words
            self._tasks.write(
                folder,
                lambda progress: workbench.recognise(corpus, words=words, out=folder, progress=progress),
                always=partial(self._session.note_written_to, folder),
            )

    def _classify_all(self) -> None:
        form = dialogs.Form(self._messages.window, "Classify every vowel", ok="Write a table…")
        network = form.path("Also write networks to", hint="a folder (optional)", folder=True)

        def run() -> None:
            if path := dialogs.choose_target(form, "Table", "vowel-probabilities", dialogs.TABLE_FILES):
                corpus, folder = self._session.snapshot(), network.text() or None
                self._tasks.write(
                    path,
                    lambda progress: workbench.classify(corpus, network=folder, out=path, progress=progress),
                )

        form.ask(run)

    def _lane_to_explain(self) -> Lane | None:
        """Return the result that was clicked or listed. Failing that, take the selected tier's pairwise result."""
        state = self._state
        if state.result:
            return state.result
        under = state.lane.title if state.lane else ""
        lanes = [lane for lane in state.lanes if lane.rankings and lane.title == (state.listed_result or _EXPLAINED)]
        return min(lanes, key=lambda lane: (lane.under != under, not lane.decisions), default=None)

    def explain(self) -> None:
        from workbench.gui.recognition.explanation import ExplanationDialog
        from workbench.vowels.pairwise import PairwiseClassifier

        if not (lane := self._lane_to_explain()) or not lane.rankings:
            raise WorkbenchError("Select a vowel that the pairwise classifier has a list for.")
        vowel = lane.label_near(sum(self._state.selection) / 2)
        if not (decision := lane.decisions.get(vowel.start)) or not isinstance(decision.classifier, PairwiseClassifier):
            raise WorkbenchError(
                f"This result of “{lane.title}” has no explanation. Only the lists that the pairwise classifier "
                "makes in Train and evaluate have one."
            )
        ExplanationDialog(self._messages.window, decision, vowel.text).show()

    def commands(self) -> list[Command]:
        ready = partial(Command, enabled=lambda: self._session.is_ready)
        here = partial(Command, enabled=lambda: self._session.is_ready and self._state.document)
        return [
            here(
                "recognise_here",
                "Recognise",
                "Recognise this recording's tiers",
                self._recognise_here,
                starts_group=True,
            ),
            Command("word_list", "Recognise", "Use a word list…", self._choose_words),
            ready("recognise_all", "Recognise", "Recognise every recording…", self._recognise_all),
            here("classify_here", "Vowels", "Classify this recording's vowels", self._classify_here),
            ready("classify_all", "Vowels", "Classify every vowel…", self._classify_all),
            Command(
                "explain",
                "Vowels",
                "Explain the decision",
                self.explain,
                "Ctrl+E",
                enabled=lambda: any(lane.rankings for lane in self._state.lanes),
            ),
        ]
