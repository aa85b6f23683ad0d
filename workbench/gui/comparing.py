"""Comparing labellers, and listeners, from the window."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import workbench
from workbench.annotation.model import Annotation
from workbench.corpus.corpus import Corpus
from workbench.corpus.recordings import Recording
from workbench.errors import UsageError
from workbench.gui import dialogs
from workbench.gui.commands import Command
from workbench.gui.context import Context
from workbench.gui.editor.lanes import Lane
from workbench.gui.widgets import button

if TYPE_CHECKING:
    from workbench.commands.agree import Agreement


def _agree(context: Context, *sources: Path | Corpus) -> None:
    def show(agreement: "Agreement") -> None:
        from workbench.gui.panels.tables_dialog import show_tables

        def export() -> None:
            if folder := dialogs.choose_folder(context.window, "A folder for the report"):
                context.export(folder / "agreement.html", lambda _: agreement.write(folder))

        notes = [*task.progress.notes, *_overlay(context, agreement.labellings)]
        show_tables(
            context.window, "Agreement", agreement.tables, notes, agreement.confusions, [button("Export…", export)]
        )

    task = context.tasks.run("Comparing", lambda progress: workbench.agree(*sources, progress=progress), show)


def _overlay(context: Context, labellings: dict[Path, dict[str, Annotation]]) -> list[str]:
    """Where one side is the open corpus, put the other's tiers under its own, and say so."""
    own = context.workspace.corpus.catalogue.path if context.workspace else None
    others = {path: found for path, found in labellings.items() if path != own}
    if len(others) == len(labellings):
        return []

    def lanes(recording: Recording) -> list[Lane]:
        name = recording.name.rpartition(".")[0].casefold()
        theirs = ((path, found.get(name) or found.get("")) for path, found in others.items())
        return [
            Lane(path.stem, tier, under=tier.name, reference=None if tier.is_points else tier)
            for path, annotation in theirs
            for tier in (annotation.tiers if annotation else ())
        ]

    context.show_results("labellers", lanes)
    return ["In the editor, the other labeller's tiers now lie under yours, with the differences marked."]


def _compare(context: Context) -> None:
    advice = "Two folders of label files, which are matched by name and compared as they are saved."
    form = dialogs.Form(context.window, "Compare two labellers", advice, "Compare")
    form.setMinimumWidth(560)
    own = str(context.workspace.corpus.catalogue.path) if context.workspace else ""
    fields = form.path("First", own, folder=True), form.path("Second", folder=True)

    def run() -> None:
        if not all(field.text().strip() for field in fields):
            raise UsageError("Choose both folders.")
        _agree(context, *(Path(field.text().strip()).expanduser() for field in fields))

    form.ask(run)


def comparing_commands(context: Context) -> list[Command]:
    return [
        Command(
            "agree_listeners",
            "Vowels",
            "Agreement between listeners",
            lambda: _agree(context, context.snapshot()),
            enabled=lambda: context.is_ready,
        ),
        Command("agree_labellers", "Corpus", "Compare two labellers…", partial(_compare, context), starts_group=True),
    ]
