"""What people have decided about stretches of f0, kept with their corpus."""

from collections.abc import Sequence
from typing import NamedTuple

from workbench.annotation.label import Span
from workbench.corpus.catalogue import Catalogue
from workbench.corpus.correction_files import CorrectionFiles
from workbench.corpus.recordings import Recording

VERSION = 1
FILE_NAME = "pitch-corrections.json"


class PitchEdit(NamedTuple):
    """A person's f0 for a span. Within it, each frame takes the nearest of these values, of which 0 is unvoiced."""

    start: float
    end: float
    times: Sequence[float]
    hertz: Sequence[float]
    channel: int = 0


class PitchCorrections:
    def __init__(self, catalogue: Catalogue) -> None:
        self._files = CorrectionFiles(catalogue, FILE_NAME, VERSION, _checked, PitchEdit._asdict)

    def all_of(self, recording: Recording) -> list[PitchEdit]:
        return self._files.get(recording).get("", [])

    def of(self, recording: Recording, channel: int) -> tuple[PitchEdit, ...]:
        """An edit holds for its own channel and for the mean of all; one to that mean holds for every channel."""
        return tuple(
            edit for edit in self.all_of(recording) if not (channel and edit.channel) or edit.channel == channel
        )

    def replace(self, recording: Recording, edits: list[PitchEdit]) -> None:
        """Saved at once, beside whatever the file holds by now for other recordings."""
        self._files.put(recording, {"": edits})

    def change(self, recording: Recording, channel: int, span: Span, edit: PitchEdit | None) -> list[PitchEdit]:
        """Put an edit in place of any within a span, or with None go back to the automatic f0. Return those before."""
        self._files.forget()
        before, kept = self.all_of(recording), []
        for old in before:
            parts = [old._replace(end=min(old.end, span[0])), old._replace(start=max(old.start, span[1]))]
            is_met = old.start < span[1] and old.end > span[0] and channel in (0, old.channel)
            kept += [part for part in parts if part.end > part.start] if is_met else [old]
        self.replace(recording, [*kept, edit] if edit else kept)
        return before


def _checked(start: float, end: float, times: list[float], hertz: list[float], channel: int = 0) -> PitchEdit:
    if not times or len(times) != len(hertz):
        raise ValueError("an edit's times and values do not match")
    return PitchEdit(float(start), float(end), tuple(map(float, times)), tuple(map(float, hertz)), int(channel))
