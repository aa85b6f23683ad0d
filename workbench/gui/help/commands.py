"""The Help menu."""

from functools import partial

from PySide6.QtWidgets import QWidget

from workbench.gui.help.command_list import CommandList
from workbench.gui.help.manual import Manual
from workbench.gui.shell.commands import Command, Commands
from workbench.gui.shell.faults import log_path, versions
from workbench.gui.widgets import dialogs


def show_manual(window: QWidget, page: str) -> None:
    (window.findChild(Manual) or Manual(window)).show_page(page)


def help_commands(window: QWidget, commands: Commands) -> list[Command]:
    def about() -> None:
        dialogs.ask(
            window, f"{versions()}\n\nFree software under the GPL, version 3 or later.\nThe log is {log_path()}"
        )

    return [
        Command("manual", "Help", "Manual", partial(show_manual, window, "editor.md"), "F1"),
        Command("tutorial", "Help", "Ten-minute tutorial", partial(show_manual, window, "tutorial.md")),
        Command(
            "command_list", "Help", "Commands and keys…", lambda: CommandList(window, commands).open(), "Ctrl+Shift+P"
        ),
        Command("about", "Help", "About", about, starts_group=True),
    ]
