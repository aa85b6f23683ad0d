"""Training and evaluating from the window. Heavy modules load in the worker, on first use."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject

import workbench
from workbench.corpus.review import Doubt
from workbench.errors import UsageError
from workbench.evaluation import plan
from workbench.gui import dialogs
from workbench.gui.commands import Command
from workbench.gui.context import Context
from workbench.gui.side_panel import SidePanel
from workbench.gui.widgets import button, empty_state
from workbench.progress import Progress

if TYPE_CHECKING:
    from workbench.commands.models import Model
    from workbench.evaluation.experiment import Evaluation

EVALUATING = "Training and evaluating"


class Training(QObject):
    def __init__(self, context: Context, side: SidePanel, show_tutorial: Callable[[], object]) -> None:
        super().__init__(context)
        self._context, self._side = context, side
        self._options: dict[str, Any] = {}
        advice = "One click trains the recognisers and tests them on speakers that they never heard."
        buttons = button("Train and evaluate", self.evaluate, "primary"), button("Tutorial", show_tutorial)
        side.add("Results", empty_state("No results yet", advice, *buttons))
        self.evaluation: Evaluation | None = None
        context.corpus_opened.connect(self._forget)

    def _forget(self) -> None:
        self.evaluation = None
        self._options.clear()

    def suspects(self) -> list[Doubt]:
        return self.evaluation.suspects() if self.evaluation else []

    def _has_encoder(self, recipes: Sequence[str], then: Callable[[], object]) -> bool:
        """Whether the recipes can run now. If they need the large encoder, offer to get it and `then` go on."""
        if "large" not in recipes:
            return True
        from workbench.encoders.large_weights import LARGE_MEGABYTES, LARGE_NAME, large_weights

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
        form = dialogs.Form(self._context.window, "What to train and evaluate", ok="Train and evaluate")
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
            self._context.window, "Train a model", "On the whole corpus, to use on other recordings.", "Train…"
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
                corpus = self._context.snapshot()

                def done(_: "Model") -> None:
                    self._context.models[kind] = path
                    self._context.say(f"Wrote {path}. It is now the model in use for {kind}.")

                self._context.tasks.run(
                    "Training",
                    lambda p: train(kind, corpus, progress=p),
                    done,
                )

        form.ask(run)

    def commands(self) -> list[Command]:
        context = self._context
        ready = partial(Command, enabled=lambda: context.is_ready)
        idle = partial(Command, enabled=lambda: context.is_ready and not context.tasks.is_running(EVALUATING))
        return [
            idle("evaluate", "Recognise", "Train and evaluate", self.evaluate, "Ctrl+T"),
            idle("evaluate_options", "Recognise", "Choose what to train…", self._choose_options, "Ctrl+Shift+T"),
            idle("tables", "Recognise", "Run all of Huckvale's experiments", partial(self.evaluate, tables=True)),
            ready("train", "Recognise", "Train a model…", self._train, starts_group=True),
        ]
