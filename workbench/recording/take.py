"""What a session knows of one take."""

import math
from dataclasses import dataclass, replace
from typing import Any

MISMATCH = "may not match the prompt"


@dataclass(frozen=True)
class Take:
    number: int
    prompt: int | None  # None in continuous recording
    name: str
    start: float  # its end points, from the start of its file
    end: float
    rejected: str = ""  # why
    flags: tuple[str, ...] = ()
    misfits: tuple[tuple[int, float], ...] = ()  # nearby prompts, each with how badly it fits the sound

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Take":
        misfits = tuple((prompt, misfit) for prompt, misfit in fields.get("misfits", ()))
        return replace(cls(**fields), flags=tuple(fields["flags"]), misfits=misfits)

    def misfit(self, prompt: int) -> float:
        """How badly a prompt fits the sound; infinitely, if the two have not been compared."""
        return dict(self.misfits).get(prompt, math.inf)
