"""What happens on an error that nobody foresaw: it is logged and shown, and the edits stay open."""

import faulthandler
import logging
import platform
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

import PySide6
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication, QDialog, QPlainTextEdit, QWidget

from workbench import __version__
from workbench.errors import WorkbenchError
from workbench.gui.widgets import dialogs
from workbench.gui.widgets.builders import STRETCH, button, column, configured, label, row
from workbench.storage import user_folder

_LOG = logging.getLogger("workbench")


def log_path() -> Path:
    return user_folder() / "workbench.log"


def versions() -> str:
    return (
        f"Speech Workbench {__version__}, Python {platform.python_version()}, Qt {PySide6.__version__}, "
        f"{platform.platform()}"
    )


def start_log() -> None:
    """Open the log, which also takes the stack of a crash in compiled code."""
    with suppress(OSError):
        user_folder().mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(log_path(), maxBytes=1_000_000, backupCount=1, encoding="utf-8")
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        _LOG.addHandler(handler)
        _LOG.setLevel(logging.INFO)
        faulthandler.enable(log_path().open("a"))


class Faults(QObject):
    _raised = Signal(object)

    def __init__(self, window: QWidget, save_all: Callable[[], object]) -> None:
        super().__init__(window)
        self._window, self._save_all = window, save_all
        self._seen: set[tuple[object, ...]] = set()
        self.dialog: FaultDialog | None = None
        self._raised.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def watch(self) -> None:
        """Take the uncaught errors of every thread."""
        sys.excepthook = lambda kind, error, trace: self._raised.emit(error)
        threading.excepthook = lambda raised: self._raised.emit(raised.exc_value)

    def _show(self, error: BaseException) -> None:
        if isinstance(error, WorkbenchError):
            dialogs.ask(self._window, str(error))
            return
        if isinstance(error, KeyboardInterrupt):
            self._window.close()
            return
        place = type(error), *((frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__))
        is_painting = any(frame.name == "paintEvent" for frame in traceback.extract_tb(error.__traceback__))
        if place in self._seen and (is_painting or (self.dialog and self.dialog.isVisible())):
            return  # It would come back as fast as it was dismissed.
        self._seen.add(place)
        _LOG.error("%s", versions(), exc_info=error)
        self.dialog = self.dialog or FaultDialog(self._window, self._save_all)
        self.dialog.log.appendPlainText("".join(traceback.format_exception(error)))
        self.dialog.show()


class FaultDialog(QDialog):
    def __init__(self, parent: QWidget, save_all: Callable[[], object]) -> None:
        super().__init__(parent)
        configured(self, windowTitle="Unexpected error")
        self.resize(760, 440)
        self.log = QPlainTextEdit(f"{versions()}\n", readOnly=True)
        self.log.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        advice = (
            "Your edits are still open, and would be offered back after a crash. To report the error, copy the log "
            f"below, which may name your files. It is also in {log_path()}."
        )
        self.copy_button = button("Copy the log", lambda: QApplication.clipboard().setText(self.log.toPlainText()))
        self.save_button = button("Save all edits", lambda: self.accept() if save_all() else None)
        buttons = row(self.copy_button, STRETCH, self.save_button, button("Carry on", self.accept, "primary"))
        heading = label("Something went wrong in the workbench", "heading")
        self.setLayout(column(heading, label(advice, wrap=True), self.log, buttons, margin=14, spacing=10))
