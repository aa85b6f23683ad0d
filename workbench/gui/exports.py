"""Exporting the open recording's labels, view and selection."""

from functools import partial

from workbench.corpus.document import Document
from workbench.errors import WorkbenchError
from workbench.gui import dialogs
from workbench.gui.commands import Command
from workbench.gui.context import Context
from workbench.gui.editor.picture import export_figure

_LABEL_FILES = "Praat TextGrid (*.TextGrid);;ELAN (*.eaf);;HTK (*.lab);;HTK master (*.mlf);;"
_LABEL_FILES += "TIMIT (*.phn);;xwaves (*.esps);;Audacity (*.txt)"


def export_labels(context: Context, document: Document | None) -> None:
    assert document
    if path := dialogs.choose_target(context.window, "Export labels", document.recording.audio.stem, _LABEL_FILES):
        from workbench.commands import convert

        try:
            written = context.tasks.wait_for(
                f"Writing {path.name}",
                partial(convert.export_labels, document.annotation, document.recording.textgrid, path),
            )
            context.say("Wrote " + ", ".join(each.name for each in written))
        except WorkbenchError as error:
            context.complain(error)


def _export_figure(context: Context) -> None:
    form = dialogs.Form(context.window, "Export the view as a figure", ok="Export…")
    width = form.number("Width (mm)", 170, 80, 600)
    height = form.number("Waveform and spectrogram (mm)", 65, 20, 300)

    def export() -> None:
        if path := dialogs.choose_target(form, "Figure", context.state.audio.path.stem, dialogs.FIGURE_FILES):
            export_figure(context.state, path, context.editor.font(), width.value(), height.value())
            context.say(f"Wrote {path}")

    form.ask(export)


def _export_selection(context: Context) -> None:
    audio, annotation, (start, end) = context.state.audio, context.state.annotation, context.state.selection
    stem = f"{audio.path.stem}-{start * 1000:.0f}"
    if path := dialogs.choose_target(context.window, "Export the selection", stem, "WAV (*.wav)"):
        from workbench.commands.excerpts import export_excerpt

        context.export(path, lambda _: export_excerpt(audio, annotation, start, end, path))


def export_commands(context: Context) -> list[Command]:
    state = context.state
    command = partial(Command, enabled=lambda: state.document)
    return [
        command(
            "export_labels", "File", "Export labels…", lambda: export_labels(context, state.document), starts_group=True
        ),
        command("export_figure", "File", "Export the view as a figure…", partial(_export_figure, context)),
        Command(
            "export_selection",
            "File",
            "Export the selection with its labels…",
            partial(_export_selection, context),
            enabled=lambda: state.document and state.selection[1] > state.selection[0],
        ),
    ]
