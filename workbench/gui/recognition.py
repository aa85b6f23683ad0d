"""Applying recognisers from the window. Heavy modules load in the worker, on first use."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject

import workbench
from workbench.errors import WorkbenchError
from workbench.gui import dialogs
from workbench.gui.commands import Command
from workbench.gui.context import Context
from workbench.gui.editor.lanes import Lane
from workbench.progress import Progress


class Recognition(QObject):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._context, self._models = context, context.models
        self._words: Path | None = None

    def _choose_model(self) -> None:
        if path := dialogs.choose_file(self._context.window, "Use a model", f"{dialogs.MODEL_FILES};;All files (*)"):
            from workbench.formats.model_file import read_model

            kind = read_model(path)[0]
            self._models[kind] = path
            self._context.say(f"{path.name} is now the model in use for {kind}.")

    def _choose_words(self) -> None:
        self._words = dialogs.choose_file(self._context.window, "The words that a recording may hold, one a line")
        self._context.say(
            f"Recognising now ranks the words in {self._words.name}." if self._words else "No word list is in use."
        )

    def _apply_here(self, kind: str) -> None:
        """To the open recording. The result lies in its own layer until it is accepted."""
        assert self._context.state.document
        corpus = self._context.snapshot()
        recording = self._context.state.document.recording
        model = self._models.get(kind)

        words = self._words

        def work(progress: Progress) -> list[Lane]:
            from workbench.gui.result_lanes import model_lanes

            return model_lanes(kind, model, words, corpus, recording, progress)

        self._context.tasks.run(f"Finding {kind}", work, partial(self._context.show_here, kind, recording))

    def _recognise_all(self) -> None:
        if folder := dialogs.choose_folder(self._context.window, "A folder for the recognised TextGrids"):
            self._batch("recognise", folder, model=self._models.get("tiers"), words=self._words)

    def _classify_all(self) -> None:
        form = dialogs.Form(self._context.window, "Classify every vowel", ok="Write a table…")
        network = form.path("Also write networks to", hint="a folder (optional)", folder=True)

        def run() -> None:
            if path := dialogs.choose_target(form, "Table", "vowel-probabilities", dialogs.TABLE_FILES):
                self._batch("classify", path, model=self._models.get("vowels"), network=network.text() or None)

        form.ask(run)

    def _batch(self, command: str, out: Path, **options: Any) -> None:
        corpus = self._context.snapshot()
        self._context.export(out, lambda p: getattr(workbench, command)(corpus, out=out, progress=p, **options))

    def explain(self) -> None:
        from workbench.gui.panels.explanation import ExplanationDialog
        from workbench.vowels.pairwise import PairwiseClassifier

        state = self._context.state
        for lane in (lane for lane in state.lanes if lane.decisions):
            vowel = lane.label_near(sum(state.selection) / 2)
            if (decision := lane.decisions.get(vowel.start)) and isinstance(decision.classifier, PairwiseClassifier):
                ExplanationDialog(self._context.window, decision, vowel.text).show()
                return
        raise WorkbenchError("Select a vowel that the pairwise classifier has a list for.")

    def commands(self) -> list[Command]:
        context = self._context
        ready = partial(Command, enabled=lambda: context.is_ready)
        here = partial(Command, enabled=lambda: context.is_ready and context.state.document)
        return [
            Command("use_model", "Recognise", "Use a model…", self._choose_model),
            here(
                "recognise_here",
                "Recognise",
                "Recognise this recording's tiers",
                partial(self._apply_here, "tiers"),
                starts_group=True,
            ),
            Command("word_list", "Recognise", "Use a word list…", self._choose_words),
            ready("recognise_all", "Recognise", "Recognise every recording…", self._recognise_all),
            here("classify_here", "Vowels", "Classify this recording's vowels", partial(self._apply_here, "vowels")),
            ready("classify_all", "Vowels", "Classify every vowel…", self._classify_all),
            Command(
                "explain",
                "Vowels",
                "Explain the decision",
                self.explain,
                "Ctrl+E",
                enabled=lambda: any(a.decisions for a in context.state.lanes),
            ),
        ]
