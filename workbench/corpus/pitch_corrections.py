"""What people have decided about stretches of f0, kept with their corpus."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from workbench.annotation.label import Span
from workbench.corpus.catalogue import Catalogue
from workbench.corpus.recordings import Recording
from workbench.formats.versioned import reading_json
from workbench.storage import place_to_read, place_to_write, write_atomically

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
        self._catalogue, self._path = catalogue, catalogue.home / FILE_NAME
        self._load()

    def _load(self) -> None:
        self._by_file: dict[str, list[PitchEdit]] = {}
        if (path := place_to_read(self._path)).exists():
            with reading_json(path, VERSION) as content:
                self._by_file = {file: [_checked(**edit) for edit in own] for file, own in content["files"].items()}

    def all_of(self, recording: Recording) -> list[PitchEdit]:
        return self._by_file.get(self._catalogue.name_from_home(recording), [])

    def of(self, recording: Recording, channel: int) -> tuple[PitchEdit, ...]:
        """An edit holds for its own channel and for the mean of all; one to that mean holds for every channel."""
        return tuple(
            edit for edit in self.all_of(recording) if not (channel and edit.channel) or edit.channel == channel
        )

    def replace(self, recording: Recording, edits: list[PitchEdit]) -> None:
        """Saved at once, beside whatever the file holds by now for other recordings."""
        self._load()
        changed = self._by_file | {self._catalogue.name_from_home(recording): edits}
        files = {file: [edit._asdict() for edit in own] for file, own in changed.items() if own}
        write_atomically(place_to_write(self._path), json.dumps({"version": VERSION, "files": files}))
        self._by_file = changed

    def change(self, recording: Recording, channel: int, span: Span, edit: PitchEdit | None) -> list[PitchEdit]:
        """Put an edit in place of any within a span, or with None go back to the automatic f0. Return those before."""
        self._load()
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
