"""Joining the edges of words and phones that have come apart, in every recording."""

from collections.abc import Iterator

from workbench.annotation.edges import mended
from workbench.corpus.corpus import map_recordings
from workbench.corpus.recordings import Recording
from workbench.errors import FileError
from workbench.gui.editor.navigator import Navigator
from workbench.gui.session.work_session import WorkSession
from workbench.gui.shell.commands import Command
from workbench.gui.shell.messages import Messages
from workbench.gui.shell.tasks import Tasks
from workbench.progress import Progress

_TITLE = "Mending edges"


def _mend(session: WorkSession, navigator: Navigator, tasks: Tasks, messages: Messages) -> None:
    """It makes one edit in each recording, and saves nothing."""
    corpus = session.snapshot()

    def count(recording: Recording) -> tuple[Recording, int, int]:
        return recording, *mended(corpus.labels.read_fitted(recording))[1:]

    def apply(recordings: list[Recording], progress: Progress) -> Iterator[None]:
        for number, recording in enumerate(recordings):
            progress.report(number / len(recordings), _TITLE)
            try:
                document = navigator.document(recording)
            except FileError as error:
                progress.complain([error])
                continue
            document.edit(mended(document.annotation)[0], "mending edges")
            navigator.show_edit(document)
            yield

    def offer(found: list[tuple[Recording, int, int]]) -> None:
        recordings, unsettled = [own for own, joined, _ in found if joined], [own for own, _, left in found if left]
        left = sum(count for *_, count in found)
        rest = f" {left:,} need your ear, and are marked on their words, as in {unsettled[0].name}." if left else ""
        if not recordings:
            messages.say(f"No edge can be mended unasked.{rest}" if left else "Every word shares its phones' edges.")
            return
        question = f"Join {sum(count for _, count, _ in found):,} edges in {len(recordings):,} recordings?{rest}\n\n"
        question += "The edge that a person placed stays. Nothing is written until you save."
        if messages.ask(question, ("Join", "Cancel")) == "Join":
            tasks.run_in_steps(_TITLE, lambda progress: apply(recordings, progress), session.labels_changed.emit)

    tasks.run(_TITLE, lambda progress: map_recordings(count, corpus.catalogue, progress, _TITLE), offer)


def mending_commands(session: WorkSession, navigator: Navigator, tasks: Tasks, messages: Messages) -> list[Command]:
    def run() -> None:
        _mend(session, navigator, tasks, messages)

    text = "Mend parted edges in every recording…"
    return [Command("mend_edges", "Boundary", text, run, enabled=lambda: session.is_ready, starts_group=True)]
