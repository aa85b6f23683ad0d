"""Plain callbacks, by which the session tells the window what has happened."""

from collections.abc import Callable


class Event:
    """Listeners are called in the order in which they joined. They are kept for good, so they must live as long."""

    def __init__(self) -> None:
        self._listeners: list[Callable[[], object]] = []

    def connect(self, listener: Callable[[], object]) -> None:
        self._listeners.append(listener)

    def emit(self) -> None:
        for listener in self._listeners:
            listener()
