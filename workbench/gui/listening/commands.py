"""The command that starts the listening task. Heavy modules load on first use."""

from workbench.gui.editor.editor import Editor
from workbench.gui.session.work_session import WorkSession
from workbench.gui.shell.commands import Command
from workbench.gui.shell.messages import Messages
from workbench.gui.shell.tasks import Tasks


def listening_commands(session: WorkSession, editor: Editor, tasks: Tasks, messages: Messages) -> list[Command]:
    def listen() -> None:
        from workbench.gui.listening.dialog import set_up_listening

        set_up_listening(session, editor, tasks, messages)

    return [
        Command("listen", "Vowels", "Label vowels by ear…", listen, enabled=lambda: session.is_ready, starts_group=True)
    ]
