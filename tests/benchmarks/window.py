"""The real window: starting, opening, drawing, and how long it ever keeps its user waiting."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import psutil

import workbench
from tests.benchmarks.measuring import elsewhere, heading, megabytes, row, shown
from tests.helpers import DEMO
from workbench.annotation.label import Source


class Session:
    """A window with a heartbeat. Only its message boxes and file choosers are stood in for."""

    def __init__(self, chosen=None):
        from PySide6.QtCore import QTimer
        from PySide6.QtWidgets import QApplication

        from workbench.gui.main_window import MainWindow
        from workbench.gui.start import prepare_threads
        from workbench.gui.widgets import dialogs

        prepare_threads()
        dialogs.ask = lambda parent, text, answers=("OK",), details="": answers[0]
        dialogs.choose_folder = dialogs.choose_target = lambda *arguments: chosen
        self.application, self.window = QApplication(), MainWindow()
        self.tasks, self.state, self.view = self.window.tasks, self.window.editor.state, self.window.editor.view
        self.errors, self.beats, self._heart = [], [], QTimer(interval=5)
        self.tasks.ended.connect(lambda task, error: self.errors.extend(filter(None, [error])))
        self._heart.timeout.connect(lambda: self.beats.append(time.perf_counter()))
        self._heart.start()
        self.window.resize(1920, 1080)
        self.window.show()
        self.open(DEMO / "rms/sentence-1.flac")

    def until(self, is_done):
        from PySide6.QtCore import QEventLoop

        while not is_done():
            self.application.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    def timed(self, start, is_done=None):
        """Seconds until it is done and drawn, and the longest that the window stood still meanwhile."""
        self.beats[:] = [time.perf_counter()]
        start()
        self.until(is_done or (lambda: not self.tasks.running))
        self.window.repaint()
        if self.errors:
            raise self.errors[0]
        self.beats.append(time.perf_counter())
        return self.beats[-1] - self.beats[0], np.diff(self.beats).max()

    def is_drawn(self):
        return self.state.document and self.view.tiles.is_idle and (self.view.repaint() or self.view.tiles.is_idle)

    def open(self, path):
        found = self.timed(lambda: self.window.start(Path(path)), self.is_drawn)
        self.until(lambda: not self.tasks.running)
        return found

    def close(self):
        import shiboken6

        self.window.session.workspace.documents.clear()
        self.window.close()
        shiboken6.delete(self.window)


def command(name, source, out):
    """From choosing a command, with any form filled in, until its result is on screen or on disk."""
    from PySide6.QtWidgets import QLineEdit

    from workbench.gui.widgets.dialogs import Form

    session = Session(Path(f"{out}.eaf" if name == "export_labels" else out))
    window, tasks = session.window, session.tasks
    session.open(source)

    def start():
        window.commands.run(name)
        for form in window.findChildren(Form):
            if name == "agree_labellers":
                form.findChildren(QLineEdit)[1].setText(source)
            form.accept()
        if name == "find":
            window.search.pattern.setText("S|Z")
            window.search.search()
            session.until(lambda: not tasks.running)
            window.search.export_table()

    found = session.timed(start)
    session.close()
    return found


def launch(path, is_first=False):
    """Seconds until a new program's window has the recording in its title, and its megabytes once it is drawn."""
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {"WORKBENCH_HOME": home} | ({"NUMBA_CACHE_DIR": home} if is_first else {})
        start = time.perf_counter()
        with psutil.Popen([sys.executable, "-m", "workbench", path], env=environment) as program:
            while subprocess.run(["xdotool", "search", "--name", path.name], capture_output=True).returncode:
                time.sleep(0.02)
            taken = time.perf_counter() - start
            time.sleep(3)
            memory = megabytes(program)
            program.kill()
    return taken, memory


def editing(path):
    """Seconds and the longest stall: to open, to make a first edit, and to save."""
    session = Session()
    found = [session.open(path)]
    session.state.select(1.0011, 1.0011)
    found += [session.timed(lambda name=name: session.window.commands.run(name)) for name in ("add_boundary", "save")]
    for name in ("undo", "save"):
        session.window.commands.run(name)
    session.close()
    return found


def first_screen(path):
    """Seconds and the longest stall: until the first screen is drawn, and then the last, with nothing cached."""
    session = Session()
    found = [session.open(path)]
    end = session.state.audio.duration
    found.append(session.timed(lambda: session.state.show(end - 10, end), session.is_drawn))
    session.close()
    return found


def frame_rates(path, while_training):
    """Pan, zoom and drag at the 95th percentile of a frame's time, with frames asked for 60 times a second."""
    from PySide6.QtCore import QPoint, Qt
    from PySide6.QtTest import QTest

    session = Session()
    state, view, tasks = session.state, session.view, session.tasks
    session.open(path)
    if while_training:
        tasks.run("Training", lambda progress: [workbench.evaluate(DEMO, progress=progress) for _ in range(99)], print)
        session.until(lambda: tasks.running[0].fraction > 0.15)

    def rate(step):
        times = []
        for number in range(360):
            start = time.perf_counter()
            step(number)
            view.update()
            session.application.processEvents()
            times.append(time.perf_counter() - start)
            time.sleep(max(0, 1 / 60 - times[-1]))
        return round(1 / np.percentile(times, 95))

    state.show(1800, 1805)
    rates = [rate(lambda _: state.scroll(0.02)), rate(lambda n: state.zoom(1.035 ** (1 - n // 180 * 2)))]
    state.show(899, 902)
    view.repaint()
    grip = QPoint(round(view.scene.axis.x(900)), round(view.scene.lanes[0][1].center().y()))
    QTest.mousePress(view, Qt.MouseButton.LeftButton, pos=grip)
    rates.append(rate(lambda n: QTest.mouseMove(view, grip + QPoint(n % 100, 0))))
    session.close()
    return rates


def correcting(path):
    """The median seconds from a correction to refreshed proposals in view, and the longest stall meanwhile."""
    from workbench.annotation import edits

    workbench.align(path, out=Path(path).parent, progress=workbench.Progress())
    session, times = Session(), []
    state, learning = session.state, session.window.learning
    session.open(path)
    state.show(30, 36)
    for index in state.annotation["phones"].indices_between(30, 36)[::6]:
        time = state.annotation["phones"].labels[index].start
        moved = edits.move_boundaries(state.annotation, edits.coincident(state.annotation, time), time + 0.02)
        correct = partial(state.edit, moved, "moving a boundary")
        times.append(session.timed(correct, lambda: not learning.timer.isActive() and not session.tasks.running))
    session.close()
    return np.median(times[1:], axis=0)[0], np.max(times[1:], axis=0)[1]


def scanning(path):
    """Seconds until a recording can be edited, until the scan ends, and the longest stall."""
    session, opened = Session(), []
    session.state.opened.connect(lambda: session.state.document and opened.append(time.perf_counter()))
    taken, stall = session.timed(lambda: session.window.start(Path(path)))
    found = opened[0] - session.beats[0], taken, stall
    session.close()
    return found


def run(inputs):
    columns = "From launch", "Open", "First edit", "Save", "Longest stall", "MB", "Peak MB"
    heading("The editor", "Recording and labels", *columns)
    sizes = {"3 s, 40": (3, 40), "1 h, 50,000": (3600, 50_000), "10 h, 500,000": (36_000, 500_000)}
    sizes["10 h, 500,000 by a model"] = (36_000, 500_000, Source.MODEL)
    for name, size in sizes.items():
        if inputs.wants(name):
            times, peak = elsewhere(editing, str(path := inputs.dense(*size)))
            started, memory = launch(path)
            cells = started, *(taken for taken, _ in times), max(stall for _, stall in times)
            row(name, *map(shown, cells), round(memory), round(peak))
    row("3 s, with nothing compiled yet", shown(launch(inputs.dense(3, 40), is_first=True)[0]), *[""] * 6)
    heading("Compressed sound", "Recording", "First screen", "Then the last", "Longest stall", "Peak MB")
    for name in filter(inputs.wants, ["1 h of M4A"]):
        times, peak = elsewhere(first_screen, str(inputs.compressed(3600)))
        row(name, *(shown(taken) for taken, _ in times), shown(max(stall for _, stall in times)), round(peak))
    heading("Frames a second on the hour", "", "Pan", "Zoom", "Drag")
    for name in filter(inputs.wants, ("Idle", "While training")):
        row(name, *elsewhere(frame_rates, str(inputs.dense(3600, 50_000)), name != "Idle")[0])
    heading("Learning as you correct", "Recording", "Refreshed after", "Longest stall")
    for name in filter(inputs.wants, ["correcting 6 min"]):
        with tempfile.TemporaryDirectory() as folder:
            copies = [shutil.copy(inputs.long(0.1).with_suffix(suffix), folder) for suffix in (".wav", ".txt")]
            row(name, *map(shown, elsewhere(correcting, copies[0])[0]))
    heading("Opening a corpus", "Recordings", "Usable after", "Scanned after", "Longest stall", "Peak MB")
    for count in (2000, 20_000) if inputs.wants("corpus") else ():
        times, peak = elsewhere(scanning, str(inputs.many(count)))
        row(f"{count:,}", *map(shown, times), round(peak))
