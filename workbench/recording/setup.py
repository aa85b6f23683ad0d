"""How a session is recorded. With its script, this is the session's file."""

from typing import Literal

from pydantic import Field

from workbench.formats.toml_file import TomlModel
from workbench.recording.prompts import Prompt

MODES = ("hands-free", "manual", "continuous")
# Huckvale kept words that used 11 to 12 of his converter's bits.
LEVEL_PRESETS = {"today's hardware": (-45.0, -0.5), "Huckvale's rule": (-6.0, 0.0)}


class Setup(TomlModel, frozen=True):
    speaker: str = Field(min_length=1)
    device: str = ""  # part of its name; blank for the system's default
    channel: int = Field(default=1, ge=1, le=64)
    rate: int = Field(default=0, ge=0, le=384_000)  # 0 for the device's own
    bits: Literal[16, 24] = 24
    mode: Literal["hands-free", "manual", "continuous"] = "hands-free"
    pre_roll: float = Field(default=0.3, ge=0, le=5)
    post_roll: float = Field(default=0.3, ge=0, le=5)
    quietest: float = Field(default=-45.0, ge=-90, le=0)  # dBFS, for a take's peak
    loudest: float = Field(default=-0.5, ge=-90, le=0)
    seed: int | None = None  # of the shuffle, if there was one
    script: list[Prompt] = []

    @property
    def pause(self) -> float:
        """The silence that ends a take: a phrase may have pauses within it."""
        return 0.8 if any(len(prompt.text.split()) > 1 for prompt in self.script) else 0.3
