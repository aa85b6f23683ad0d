"""What the window remembers between runs."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field
from PySide6.QtCore import QObject, Signal

from workbench.errors import FileError
from workbench.formats.toml_file import TomlModel
from workbench.storage import user_folder


class Analysis(BaseModel, frozen=True, extra="forbid"):
    """Most defaults are Praat's. Titles and limits feed the settings dialog."""

    window_ms: float = Field(default=5.0, ge=1, le=100, title="Spectrogram window (ms)")
    max_frequency: int = Field(default=5000, ge=500, le=48000, title="Highest frequency (Hz)")
    dynamic_range: int = Field(default=70, ge=10, le=120, title="Dynamic range (dB)")
    contrast: float = Field(default=1.5, ge=0.3, le=5, title="Contrast")
    colours: Literal["grey", "magma", "viridis", "cividis"] = Field(default="grey", title="Colours")
    pitch_method: Literal["automatic", "Praat raw", "Praat filtered"] = Field(default="automatic", title="Pitch shown")
    pitch_floor: int = Field(default=75, ge=30, le=500, title="Pitch floor: raw, and axis (Hz)")
    pitch_ceiling: int = Field(default=600, ge=100, le=2000, title="Pitch ceiling: raw, and axis (Hz)")
    formant_ceiling: int = Field(default=5500, ge=2000, le=10000, title="Formant ceiling (Hz)")
    formant_count: int = Field(default=5, ge=3, le=7, title="Formants below it")


class Preferences(TomlModel, frozen=True):
    theme: Literal["system", "light", "dark"] = "system"
    analysis: Analysis = Analysis()
    show_pitch: bool = True
    show_formants: bool = False
    show_intensity: bool = False
    show_pulses: bool = False
    notation: Literal["written", "ipa", "sampa", "arpabet"] = "written"
    type_xsampa: bool = False
    snap_to_tiers: bool = True
    snap_to_zero: bool = False
    snap_to_landmarks: bool = False
    move_together: bool = False
    plays_moves: bool = False
    learns_as_you_correct: bool = True
    loop: bool = False
    speed: float = Field(default=1.0, ge=0.25, le=1)
    signal_share: float = Field(default=0.36, ge=0.15, le=0.9)  # The lanes leave at least this to the signal.
    hidden_tiers: list[str] = []
    keys: dict[str, str] = {}  # These are the keys that differ from the default, by command name.
    recent: list[str] = []
    listener: str = ""
    geometry: str = ""
    layout: str = ""


class PreferenceStore(QObject):
    changed = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._path: Path = user_folder() / "preferences.toml"
        self.problem: FileError | None = None  # A file that cannot be read is left as it is.
        try:
            self.values = Preferences.read(self._path) if self._path.exists() else Preferences()
        except FileError as error:
            self.values, self.problem = Preferences(), error

    def set(self, **changes: Any) -> None:
        self.values = self.values.model_copy(update=changes)
        self.changed.emit()

    def save(self) -> None:
        if not self.problem:
            self.values.write(self._path)
