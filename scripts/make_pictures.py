"""Follows the tutorial in the real window, and saves the manual's pictures.

xvfb-run -a -s "-screen 0 1366x768x24" python -m scripts.make_pictures docs/pictures
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QApplication, QDialog, QLineEdit, QWidget

import workbench
from tests.recording.fake_device import FakeDevice
from tests.transcription.talks import conversation
from tests.virtual_audio import spoken_list
from workbench import Source, Tier
from workbench.gui.main_window import MainWindow
from workbench.recording import microphone


class Tour:
    def __init__(self, scratch: Path, pictures: Path) -> None:
        self.scratch, self.pictures, self.window = scratch, pictures, MainWindow()
        self.state = self.window.editor.state
        self.window.editor.player.play = self.window.editor.player.warm_up = lambda *_: None
        self.window.resize(1240, 700)
        self.window.show()
        self.demo = workbench.demo(scratch / "demo")

    def until(self, is_done: Callable[[], object]) -> None:
        for _ in range(30):
            QApplication.processEvents()
            time.sleep(0.01)
            while not is_done():
                QApplication.processEvents()
                time.sleep(0.01)

    def settle(self) -> None:
        self.until(lambda: not self.window.tasks.running and self.window.editor.tiles.is_idle)

    def run(self, *commands: str) -> None:
        for command in commands:
            self.window.commands.run(command)
            self.settle()

    def dialog(self) -> QDialog:
        return next(each for each in self.window.findChildren(QDialog) if each.isVisible())

    def save(self, name: str, widget: QWidget | None = None) -> None:
        self.window.statusBar().clearMessage()
        self.settle()
        if not (widget or self.window).grab().save(str(self.pictures / f"{name}.png"), quality=0):
            raise OSError(f"cannot write to {self.pictures}")

    def edit(self) -> None:
        self.window.start(self.demo)
        self.run("show_formants")
        self.state.show(0.15, 1.75)
        self.state.select(*self.state.annotation["phones"].labelled[3].span, 1)
        self.save("editor")
        self.run("show_formants")

    def align(self) -> None:
        self.run("align_here")
        self.save("alignment")
        self.run("accept_alignment", "review")
        self.save("review")
        self.run("undo")

    def evaluate(self) -> None:
        self.run("evaluate")
        self.state.show(0.15, 1.75)
        self.state.select(0.66, 0.66, 1)
        self.save("results")
        self.window.session.layers.remove("evaluation")

    def measure(self) -> None:
        self.run("measure")
        view = self.window.measuring.view
        view.controls.filter.setCurrentText("label")
        view.controls.wanted.setCurrentText("not ax")
        view.controls.ipa.setChecked(True)
        self.settle()
        view.table.choose(3)
        self.save("vowels")
        self.run("show_pulses", "measure_stops")
        view.table.choose(0)
        self.save("stops")
        self.run("show_pulses")
        self.window.side.widen()

    def compare(self) -> None:
        workbench.align(self.demo, retime=True, out=self.scratch / "aligned")
        self.run("agree_labellers")
        self.dialog().findChildren(QLineEdit)[1].setText(str(self.scratch / "aligned"))
        self.dialog().accept()
        self.settle()
        self.dialog().resize(820, 215)
        self.save("agreement", self.dialog())
        self.dialog().accept()

    def teach(self) -> None:
        """The demo's nasals stand for a person's examples."""
        folder = workbench.demo(self.scratch / "teaching")
        for path in sorted(folder.glob("*/sentence-[1-4].TextGrid")):
            annotation = workbench.read_annotation(path)
            phones = [phone for phone in annotation["phones"].labelled if phone.text in ("m", "n", "ng")]
            marks = [a._replace(text="N", source=Source.PERSON) for a in phones]
            is_open = path == folder / "awb/sentence-1.TextGrid"
            tier = Tier.spanning("nasality", marks[:1] if is_open else marks, 0, annotation.end, Source.PERSON)
            workbench.write_annotation(annotation.with_tiers([annotation["words"], tier]), path)
        self.window.start(folder)
        self.settle()
        self.state.select(0.1, 0.1, 1)
        self.run("teach_tier")
        self.save("teaching")
        self.run("undo")

    def transcribe(self) -> None:
        """Two of the demo's voices take turns."""
        conversation(
            self.scratch / "interview/talk.flac", [f"{('rms', 'slt')[n % 2]}/sentence-{n + 1}" for n in range(8)]
        )
        self.window.start(self.scratch / "interview")
        self.settle()
        self.run("transcribe")
        self.dialog().accept()
        self.settle()
        self.window.transcribing.panel.text.put_caret(1, 8)
        self.window.transcribing.panel.text.clicked.emit()
        self.save("transcript")
        self.run("save")

    def record(self) -> None:
        """With the demo's voice for a speaker."""
        sys.modules["sounddevice"], microphone._STALLED = (device := FakeDevice()), 600
        words = [path.stem.removeprefix("word-") for path in sorted(self.demo.glob("rms/word-*.flac"))[:6]]
        self.window.studio.start(workbench.new_session(self.scratch / "words", words, speaker="me"))
        sounds = [workbench.read_audio(self.demo / f"rms/word-{word}.flac").samples for word in words[:3]]
        device.say(spoken_list([0.4 * sound / abs(sound).max() for sound in sounds])[0])
        self.until(lambda: len(self.window.studio.page.session.takes) == 3)
        self.save("recording")
        self.window.studio.finish(then_open=False)
        self.settle()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WORKBENCH_HOME"] = f"{folder}/home"
        application = QApplication()
        Path(sys.argv[1]).mkdir(exist_ok=True)
        tour = Tour(Path(folder), Path(sys.argv[1]))
        for step in (
            tour.edit,
            tour.align,
            tour.evaluate,
            tour.measure,
            tour.compare,
            tour.teach,
            tour.transcribe,
            tour.record,
        ):
            step()
        tour.window.close()
