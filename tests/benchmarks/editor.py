"""The editor on an hour at 48 kHz with 50,000 labels (Linux, with xdotool):

xvfb-run -a -s "-screen 0 1920x1080x24" python -m tests.benchmarks.editor
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
import soundfile
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import workbench
from workbench import Annotation, Label, Tier, read_audio, write_annotation
from workbench.gui.main_window import MainWindow
from workbench.gui.start import prepare_threads
from workbench.storage import RESOURCES

DEMO = RESOURCES / "demo"


def make(path, seconds, labels):
    speech = read_audio(DEMO / "rms/sentence-1.flac").resampled(48000).samples[:48000]
    with soundfile.SoundFile(path, "w", 48000, 1) as file:
        for _ in range(seconds):
            file.write(speech)
    tiers = [
        Tier.spanning(name, [Label(*span, text) for span in pairwise(np.linspace(0, seconds, n).tolist())], 0, seconds)
        for name, text, n in (("words", "word", labels // 5 + 1), ("phones", "aa", labels * 4 // 5 + 1))
    ]
    write_annotation(Annotation(tiers=tuple(tiers), start=0, end=seconds), path.with_suffix(".TextGrid"))
    return path


def launch(path):
    """Seconds until a new program's window has the recording in its title, and its peak memory once it is drawn."""
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, "-m", "workbench", path]) as program:
        while subprocess.run(["xdotool", "search", "--name", path.name], capture_output=True).returncode:
            time.sleep(0.02)
        taken = time.perf_counter() - start
        time.sleep(2)
        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{program.pid}/status").read_text())[1]
        program.kill()
    return f"{taken:.2f} s and {int(peak) // 1024} MB"


def settle(is_done):
    while not is_done():
        QApplication.processEvents()
        time.sleep(0.001)


def opening(window, path):
    """Until the labels, waveform and spectrogram are all drawn."""
    start, state = time.perf_counter(), window.context.state
    window.start(path)
    settle(lambda: state.document and state.document.recording.audio == path and not window.context.tasks.running)
    window.editor.view.repaint()
    settle(lambda: window.editor.tiles.is_idle)
    window.editor.view.repaint()
    return time.perf_counter() - start


def frame_rates(window):
    """At the 95th percentile of a frame's time, with frames asked for 60 times a second."""
    state, view = window.context.state, window.editor.view

    def rate(step):
        times = []
        for number in range(180):
            start = time.perf_counter()
            step(number)
            view.update()
            QApplication.processEvents()
            times.append(time.perf_counter() - start)
            time.sleep(max(0, 1 / 60 - times[-1]))
        return round(1 / np.percentile(times, 95))

    state.show(1800, 1805)
    rates = {"pan": rate(lambda _: state.scroll(0.02)), "zoom": rate(lambda n: state.zoom(1.07 ** (1 - n // 90 * 2)))}
    state.show(899, 902)
    view.repaint()
    grip = QPoint(round(view.scene.axis.x(900)), round(view.scene.lanes[0][1].center().y()))
    QTest.mousePress(view, Qt.MouseButton.LeftButton, pos=grip)
    rates["drag"] = rate(lambda n: QTest.mouseMove(view, grip + QPoint(n % 100, 0)))
    QTest.mouseRelease(view, Qt.MouseButton.LeftButton, pos=grip + QPoint(50, 0))
    state.document.save()
    return rates


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WORKBENCH_HOME"] = f"{folder}/home"
        prepare_threads()
        application = QApplication()
        window = MainWindow()
        window.resize(1920, 1080)
        window.show()
        for name, seconds, labels in (("warm-up", 3, 40), ("three seconds", 3, 40), ("one hour", 3600, 50_000)):
            path = make(Path(folder, f"{name}.wav"), seconds, labels)
            print(f"{name}: {launch(path)} from launch; {opening(window, path):.3f} s in an open window")
        print("frames a second:", frame_rates(window))
        window.context.tasks.run(
            "Training", lambda progress: workbench.evaluate(DEMO, progress=progress), lambda result: None
        )
        print("while training:", frame_rates(window), "" if window.context.tasks.running else "(it ended early)")
        window.context.tasks.shut_down()
        window.close()
