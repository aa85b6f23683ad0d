"""Long work in worker threads, each with a progress bar and Cancel."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import shorten
from typing import Any, TypeVar

import scipy  # noqa: F401  # If two workers are the first to import it at once, it stays broken for good.
from PySide6.QtCore import QEventLoop, QMetaObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from workbench.errors import WorkbenchError
from workbench.gui.shell.messages import Messages
from workbench.gui.widgets.builders import boxed, button, label, row
from workbench.progress import Cancelled, Progress

Result = TypeVar("Result")
_SLICE = 0.015  # Work in the window's thread makes way for keys and painting after so many seconds.


@dataclass(eq=False)
class Task:
    title: str
    is_quiet: bool
    done: Callable[[Any], object]
    always: Callable[[], object] | None = None
    fraction: float = 0.0
    message: str = ""
    progress: Progress = field(init=False)
    thread: threading.Thread | None = None

    def __post_init__(self) -> None:
        self.progress = Progress(self._listen)

    def _listen(self, fraction: float, message: str) -> None:
        self.fraction, self.message = fraction, message


class Tasks(QWidget):
    """This widget sits in the status bar and shows the newest task that is not quiet. It reports each one's errors."""

    changed = Signal()
    ended = Signal(object, object)  # It carries the task, and the error that stopped it or None.
    _finished = Signal(object, object, object)

    def __init__(self, messages: Messages) -> None:
        super().__init__()
        self._messages = messages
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
        self,
        title: str,
        work: Callable[[Progress], Result],
        done: Callable[[Result], object],
        quiet: bool = False,
        always: Callable[[], object] | None = None,
    ) -> Task:
        """`work` runs in a thread; `done` gets its result in the window's, unless it was cancelled or failed.

        `always` is called first, however the work ended. A task takes the place of any running one with the same title.
        """
        task = self._add(Task(title, quiet, done, always))

        def attempt() -> None:
            try:
                self._finished.emit(task, work(task.progress), None)
            except Exception as error:
                self._finished.emit(task, None, error)

        task.thread = threading.Thread(target=attempt, name=title)
        task.thread.start()
        return task

    def write(
        self, target: Path, work: Callable[[Progress], object], always: Callable[[], object] | None = None
    ) -> None:
        """Run work that writes `target`, and say when it has."""
        self.run(f"Writing {target}", work, lambda _: self._messages.say(f"Wrote {target}"), always=always)

    def run_in_steps(
        self, title: str, work: Callable[[Progress], Iterator[None]], always: Callable[[], object]
    ) -> None:
        """Run work that changes documents in the window's own thread. Editing goes on wherever the work yields."""
        task = self._add(Task(title, False, lambda _: None, always))
        steps, timer = work(task.progress), QTimer(self, interval=1)

        def advance() -> None:
            due = time.monotonic() + _SLICE
            try:
                while not self._waiting and time.monotonic() < due:
                    task.progress.check()
                    next(steps)
            except Exception as error:
                timer.stop()
                timer.deleteLater()
                self._finished.emit(task, None, None if isinstance(error, StopIteration) else error)

        timer.timeout.connect(advance)
        timer.start()

    def _add(self, task: Task) -> Task:
        self.cancel(task.title)
        self.running.append(task)
        self._timer.start()
        self.changed.emit()
        return task

    def wait_for(self, message: str, work: Callable[[], Result]) -> Result:
        """Do brief work that nothing may come between. The window paints meanwhile, but keys and clicks wait."""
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
            if task.thread:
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
        if self._waiting:  # Its result may change what is being waited for.
            self._held.append((task, result, error))
            return
        self.running.remove(task)
        self._refresh()
        error = Cancelled() if task.progress.cancelled.is_set() else error
        try:
            if task.always:
                task.always()
            if error is None:
                task.done(result)
        except WorkbenchError as refusal:
            error = refusal
        finally:
            self.changed.emit()
        if not isinstance(error, WorkbenchError | Cancelled | None):
            raise error
        self.ended.emit(task, error)
        self._report(task, error)

    def _report(self, task: Task, error: Exception | None) -> None:
        problems = list(map(str, task.progress.problems))
        if isinstance(error, Cancelled):
            if not task.is_quiet and not self.is_running(task.title):
                self._messages.say("Cancelled.")
        elif error or problems:
            heading = f"{task.title}: problems with {len(problems):,} of the files. The rest is done."
            text = str(error) if error else "\n\n".join([heading, *(shorten(problem, 400) for problem in problems[:3])])
            self._messages.ask(text, details="\n".join(problems[:5000]))
