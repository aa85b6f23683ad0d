"""Analyses for display, computed in the background a tile at a time and kept in a bounded cache."""

import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache
from PySide6.QtCore import QObject, Signal

from workbench.acoustics.sound import Array
from workbench.formats.audio import AudioFile
from workbench.gui.editor.tile_kinds import (
    COLUMNS,
    NO_EDITS,
    TRACK_BLOCK,
    PitchEdits,
    Spectra,
    Waveform,
    track_block,
    voice_readings,
)
from workbench.gui.shell.preferences import Analysis


class Strip(NamedTuple):
    values: Array  # (rows, columns)
    start: float
    step: float  # seconds a column


class Tiles(QObject):
    """Answers at once with what it has, and signals `ready` when it has more. With `blocking` it computes instead."""

    ready = Signal()
    failed = Signal(object)

    def __init__(self, parent: QObject | None = None, blocking: bool = False) -> None:
        super().__init__(parent)
        self._cache: LRUCache[Hashable, Array] = LRUCache(96_000_000, getsizeof=lambda array: array.nbytes + 200)
        self._change, self._is_closed = threading.Condition(), False
        self._is_painting, self._tracks_due = False, 0.0
        self._busy: set[Hashable] = set()
        self._failed: set[Hashable] = set()
        # Pictures and tracks have a thread each, so that no spectrogram waits for a track's code to compile.
        self._wanted: tuple[dict[Hashable, Callable[[], Array]], ...] = ({}, {})
        self._threads = (
            [] if blocking else [threading.Thread(target=self._serve, args=(q,), daemon=True) for q in self._wanted]
        )
        for thread in self._threads:
            thread.start()

    @property
    def is_idle(self) -> bool:
        with self._change:
            return not self._busy and not any(self._wanted)

    @contextmanager
    def painting(self, is_zooming: bool) -> Iterator[None]:
        """Drops requests for what is no longer on screen, and starts on the new ones only once the frame is done.

        Tracks also wait for a zoom to end, since it sweeps over far more than it stops on.
        """
        with self._change:
            self._tracks_due = time.monotonic() + 0.1 if is_zooming else self._tracks_due
            self._is_painting = True
            for queue in self._wanted:
                queue.clear()
        try:
            yield
        finally:
            with self._change:
                self._is_painting = False
                self._change.notify_all()

    def close(self) -> None:
        with self._change:
            self._is_closed = True
            self._change.notify_all()
        for thread in self._threads:
            thread.join()

    def _get(self, queue: int, key: Hashable, compute: Callable[[], Array] | None) -> Array | None:
        with self._change:
            if compute and not self._threads and key not in self._cache:
                self._cache[key] = compute()
            if compute and key not in self._cache and key not in self._busy and key not in self._failed:
                self._wanted[queue][key] = compute
                if not self._is_painting:
                    self._change.notify_all()
            return self._cache.get(key)

    def _serve(self, queue: dict[Hashable, Callable[[], Array]]) -> None:
        while True:
            with self._change:
                self._change.wait_for(lambda: (queue and not self._is_painting) or self._is_closed)
                if self._is_closed:
                    return
                if queue is self._wanted[1] and (early := self._tracks_due - time.monotonic()) > 0:
                    self._change.wait(early)
                    continue
                compute = queue.pop(key := next(iter(queue)))
                self._busy.add(key)
            outcome: Any
            try:
                outcome = compute()
            except Exception as error:
                outcome = error
            with self._change:
                if isinstance(outcome, Exception):
                    self._failed.add(key)
                else:
                    self._cache[key] = outcome
                self._busy.discard(key)
            if isinstance(outcome, Exception):
                self.failed.emit(outcome)
            else:
                self.ready.emit()

    def strip(self, audio: AudioFile, kind: Waveform | Spectra, start: float, end: float, pixels: float) -> Strip:
        """About a column a pixel. Until a tile is ready, one from another zoom stands in for it."""
        level = max(kind.finest(audio), round(np.log2((end - start) * audio.rate / pixels)))
        step = (1 << level) / audio.rate
        first, last = int(start // step) - 1, int(end // step) + 2
        tiles = []
        for number in range(first // COLUMNS, last // COLUMNS + 1):
            tile = self._get(0, (audio, kind, level, number), partial(kind.tile, audio, level, number))
            tiles.append(self._stand_in(audio, kind, level, number) if tile is None else tile)
        return Strip(np.hstack(tiles)[:, first % COLUMNS :][:, : last - first], first * step, step)

    def _stand_in(self, audio: AudioFile, kind: Waveform | Spectra, level: int, number: int) -> Array:
        for up in range(1, 7):
            if (coarse := self._get(0, (audio, kind, level + up, number >> up), None)) is not None:
                return coarse[:, ((number * COLUMNS + np.arange(COLUMNS)) >> up) % COLUMNS]
        halves = [self._get(0, (audio, kind, level - 1, 2 * number + half), None) for half in (0, 1)]
        return np.hstack([kind.blank(audio) if half is None else half for half in halves])[:, ::2]

    def voice(self, audio: AudioFile, start: float, end: float, own: PitchEdits) -> Array | None:
        """A span's voice read-outs, once they are ready."""
        return self._get(1, (audio, start, end, own), partial(voice_readings, audio, start, end, own))

    def track(
        self, audio: AudioFile, name: str, settings: Analysis, start: float, end: float, own: PitchEdits = NO_EDITS
    ) -> Array:
        """Rows of a time, which is all for "pulses", and then the track's values.

        "pitch" has Hz, and 1 where a person gave it; "intensity" has dB; "formants" has dB below the peak, and Hz.
        """
        relevant = settings.pitch_floor, settings.pitch_ceiling, settings.formant_ceiling, settings.formant_count
        method = settings.pitch_method, own if name in ("pitch", "pulses") else None
        numbers = range(int(max(0, start) // TRACK_BLOCK), int(min(end, audio.duration) // TRACK_BLOCK) + 1)
        blocks = [
            self._get(1, (audio, name, relevant, method, n), partial(track_block, audio, name, settings, n, own))
            for n in numbers
        ]
        rows = np.vstack([block for block in blocks if block is not None] or [np.zeros((0, 3))])
        return rows[slice(*np.searchsorted(rows[:, 0], [start, end]))]

    def reading(
        self, audio: AudioFile, name: str, settings: Analysis, start: float, end: float, own: PitchEdits = NO_EDITS
    ) -> Array:
        """A track's values at a time, or their means over a span; NaN where there are none."""
        rows = self.track(audio, name, settings, start - 0.02, end + 0.02, own)
        inside = rows[(rows[:, 0] >= start) & (rows[:, 0] <= end), 1:]
        if len(inside) > 1 and name == "intensity":
            return 10 * np.log10(np.mean(10 ** (inside / 10), axis=0))  # of the energy, as in Praat
        if len(inside) > 1:
            return np.ma.masked_invalid(inside).mean(axis=0).filled(np.nan)
        return np.array([np.interp((start + end) / 2, rows[:, 0], v) if len(rows) else np.nan for v in rows.T[1:]])
