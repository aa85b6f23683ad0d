"""Telling the user something, in the status bar or in a box."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from PySide6.QtWidgets import QMainWindow

from workbench.errors import WorkbenchError
from workbench.gui.widgets import dialogs


class Messages:
    """`window` is also the parent for any dialog that a feature opens."""

    def __init__(self, window: QMainWindow) -> None:
        self.window = window

    def say(self, text: str) -> None:
        self.window.statusBar().showMessage(text, 8000 + 60 * len(text))

    def ask(self, text: str, answers: Sequence[str] = ("OK",), details: str = "") -> str:
        return dialogs.ask(self.window, text, answers, details)

    def complain(self, error: Exception) -> None:
        """Show an error that was foreseen as a plain message, and raise any other."""
        if not isinstance(error, WorkbenchError):
            raise error
        self.ask(str(error))

    @contextmanager
    def complaining(self) -> Iterator[None]:
        """Show a foreseen error that ends the block, instead of raising it."""
        try:
            yield
        except WorkbenchError as error:
            self.complain(error)
