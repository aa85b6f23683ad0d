"""The commands that move among a corpus's recordings, and change its settings."""

from functools import partial

from workbench.gui.corpus.corpus_list import CorpusList
from workbench.gui.corpus.settings_form import edit_corpus_settings
from workbench.gui.session.work_session import WorkSession
from workbench.gui.shell.commands import Command


def corpus_commands(session: WorkSession, corpus_list: CorpusList) -> list[Command]:
    opened = partial(Command, enabled=lambda: session.workspace)
    return [
        opened("next_recording", "Corpus", "Next recording", partial(corpus_list.step, 1), "Ctrl+PgDown"),
        opened("previous_recording", "Corpus", "Previous recording", partial(corpus_list.step, -1), "Ctrl+PgUp"),
        opened("rescan", "Corpus", "Look for new recordings", corpus_list.scan, "F5"),
        Command(
            "corpus_settings",
            "Corpus",
            "Corpus settings…",
            lambda: edit_corpus_settings(session, corpus_list.window()),
            enabled=lambda: session.is_ready,
        ),
    ]
