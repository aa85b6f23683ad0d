"""Analyses for display, computed in the background a tile at a time and kept in a bounded cache."""

import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache
from PySide6.QtCore import QObject, Signal

from workbench.acoustics.sound import Array
from workbench.acoustics.spectrogram import short_time_spectrum
from workbench.acoustics.windows import decibels
from workbench.formats.audio import AudioFile
from workbench.gui.preferences import Analysis

COLUMNS = 256
LOWEST_DB, STEPS_PER_DB = -70, 1.5  # how levels are packed into bytes
_TRACK_BLOCK, _TRACK_MARGIN = 5.0, 0.5  # seconds
_MOST_SAMPLES = 1 << 22  # read at once


class Strip(NamedTuple):
    values: Array  # (rows, columns)
    start: float
    step: float  # seconds a column


@dataclass(frozen=True)
class Waveform:
    """The lowest and highest sample in each column."""

    def finest(self, audio: AudioFile) -> int:
        return 0

    def blank(self, audio: AudioFile) -> Array:
        return np.zeros((2, COLUMNS), np.float32)

    def tile(self, audio: AudioFile, level: int, number: int) -> Array:
        tile, size = self.blank(audio), 1 << level
        batch = min(COLUMNS, max(1, _MOST_SAMPLES // size))
        for column in range(0, COLUMNS, batch):
            if (first := (number * COLUMNS + column) * size) < audio.length:
                samples = audio.read_windows(np.array([first]), batch * size).reshape(batch, size)
                tile[:, column : column + batch] = samples.min(axis=1), samples.max(axis=1)
        return tile


@dataclass(frozen=True)
class Spectra:
    """Levels with 6 dB an octave of emphasis, highest frequency first. A wide column is the mean of several windows."""

    window: float
    max_frequency: float

    def finest(self, audio: AudioFile) -> int:
        return max(0, int(np.log2(self.window / 8 * audio.rate)))

    def frequencies(self, audio: AudioFile) -> Array:
        return short_time_spectrum(audio.rate, self.window, self.max_frequency).frequencies

    def blank(self, audio: AudioFile) -> Array:
        return np.zeros((len(self.frequencies(audio)), COLUMNS), np.uint8)

    def tile(self, audio: AudioFile, level: int, number: int) -> Array:
        spectrum, size = short_time_spectrum(audio.rate, self.window, self.max_frequency), 1 << level
        each = int(np.clip(2 * size / (self.window * audio.rate), 1, 6))
        firsts = ((number * COLUMNS + (np.arange(COLUMNS * each) + 0.5) / each) * size).astype(int) - spectrum.size // 2
        if COLUMNS * size <= _MOST_SAMPLES:
            samples = audio.read_windows(firsts[:1], int(firsts[-1] - firsts[0]) + spectrum.size)[0]
            power = spectrum(samples, firsts - firsts[0])
        else:
            power = spectrum(audio.read_windows(firsts, spectrum.size).ravel(), spectrum.size * np.arange(len(firsts)))
        power = power.reshape(COLUMNS, each, -1).mean(axis=1) * (spectrum.frequencies / 1000) ** 2
        return ((decibels(power) - LOWEST_DB) * STEPS_PER_DB).clip(0, 255).astype(np.uint8).T[::-1].copy()


def _track_block(audio: AudioFile, name: str, settings: Analysis, number: int) -> Array:
    """Rows of a time and its values. Blocks lie on a fixed grid, so that no value depends on the view."""
    import workbench

    start, end = number * _TRACK_BLOCK, (number + 1) * _TRACK_BLOCK
    sound = audio.read(max(0, start - _TRACK_MARGIN), min(audio.duration, end + _TRACK_MARGIN))
    if name == "pitch":
        track = workbench.pitch(sound, floor=settings.pitch_floor, ceiling=settings.pitch_ceiling, peak=audio.peak)
        return _within(np.column_stack([track.times, track.frequencies]), start, end)
    loudness = workbench.intensity(sound, pitch_floor=settings.pitch_floor)
    if name == "formants":
        track = workbench.formants(
            sound, ceiling=min(settings.formant_ceiling, audio.rate / 2), count=settings.formant_count
        )
        level = np.interp(track.times, loudness.times, loudness.decibels) if len(loudness.times) else track.times * 0
        rows = np.column_stack([track.times, level - decibels(np.array(audio.peak**2)), track.frequencies])
    else:
        rows = np.column_stack([loudness.times, loudness.decibels])
    return _within(rows, start, end)


def _within(rows: Array, start: float, end: float) -> Array:
    return rows[(rows[:, 0] >= start) & (rows[:, 0] < end)]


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
            self.failed.emit(outcome) if isinstance(outcome, Exception) else self.ready.emit()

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

    def track(self, audio: AudioFile, name: str, settings: Analysis, start: float, end: float) -> Array:
        """Rows of a time and then: "pitch" in Hz; "intensity" in dB; or for "formants", dB below the peak and Hz."""
        relevant = settings.pitch_floor, settings.pitch_ceiling, settings.formant_ceiling, settings.formant_count
        numbers = range(int(max(0, start) // _TRACK_BLOCK), int(min(end, audio.duration) // _TRACK_BLOCK) + 1)
        blocks = [
            self._get(1, (audio, name, relevant, n), partial(_track_block, audio, name, settings, n)) for n in numbers
        ]
        rows = np.vstack([block for block in blocks if block is not None] or [np.zeros((0, 3))])
        return rows[slice(*np.searchsorted(rows[:, 0], [start, end]))]

    def reading(self, audio: AudioFile, name: str, settings: Analysis, start: float, end: float) -> Array:
        """A track's values at a time, or their means over a span; NaN where there are none."""
        rows = self.track(audio, name, settings, start - 0.02, end + 0.02)
        inside = rows[(rows[:, 0] >= start) & (rows[:, 0] <= end), 1:]
        if len(inside) > 1 and name == "intensity":
            return 10 * np.log10(np.mean(10 ** (inside / 10), axis=0))  # of the energy, as in Praat
        if len(inside) > 1:
            return np.ma.masked_invalid(inside).mean(axis=0).filled(np.nan)
        return np.array([np.interp((start + end) / 2, rows[:, 0], v) if len(rows) else np.nan for v in rows.T[1:]])
