import gc
import threading

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton

from workbench.gui.main_window import MainWindow
from workbench.gui.widgets import dialogs


class Driver:
    """Works the real window through its keys and mouse.

    Only message boxes, file choosers and sound are stood in for.
    """

    def __init__(self, qtbot, monkeypatch):
        self.qtbot, self.asked, self.answers, self.played, self.chosen = qtbot, [], [], [], None
        monkeypatch.setattr(dialogs, "ask", self._ask)
        for name in ("choose_folder", "choose_file", "choose_target"):
            monkeypatch.setattr(dialogs, name, lambda *arguments: self.chosen)
        self.window = None
        self.restart()

    def restart(self):
        self.close()
        self.window = window = MainWindow()
        self.session, self.tasks = window.session, window.tasks
        self.state, self.view = window.editor.state, window.editor.view
        window.editor.player.play, window.editor.player.warm_up = self.played.append, lambda: None
        window.show()

    def close(self):
        if self.window:
            self.answers[:] = ["Discard"]
            assert self.window.close()
            self.answers.clear()
            self.window.deleteLater()
            QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            self.window = None

    def _ask(self, parent, text, answers=("OK",), details=""):
        self.asked.append(text)
        return self.answers.pop(0) if self.answers and self.answers[0] in answers else answers[-1]

    def open(self, path):
        self.window.start(path)
        self.wait()
        return self

    def wait(self):
        self.qtbot.waitUntil(lambda: not self.tasks.running, timeout=240_000)
        QApplication.processEvents()

    def draw(self):
        self.view.repaint()
        self.qtbot.waitUntil(lambda: self.window.editor.tiles.is_idle, timeout=60_000)
        self.view.repaint()
        QApplication.processEvents()

    def focus(self):
        self.window.activateWindow()
        self.qtbot.waitUntil(self.window.isActiveWindow)
        self.window.editor.setFocus()

    def press(self, *keys):
        self.focus()
        for each in keys:
            QTest.keySequence(QApplication.focusWidget(), QKeySequence(each))

    def type(self, text):
        self.focus()
        QTest.keyClicks(QApplication.focusWidget(), text)

    def run(self, name):
        self.window.commands.actions[name].trigger()

    def push(self, parent, text):
        next(each for each in parent.findChildren(QPushButton) if each.text() == text).click()

    @property
    def status(self):
        return self.window.statusBar().currentMessage()

    def form(self):
        return next(form for form in self.window.findChildren(dialogs.Form) if form.isVisible())

    def at(self, time, lane=None):
        scene = self.view.scene
        box = next(box for each, box in scene.lanes if each.title == lane) if lane else scene.spectrogram
        return QPoint(round(scene.axis.x(time)), round(box.center().y()))

    def click(self, time, lane=None, modifier=Qt.KeyboardModifier.NoModifier):
        QTest.mouseClick(self.view, Qt.MouseButton.LeftButton, modifier, self.at(time, lane))

    def drag(self, start, end, lane=None, modifier=Qt.KeyboardModifier.NoModifier):
        QTest.mousePress(self.view, Qt.MouseButton.LeftButton, modifier, self.at(start, lane))
        for step in range(1, 6):
            QTest.mouseMove(self.view, self.at(start + (end - start) * step / 5, lane))
        QTest.mouseRelease(self.view, Qt.MouseButton.LeftButton, modifier, self.at(end, lane))

    @property
    def lanes(self):
        return [lane.title for lane in self.state.lanes]


@pytest.fixture
def app(qtbot, monkeypatch):
    threads = set(threading.enumerate())
    driver = Driver(qtbot, monkeypatch)
    yield driver
    driver.close()
    gc.collect()
    assert not [widget for widget in QApplication.topLevelWidgets() if isinstance(widget, MainWindow)]
    assert not [thread.name for thread in set(threading.enumerate()) - threads if thread.name != "tqdm_monitor"]
