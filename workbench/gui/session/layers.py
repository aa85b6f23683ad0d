"""The layers of results that lie among a recording's own tiers until they are accepted."""

from collections.abc import Callable

from workbench.corpus.recordings import Recording
from workbench.gui.session.events import Event
from workbench.gui.session.lanes import Lane

LaneSource = Callable[[Recording], list[Lane]]


class Layers:
    """Each layer has a name, and a function that gives its lanes for any recording."""

    def __init__(self) -> None:
        self.changed = Event()
        self._sources: dict[str, LaneSource] = {}

    def show(self, name: str, source: LaneSource) -> None:
        self._sources[name] = source
        self.changed.emit()

    def show_for(self, name: str, recording: Recording, lanes: list[Lane]) -> None:
        """Show a layer that has lanes for one recording only."""
        self.show(name, lambda shown: lanes if shown.place == recording.place else [])

    def remove(self, name: str) -> None:
        if self._sources.pop(name, None):
            self.changed.emit()

    def clear(self) -> None:
        self._sources.clear()
        self.changed.emit()

    def lanes(self, recording: Recording) -> list[Lane]:
        return [lane for source in self._sources.values() for lane in source(recording)]
