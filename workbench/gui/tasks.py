"""Long work in worker threads, each with a progress bar and Cancel."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, TypeVar

from PySide6.QtCore import QEventLoop, QMetaObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from workbench.errors import WorkbenchError
from workbench.gui.widgets import boxed, button, label, row
from workbench.progress import Cancelled, Progress

Result = TypeVar("Result")


@dataclass(eq=False)
class Task:
    title: str
    is_quiet: bool
    done: Callable[[Any], object]
    fraction: float = 0.0
    message: str = ""
    progress: Progress = field(init=False)
    thread: threading.Thread = field(init=False)

    def __post_init__(self) -> None:
        self.progress = Progress(self._listen)

    def _listen(self, fraction: float, message: str) -> None:
        self.fraction, self.message = fraction, message


class Tasks(QWidget):
    """Sits in the status bar, showing the newest task that is not quiet."""

    changed = Signal()
    ended = Signal(object, object)  # the task, and the error that stopped it or None
    _finished = Signal(object, object, object)

    def __init__(self) -> None:
        super().__init__()
        self.running: list[Task] = []
        self._waiting: list[str] = []
        self._held: list[tuple[Task, object, Exception | None]] = []
        self._message, self._bar = label(role="muted"), QProgressBar(maximum=1000, textVisible=False)
        self._bar.setFixedWidth(160)
        self.cancel_button = button("Cancel", lambda: self._shown[-1].progress.cancel() if self._shown else None)
        self._box = boxed(row(self._message, self._bar, self.cancel_button))
        self.cancel_button.setFixedWidth(self.cancel_button.sizeHint().width() + 24)
        self.setLayout(row(self._box))
        self._box.hide()
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._refresh)
        self._finished.connect(self._finish, Qt.ConnectionType.QueuedConnection)

    def run(
        self, title: str, work: Callable[[Progress], Result], done: Callable[[Result], object], quiet: bool = False
    ) -> Task:
        """`work` runs in a thread; `done` gets its result in the window's, unless it was cancelled or failed.

        A task takes the place of any running one with the same title.
        """
        self.cancel(title)
        task = Task(title, quiet, done)

        def attempt() -> None:
            try:
                self._finished.emit(task, work(task.progress), None)
            except Exception as error:
                self._finished.emit(task, None, error)

        task.thread = threading.Thread(target=attempt, name=title)
        self.running.append(task)
        task.thread.start()
        self._timer.start()
        self.changed.emit()
        return task

    def wait_for(self, message: str, work: Callable[[], Result]) -> Result:
        """For a second or so of work that nothing may come between. The window paints; keys and clicks wait."""
        loop = QEventLoop()
        with ThreadPoolExecutor(1) as pool:
            self._waiting.append(message)
            future = pool.submit(work)
            future.add_done_callback(
                lambda _: QMetaObject.invokeMethod(loop, "quit", Qt.ConnectionType.QueuedConnection)
            )
            self._refresh()
            loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
            self._waiting.pop()
        self._refresh()
        while self._held:
            self._finished.emit(*self._held.pop(0))
        return future.result()

    @property
    def is_waiting(self) -> bool:
        return bool(self._waiting)

    def is_running(self, title: str) -> bool:
        return any(task.title == title for task in self.running)

    def cancel(self, title: str | None = None) -> None:
        for task in self.running:
            if title in (None, task.title):
                task.progress.cancel()

    def shut_down(self) -> None:
        self.cancel()
        for task in self.running:
            task.thread.join()
        self.running.clear()

    @property
    def _shown(self) -> list[Task]:
        return [task for task in self.running if not task.is_quiet]

    def _refresh(self) -> None:
        self._box.setVisible(bool(self._shown or self._waiting))
        self.cancel_button.setVisible(not self._waiting)
        self._bar.setMaximum(0 if self._waiting else 1000)
        for task in self._shown[-1:]:
            is_stopping = task.progress.cancelled.is_set()
            self._message.setText("Stopping…" if is_stopping else (task.message or task.title)[:80])
            self._bar.setValue(round(task.fraction * 1000))
        if self._waiting:
            self._message.setText(self._waiting[-1])
        if not self.running:
            self._timer.stop()

    def _finish(self, task: Task, result: object, error: Exception | None) -> None:
        if task not in self.running:
            return
        if self._waiting:  # its result may change what is being waited for
            self._held.append((task, result, error))
            return
        self.running.remove(task)
        self._refresh()
        error = Cancelled() if task.progress.cancelled.is_set() else error
        try:
            if error is None:
                task.done(result)
        finally:
            self.changed.emit()
        if not isinstance(error, WorkbenchError | Cancelled | None):
            raise error
        self.ended.emit(task, error)
