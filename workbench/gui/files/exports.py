"""Exporting the open recording's labels, view and selection."""

from collections.abc import Callable
from functools import partial

from workbench.corpus.document import Document
from workbench.gui.editor.editor import Editor
from workbench.gui.editor.picture import export_figure
from workbench.gui.editor.state import EditorState
from workbench.gui.shell.commands import Command
from workbench.gui.shell.messages import Messages
from workbench.gui.shell.tasks import Tasks
from workbench.gui.widgets import dialogs
from workbench.progress import Progress

Save = Callable[[Document], object]
_LABEL_FILES = "Praat TextGrid (*.TextGrid);;ELAN (*.eaf);;HTK (*.lab);;HTK master (*.mlf);;"
_LABEL_FILES += "TIMIT (*.phn);;xwaves (*.esps);;Audacity (*.txt)"


def export_labels(document: Document | None, tasks: Tasks, messages: Messages, save_to_elan: Save) -> None:
    """Exporting onto the recording's own EAF is saving to it."""
    assert document
    recording, progress = document.recording, Progress()
    if not (path := dialogs.choose_target(messages.window, "Export labels", recording.place.stem, _LABEL_FILES)):
        return
    if recording.elan_file and path.resolve() == recording.elan_file.resolve():
        save_to_elan(document)
        return
    from workbench.commands import convert

    with messages.complaining():
        export = partial(convert.export_labels, document.annotation, recording.textgrid, path, progress=progress)
        written = tasks.wait_for(f"Writing {path.name}", export)
        messages.say(". ".join(["Wrote " + ", ".join(each.name for each in written), *progress.notes]))


def _export_figure(editor: Editor, messages: Messages) -> None:
    form = dialogs.Form(messages.window, "Export the view as a figure", ok="Export…")
    width = form.number("Width (mm)", 170, 80, 600)
    height = form.number("Waveform and spectrogram (mm)", 65, 20, 300)

    def export() -> None:
        if path := dialogs.choose_target(form, "Figure", editor.state.audio.path.stem, dialogs.FIGURE_FILES):
            export_figure(editor.state, path, editor.font(), width.value(), height.value())
            messages.say(f"Wrote {path}")

    form.ask(export)


def _export_selection(state: EditorState, tasks: Tasks, messages: Messages) -> None:
    audio, annotation, (start, end) = state.audio, state.annotation, state.selection
    stem = f"{audio.path.stem}-{start * 1000:.0f}"
    if path := dialogs.choose_target(messages.window, "Export the selection", stem, "WAV (*.wav)"):
        from workbench.commands.excerpts import export_excerpt

        tasks.write(path, lambda _: export_excerpt(audio, annotation, start, end, path))


def export_commands(editor: Editor, tasks: Tasks, messages: Messages, save_to_elan: Save) -> list[Command]:
    state = editor.state
    command = partial(Command, enabled=lambda: state.document)
    return [
        command(
            "export_labels",
            "File",
            "Export labels…",
            lambda: export_labels(state.document, tasks, messages, save_to_elan),
        ),
        command("export_figure", "File", "Export the view as a figure…", partial(_export_figure, editor, messages)),
        Command(
            "export_selection",
            "File",
            "Export the selection with its labels…",
            partial(_export_selection, state, tasks, messages),
            enabled=lambda: state.document and state.selection[1] > state.selection[0],
        ),
    ]
