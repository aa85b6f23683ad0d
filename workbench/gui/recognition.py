"""Training, evaluating and applying recognisers from the window. Heavy modules load in the worker, on first use."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject

import workbench
from workbench.errors import UsageError, WorkbenchError
from workbench.evaluation import plan
from workbench.gui import dialogs
from workbench.gui.commands import Command
from workbench.gui.context import Context
from workbench.gui.editor.lanes import Lane
from workbench.gui.side_panel import SidePanel
from workbench.gui.widgets import button, empty_state
from workbench.progress import Progress

if TYPE_CHECKING:
    from workbench.commands.models import Model
    from workbench.evaluation.experiment import Evaluation

EVALUATING = "Training and evaluating"
MODEL_FILES = "Workbench model (*.model)"


class Recognition(QObject):
    def __init__(self, context: Context, side: SidePanel) -> None:
        super().__init__(context)
        self._context, self._side = context, side
        self._options: dict[str, Any] = {}
        self._words: Path | None = None
        self._models: dict[str, Path] = {}
        advice = "One click trains the recognisers and tests them on speakers that they never heard."
        side.add(
            "Results", empty_state("No results yet", advice, button("Train and evaluate", self.evaluate, "primary"))
        )
        self.evaluation: Evaluation | None = None
        context.corpus_opened.connect(self._forget)

    def _forget(self) -> None:
        self.evaluation = None
        self._options.clear()
        self._models.clear()

    def _has_encoder(self, recipes: Sequence[str], then: Callable[[], object]) -> bool:
        """Whether the recipes can run now. If they need the large encoder, offer to get it and `then` go on."""
        if "large" not in recipes:
            return True
        from workbench.learning.encoders import LARGE_MEGABYTES, LARGE_NAME, large_weights

        if large_weights():
            return True
        text = (
            f"The large encoder, {LARGE_NAME}, is a {LARGE_MEGABYTES} MB download from huggingface.co. No "
            "audio is sent."
        )
        answer = dialogs.ask(self._context.window, text, ("Download", "Take it from a folder…", "Cancel"))
        folder = (
            dialogs.choose_folder(self._context.window, "The folder with model.safetensors")
            if "folder" in answer
            else None
        )
        if answer == "Download" or folder:
            self._context.tasks.run(
                "Getting the encoder", lambda p: workbench.download(source=folder, progress=p), lambda _: then()
            )
        return False

    def evaluate(self, tables: bool = False) -> None:
        if not self._context.is_ready or self._context.tasks.is_running(EVALUATING):
            return
        if not self._has_encoder(self._options.get("recipes", ()), self.evaluate):
            return
        corpus, options = self._context.snapshot(), dict(self._options)
        options |= {"tables": True, "recipes": (), "features": None} if tables else {}

        def work(progress: Progress) -> "Evaluation":
            progress.report(0, "Loading the recognisers")
            return workbench.evaluate(corpus, **options, progress=progress)

        def show(evaluation: "Evaluation") -> None:
            from workbench.gui.panels.results_panel import ResultsPanel

            self.evaluation = evaluation
            self._side.fill("Results", ResultsPanel(self._context, evaluation))

        self._context.tasks.run(EVALUATING, work, show)

    def _label_sources(self) -> list[str]:
        from workbench.vowels.listeners import POOLED, listener_names

        names = listener_names(self._context.snapshot())
        return ["transcription", *[POOLED] * bool(names), *names]

    def _choose_options(self) -> None:
        form, old = (
            dialogs.Form(self._context.window, "What to train and evaluate", ok="Train and evaluate"),
            self._options,
        )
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
            self._context.window, "Train a model", "On the whole corpus, to use on other recordings.", "Train…"
        )
        what = form.choice("Model", [f"{kind}: {recipe}" for kind, own in plan.RECIPES_FOR.items() for recipe in own])
        features, bigram = form.choice("Huckvale's front end", plan.FRONT_ENDS), form.check("Use bigrams")
        labels = form.choice("Vowel labels", self._label_sources())

        def run() -> None:
            kind, recipe = what.currentText().split(": ")
            if not self._has_encoder([recipe], self._train):
                return
            if path := dialogs.choose_target(form, "Save the model", kind, MODEL_FILES):
                options = {
                    "features": features.currentText(),
                    "bigram": bigram.isChecked(),
                    "labels": labels.currentText(),
                }
                corpus = self._context.snapshot()

                def done(_: "Model") -> None:
                    self._models[kind] = path
                    self._context.say(f"Wrote {path}. It is now the model in use for {kind}.")

                self._context.tasks.run(
                    "Training",
                    lambda p: workbench.train(kind, corpus, recipe=recipe, out=path, progress=p, **options),
                    done,
                )

        form.ask(run)

    def _choose_model(self) -> None:
        if path := dialogs.choose_file(self._context.window, "Use a model", f"{MODEL_FILES};;All files (*)"):
            from workbench.formats.model_file import read_model

            kind = read_model(path)[0]
            self._models[kind] = path
            self._context.say(f"{path.name} is now the model in use for {kind}.")

    def _choose_words(self) -> None:
        self._words = dialogs.choose_file(self._context.window, "The words that a recording may hold, one a line")
        self._context.say(
            f"Recognising now ranks the words in {self._words.name}." if self._words else "No word list is in use."
        )

    def model(self, kind: str) -> Path | None:
        return self._models.get(kind)

    def use_model(self, kind: str, path: Path) -> None:
        self._models[kind] = path

    def _apply_here(self, kind: str) -> None:
        """To the open recording. The result lies in its own layer until it is accepted."""
        assert self._context.state.document
        corpus, recording, model = self._context.snapshot(), self._context.state.document.recording, self.model(kind)

        words = self._words

        def work(progress: Progress) -> list[Lane]:
            from workbench.gui.result_lanes import model_lanes

            return model_lanes(kind, model, words, corpus, recording, progress)

        def show(lanes: list[Lane]) -> None:
            self._context.show_results(kind, lambda shown: lanes if shown.audio == recording.audio else [])

        self._context.tasks.run(f"Finding {kind}", work, show)

    def _recognise_all(self) -> None:
        if folder := dialogs.choose_folder(self._context.window, "A folder for the recognised TextGrids"):
            self._batch("recognise", folder, model=self.model("tiers"), words=self._words)

    def _classify_all(self) -> None:
        form = dialogs.Form(self._context.window, "Classify every vowel", ok="Write a table…")
        network = form.path("Also write networks to", hint="a folder (optional)", folder=True)

        def run() -> None:
            if path := dialogs.choose_target(form, "Table", "vowel-probabilities", dialogs.TABLE_FILES):
                self._batch("classify", path, model=self.model("vowels"), network=network.text() or None)

        form.ask(run)

    def _batch(self, command: str, out: Path, **options: Any) -> None:
        corpus = self._context.snapshot()
        self._context.tasks.run(
            command.capitalize(),
            lambda progress: getattr(workbench, command)(corpus, out=out, progress=progress, **options),
            lambda _: self._context.say(f"Wrote {out}"),
        )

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
        idle = partial(Command, enabled=lambda: context.is_ready and not context.tasks.is_running(EVALUATING))
        return [
            idle("evaluate", "Recognise", "Train and evaluate", self.evaluate, "Ctrl+T"),
            idle("evaluate_options", "Recognise", "Choose what to train…", self._choose_options, "Ctrl+Shift+T"),
            idle("tables", "Recognise", "Run all of Huckvale's experiments", partial(self.evaluate, tables=True)),
            ready("train", "Recognise", "Train a model…", self._train, starts_group=True),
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
