"""The command that imports a transcript."""

from functools import partial

from workbench.annotation.model import Tier
from workbench.annotation.tiling import fitted
from workbench.corpus.corpus import Corpus
from workbench.corpus.recordings import Recording
from workbench.formats.transcripts.model import Transcript
from workbench.formats.transcripts.reading import DOCUMENT_SUFFIXES
from workbench.gui.editor.state import EditorState
from workbench.gui.importing.preview import Preview
from workbench.gui.session.work_session import WorkSession
from workbench.gui.shell.commands import Command
from workbench.gui.shell.messages import Messages
from workbench.gui.shell.tasks import Tasks
from workbench.gui.widgets import dialogs
from workbench.progress import Progress

_FILES = f"Transcripts (*.txt {' '.join(f'*{suffix}' for suffix in DOCUMENT_SUFFIXES)});;All files (*)"


def _advice(corpus: Corpus, recording: Recording) -> str:
    advice = "Each speaker gets a tier of utterances, which you can correct and then align."
    if named := corpus.catalogue.settings.utterance_tiers:
        return f"{advice} The corpus settings let only these tiers be aligned: {', '.join(named)}."
    if beside := recording.transcript_file():
        return f"{advice} While {beside.name} lies beside the recording, that is what is aligned."
    return advice


def _import(session: WorkSession, state: EditorState, tasks: Tasks, messages: Messages) -> None:
    document, corpus = state.document, session.snapshot()
    assert document
    recording = document.recording
    if not (path := dialogs.choose_file(messages.window, "Import a transcript", _FILES)):
        return

    def take(transcript: Transcript) -> None:
        def work(progress: Progress) -> list[Tier]:
            from workbench.commands.import_transcript import utterance_tiers

            return utterance_tiers(corpus, recording, transcript, None, progress)

        task = tasks.run("Importing", work, lambda tiers: add(tiers, task.progress.notes))

    def add(tiers: list[Tier], notes: list[str]) -> None:
        from workbench.commands.import_transcript import with_imported

        if state.document is not document:
            messages.say("Another recording was opened meanwhile, so the transcript was not imported.")
            return
        with messages.complaining():
            state.edit(
                fitted(with_imported(state.annotation, tiers), state.audio.duration)[0], "importing a transcript"
            )
            messages.say(" ".join([f"Imported {path.name}.", *notes]))

    Preview(messages.window, path, recording.audio.stem, tasks, _advice(corpus, recording)).offer(take)


def import_commands(session: WorkSession, state: EditorState, tasks: Tasks, messages: Messages) -> list[Command]:
    run = partial(_import, session, state, tasks, messages)
    return [
        Command(
            "import_transcript",
            "File",
            "Import a transcript…",
            run,
            enabled=lambda: session.is_ready and state.document,
            starts_group=True,
        )
    ]
