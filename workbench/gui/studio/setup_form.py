"""Setting up a new session."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget

from workbench.commands.record import new_session
from workbench.corpus.corpus import Corpus
from workbench.errors import UsageError, WorkbenchError
from workbench.gui.shell.tasks import Tasks
from workbench.gui.widgets.builders import button, label, set_options
from workbench.gui.widgets.dialogs import Form
from workbench.playback.player import Player
from workbench.recording.checks import level_advice
from workbench.recording.microphone import input_devices, listen
from workbench.recording.session import Session
from workbench.recording.setup import LEVEL_PRESETS, MODES, Setup

_DEFAULT, _OWN_RATE = "The system's default", "The device's own"


class SetupForm(Form):
    def __init__(
        self,
        parent: QWidget,
        corpus: Corpus | None,
        player: Player,
        tasks: Tasks,
        start: Callable[[Session], object],
        prompts: Path | None = None,
    ) -> None:
        super().__init__(parent, "New recording session", ok="Start")
        self.setMinimumWidth(600)
        self._player, self._tasks, self._start = player, tasks, start
        is_own = corpus and corpus.catalogue.path.is_dir() and corpus.catalogue.settings.labelled_by == "person"
        self.corpus = self.path(
            "Corpus folder", str(corpus.catalogue.path) if corpus and is_own else "", "new or existing", folder=True
        )
        self.speaker = self.text("Speaker")
        self.prompts = self.path("Prompts", str(prompts or ""), "a line each, or a table with word, gloss, picture")
        self.carrier = self.text("Carrier phrase", hint="optional, such as: Say {} again")
        self.repetitions, self.shuffle = self.number("Repetitions", 1, 1, 99), self.check("Shuffle each repetition")
        self.mode, self.device = self.choice("Mode", MODES), self.choice("Device", [_DEFAULT])
        self.channel = self.number("Channel", 1, 1, 64)
        self.rate = self.choice("Rate (Hz)", [_OWN_RATE, "16000", "22050", "44100", "48000", "96000"])
        self.bits, self.roll = self.choice("Bits", ["24", "16"]), self.number("Pre- and post-roll (s)", 0.3, 0, 5, 2)
        self.preset = self.choice("Levels for", list(LEVEL_PRESETS))
        self.limits = (
            self.number("Quietest peak (dBFS)", 0, -90, 0, 1),
            self.number("Loudest peak (dBFS)", 0, -90, 0, 1),
        )
        self.advice = label(
            "Checking the level takes five seconds: stay quiet, then say a few words.", "muted", wrap=True
        )
        self.fields.addRow(button("Check the level", lambda: self.attempt(self._check_level)), self.advice)
        self.add_button("Rescan devices", lambda: self._list_devices(rescan=True))
        self.preset.currentIndexChanged.connect(self._use_preset)
        self._use_preset()
        self.attempt(self._list_devices)
        self.on_accept = self._begin

    def _use_preset(self) -> None:
        for field, limit in zip(self.limits, LEVEL_PRESETS[self.preset.currentText()], strict=True):
            field.setValue(limit)

    def _list_devices(self, rescan: bool = False) -> None:
        self._require_idle()
        with self._player.suspended():
            set_options(self.device, [_DEFAULT, *(device.name for device in input_devices(rescan))])

    def _require_idle(self) -> None:
        if self._tasks.is_running("Checking the level"):
            raise WorkbenchError("Wait for the level check to end.")

    def _setup(self) -> dict[str, Any]:
        return {
            "device": self.device.currentText().replace(_DEFAULT, ""),
            "channel": int(self.channel.value()),
            "rate": int(self.rate.currentText().replace(_OWN_RATE, "0")),
            "bits": int(self.bits.currentText()),
            "mode": self.mode.currentText(),
            "pre_roll": self.roll.value(),
            "post_roll": self.roll.value(),
            "quietest": self.limits[0].value(),
            "loudest": self.limits[1].value(),
        }

    def _check_level(self) -> None:
        self._require_idle()
        setup = Setup(speaker="level check", **self._setup())
        self.advice.setText("Stay quiet for two seconds, then say a few words…")
        self._tasks.run(
            "Checking the level", lambda progress: level_advice(listen(setup, 5, progress)), self.advice.setText
        )

    def done(self, result: int) -> None:
        self._tasks.cancel("Checking the level")
        super().done(result)

    def _begin(self) -> None:
        self._require_idle()
        if not self.corpus.text().strip() or not self.speaker.text().strip():
            raise UsageError("Give a folder for the corpus, and the speaker's name.")
        script: dict[str, Any] = {
            "carrier": self.carrier.text(),
            "repetitions": int(self.repetitions.value()),
            "shuffle": self.shuffle.isChecked(),
        }
        folder = Path(self.corpus.text().strip()).expanduser().absolute()
        self._start(
            new_session(folder, self.prompts.text(), speaker=self.speaker.text().strip(), **script, **self._setup())
        )
