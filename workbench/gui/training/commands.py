"""Training and evaluating from the window. Heavy modules load in the worker, on first use."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QPushButton

import workbench
from workbench.corpus.review import Doubt
from workbench.corpus.shelf import Shelf
from workbench.errors import UsageError
from workbench.evaluation import plan
from workbench.gui.editor.navigator import Navigator
from workbench.gui.session.inputs import Inputs
from workbench.gui.session.work_session import WorkSession
from workbench.gui.shell.commands import Command
from workbench.gui.shell.messages import Messages
from workbench.gui.shell.side_panel import SidePanel
from workbench.gui.shell.tasks import Tasks
from workbench.gui.training.results_tab import TAB, ResultsTab
from workbench.gui.training.teaching import Teaching
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.builders import button, empty_state
from workbench.progress import Progress

if TYPE_CHECKING:
    from workbench.commands.models import Model
    from workbench.evaluation.experiment import Evaluation
    from workbench.evaluation.runs import Run

EVALUATING = "Training and evaluating"
_KEEPING = "Keeping the models"


class Training:
    def __init__(
        self,
        session: WorkSession,
        navigator: Navigator,
        side: SidePanel,
        tasks: Tasks,
        messages: Messages,
        show_tutorial: Callable[[], object],
    ) -> None:
        self._session, self._navigator, self._side = session, navigator, side
        self._tasks, self._messages = tasks, messages
        self._options: dict[str, Any] = {}
        advice = "One click trains the recognisers and tests them on speakers that they never heard."
        buttons = button("Train and evaluate", self.evaluate, "primary"), button("Tutorial", show_tutorial)
        side.add(TAB, empty_state("No results yet", advice, *buttons))
        self._evaluation: Evaluation | None = None
        self.results = ResultsTab(session, navigator, side, tasks, messages, self._evaluate_again, self._buttons_for)
        self.teaching = Teaching(session, navigator.state, self.results, tasks, messages)
        self._ran_tables = False
        session.corpus_opened.connect(self._forget)

    def _forget(self) -> None:
        self._evaluation = None
        self._options.clear()

    def _buttons_for(self, run: "Run") -> list[QPushButton]:
        return self.teaching.buttons_for(run)

    def suspects(self) -> list[Doubt]:
        return [*(self._evaluation.suspects() if self._evaluation else ()), *self.teaching.suspects]

    def _has_encoder(self, recipes: Sequence[str], then: Callable[[], object]) -> bool:
        """Return whether the recipes can run now. If they lack the large encoder, offer to get it and `then` go on."""
        if "large" not in recipes:
            return True
        from workbench.encoders.large_weights import WHISPER

        if WHISPER.path():
            return True
        text = (
            f"The large encoder, {WHISPER.name}, is a {WHISPER.megabytes} MB download from huggingface.co. No "
            "audio is sent."
        )
        answer = self._messages.ask(text, ("Download", "Take it from a folder…", "Cancel"))
        folder = (
            dialogs.choose_folder(self._messages.window, "The folder with model.safetensors")
            if "folder" in answer
            else None
        )
        if answer == "Download" or folder:
            self._tasks.run(
                "Getting the encoder", lambda p: workbench.download(source=folder, progress=p), lambda _: then()
            )
        return False

    def evaluate(self, tables: bool = False) -> None:
        if not self._session.is_ready or self._tasks.is_running(EVALUATING):
            return
        if not self._has_encoder(self._options.get("recipes", ()), self.evaluate):
            return
        corpus, options = self._session.snapshot(), dict(self._options)
        options |= {"tables": True, "recipes": (), "features": None} if tables else {}

        def work(progress: Progress) -> tuple["Evaluation", Inputs]:
            progress.report(0, "Loading the recognisers")
            inputs = Inputs.of(corpus)
            return workbench.evaluate(corpus, **options, progress=progress), inputs

        self._ran_tables = tables
        self._tasks.cancel(_KEEPING)
        self._tasks.run(EVALUATING, work, lambda result: self._show(*result))

    def _evaluate_again(self, tier: str = "") -> None:
        if tier:
            self.teaching.teach(tier)
        else:
            self.evaluate(self._ran_tables)

    def _show(self, evaluation: "Evaluation", inputs: Inputs) -> None:
        from workbench.gui.training.results_panel import ResultsPanel

        self._evaluation, panel = evaluation, ResultsPanel(evaluation, self._session.layers, self._navigator.go_to)
        panel.export_wanted.connect(self._export)
        self.results.show(panel, inputs)

        def keep(progress: Progress) -> None:
            """The scores are on screen already, while the models are trained once more on all the labels."""
            from workbench.commands.keep import keep_models, keep_run

            own = Progress(progress.listener, progress.cancelled)  # Its problems have been told once.
            keep_run(inputs.corpus, evaluation, own)
            keep_models(inputs.corpus, evaluation, own.titled(_KEEPING))

        self._tasks.run(_KEEPING, keep, lambda _: None, always=self._session.models_changed.emit)

    def _export(self) -> None:
        """Write the report, unless the labels have changed since they were scored."""
        from workbench.commands.evaluate import write_evaluation

        assert self._evaluation
        evaluation, is_fresh = self._evaluation, self._session.freshness_test(TAB)

        def write(folder: Path, is_current: bool) -> None:
            if is_current:
                work = partial(write_evaluation, evaluation, folder)
                self._tasks.write(folder / "report.html", work, partial(self._session.note_written_to, folder))
            else:
                self._session.mark_stale(TAB)
                self._offer_update()

        if self._session.is_stale(TAB):
            self._offer_update()
        elif folder := dialogs.choose_folder(
            self._messages.window, "A folder for the report and the recognised TextGrids"
        ):
            self._tasks.run(f"Preparing {folder}", lambda _: is_fresh(), partial(write, folder))

    def _offer_update(self) -> None:
        text = "The labels have changed since these scores were computed, so they were not exported."
        if self._messages.ask(text, ("Evaluate again", "Cancel")) != "Cancel":
            self._evaluate_again()

    def _label_sources(self) -> list[str]:
        from workbench.vowels.listeners import POOLED, listener_names

        names = listener_names(self._session.snapshot())
        return ["transcription", POOLED, *names] if names else ["transcription"]

    def _choose_options(self) -> None:
        form = dialogs.Form(self._messages.window, "What to train and evaluate", ok="Train and evaluate")
        old = self._options
        chosen = old.get("recipes", plan.DEFAULT_RECIPES)
        recipes = {
            name: form.check(f"{name}: {about}", name in chosen, "" if number else "Recipes")
            for number, (name, about) in enumerate(plan.DESCRIPTIONS.items())
        }
        features = form.choice("Huckvale's front end", ["both", *plan.FRONT_ENDS], old.get("features") or "both")
        bigram = form.check("Use bigrams", old.get("bigram", False))
        his_bigram = form.check(
            "Also count them over the test words, as Huckvale did", old.get("bigram_sees_test", False)
        )
        folds = form.number("Folds", old.get("folds", 3), 2, 20)
        test = form.path("Or test on", str(old.get("test") or ""), "another folder", folder=True)
        sources = {
            side: form.choice(f"Vowel labels to {side} on", self._label_sources(), old.get(f"{side}_labels", ""))
            for side in ("train", "test")
        }

        def run() -> None:
            if not (names := [name for name, box in recipes.items() if box.isChecked()]):
                raise UsageError("Choose at least one recipe.")
            self._options.update({f"{side}_labels": box.currentText() for side, box in sources.items()})
            self._options.update(
                recipes=names, bigram=bigram.isChecked(), folds=int(folds.value()), test=test.text() or None
            )
            self._options["bigram_sees_test"] = his_bigram.isChecked()
            self._options["features"] = features.currentText() if features.currentIndex() else None
            self.evaluate()

        form.ask(run)

    def _train(self) -> None:
        form = dialogs.Form(
            self._messages.window, "Train a model", "On the whole corpus, to use on other recordings.", "Train…"
        )
        what = form.choice("Model", [f"{kind}: {recipe}" for kind, own in plan.RECIPES_FOR.items() for recipe in own])
        features, bigram = form.choice("Huckvale's front end", plan.FRONT_ENDS), form.check("Use bigrams")
        labels = form.choice("Vowel labels", self._label_sources())

        def run() -> None:
            kind, recipe = what.currentText().split(": ")
            if not self._has_encoder([recipe], self._train):
                return
            if path := dialogs.choose_target(form, "Save the model", kind, dialogs.MODEL_FILES):
                train = partial(
                    workbench.train,
                    recipe=recipe,
                    features=features.currentText(),
                    bigram=bigram.isChecked(),
                    labels=labels.currentText(),
                    out=path,
                )
                corpus = self._session.snapshot()

                def done(_: "Model") -> None:
                    shelf = Shelf(corpus.catalogue.home)
                    shelf.use(kind, shelf.take(path).name)
                    self._session.models_changed.emit()
                    self._messages.say(f"Wrote {path}. It is now the model in use for {kind}, as Models shows.")

                self._tasks.run(
                    "Training",
                    lambda p: train(kind, corpus, progress=p),
                    done,
                )

        form.ask(run)

    def commands(self) -> list[Command]:
        ready = partial(Command, enabled=lambda: self._session.is_ready)
        idle = partial(Command, enabled=lambda: self._session.is_ready and not self._tasks.is_running(EVALUATING))
        return [
            idle("evaluate", "Recognise", "Train and evaluate", self.evaluate, "Ctrl+T"),
            idle("evaluate_options", "Recognise", "Choose what to train…", self._choose_options, "Ctrl+Shift+T"),
            idle("tables", "Recognise", "Run all of Huckvale's experiments", partial(self.evaluate, tables=True)),
            ready("train", "Recognise", "Train a model…", self._train, starts_group=True),
            ready("earlier_runs", "Recognise", "Earlier runs…", self.results.choose_runs),
            *self.teaching.commands(),
        ]
