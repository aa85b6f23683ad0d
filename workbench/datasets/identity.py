"""A short description of a recording's audio that survives a change of name, format, rate or level.

It is the duration, with the detail of the spectrum over three short excerpts. That detail depends on every glottal
cycle, so it differs between two takes of a word, and it does not depend on the delay that a codec adds.
"""

import base64
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import scipy.fft

from workbench.acoustics.sound import Array, Sound
from workbench.errors import blaming
from workbench.formats.audio import AudioFile
from workbench.progress import Progress
from workbench.storage import cache_folder
from workbench.threads import map_readable

PADDING = 0.2  # seconds that a codec may add: two MP3 frames and the encoder's delay at 8 kHz, or so
EXCERPT = 2  # seconds
_PLACES = (0.25, 0.5, 0.75)  # the excerpts' centres, as shares of the duration
_MOST_TRIES = 100  # excerpts that are read in search of sound, where the first is digitally silent
_LOWEST, _BAND, _BANDS = 150, 6, 160  # Hz, Hz and a count: the range that every codec and telephone keeps best
_DEPTH = 40  # decibels below the strongest band, under which a codec's noise takes over
_SMOOTHING = 5  # bands over which the spectrum's outline is averaged, to leave its detail
_SILENT = 3e-4  # a peak below this is digital silence, or what a codec makes of it
# The least correlation of detail between matches. Re-encoded speech mostly keeps over 0.9, and 0.7 at 19 kbit/s; no
# two of 3,100 different words reach 0.9. A match needs _STRICTER more if the durations are over _EQUAL seconds apart.
POSSIBLE, _LIKELY, _STRICTER, _EQUAL = 0.7, 0.8, 0.1, 0.002
_BLOCK = 256  # identities that are compared with their neighbours at a time
_CACHE, _CACHE_ROWS = "identities-1.sqlite", 500_000


@dataclass(frozen=True)
class Identity:
    """Store it as `str(identity)`, which is about 225 characters. Compare by `among`: copies need not be equal."""

    milliseconds: int
    spectrum: bytes  # a level for each band; all are zero for digital silence, which matches nothing

    def __str__(self) -> str:
        return f"{self.milliseconds}:{base64.b64encode(self.spectrum).decode()}"

    @classmethod
    def parse(cls, text: str) -> "Identity":
        """Read what `str` wrote. Raises ValueError for anything else."""
        milliseconds, _, encoded = text.partition(":")
        if len(spectrum := base64.b64decode(encoded, validate=True)) != _BANDS:
            raise ValueError("not the identity of a recording")
        return cls(int(milliseconds), spectrum)


def excerpts(audio: AudioFile, duration: float) -> list[Sound]:
    """Return three excerpts, placed as in a recording of `duration` seconds. Digital silence is skipped."""
    source = audio.read().part if audio.is_short else audio.read

    def sound_from(place: float) -> Sound:
        first = place * duration - EXCERPT / 2
        tried = (source(start, start + EXCERPT) for start in np.arange(first, duration, EXCERPT)[:_MOST_TRIES].tolist())
        audible = (sound for sound in tried if np.abs(sound.samples).max() > _SILENT)
        return next(audible, None) or source(first, first + EXCERPT)

    return [sound_from(place) for place in _PLACES]


def tapered_spectra(sounds: Sequence[Sound], highest: int) -> Array:
    """Return each excerpt's complex spectrum up to `highest` Hz, with `EXCERPT` bins to the hertz at any rate."""
    size = round(EXCERPT * sounds[0].rate)
    rows = np.zeros((len(sounds), size), np.float32)
    for row, sound in zip(rows, sounds, strict=True):
        row[: len(sound.samples)] = sound.samples[:size]
    rows *= np.sin(np.linspace(0, np.pi, size, dtype=np.float32))
    spectra = scipy.fft.rfft(rows, overwrite_x=True)[:, : highest * EXCERPT]
    return np.pad(spectra, ((0, 0), (0, highest * EXCERPT - spectra.shape[1])))


def identity(audio: AudioFile) -> Identity:
    """Describe a recording from six seconds of it, however long it is."""
    spectra = tapered_spectra(excerpts(audio, audio.duration), _LOWEST + _BAND * _BANDS)[:, _LOWEST * EXCERPT :]
    powers = np.square(np.abs(spectra), dtype=float).sum(axis=0).reshape(_BANDS, -1).sum(axis=1)
    levels = np.zeros(_BANDS)
    if powers.any():
        decibels = 10 * np.log10(powers / powers.max() + 10 ** (-_DEPTH / 10))
        levels = np.rint(255 * (1 + decibels / _DEPTH)).clip(0, 255)
    return Identity(round(1000 * audio.duration), levels.astype(np.uint8).tobytes())


def identities(paths: Sequence[Path], progress: Progress) -> dict[Path, Identity]:
    """Return the identity of each readable file, which is remembered until the file changes."""

    def keyed(path: Path) -> tuple[Path, str]:
        with blaming(path):
            status = path.stat()
        return path, f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size} {str(path.absolute())!a}"

    message = "Looking for copies"
    keys = dict(map_readable(keyed, paths, progress.part(0, 0.05), message))
    found: dict[Path, Identity] = {}
    # A cache that cannot be read or written only costs time.
    with suppress(sqlite3.Error, OSError, ValueError), closing(_open_cache()) as cache:
        for path, key in keys.items():
            if row := cache.execute("SELECT identity FROM identities WHERE file = ?", (key,)).fetchone():
                found[path] = Identity.parse(row[0])
    missing = [path for path in keys if path not in found]
    new = dict(map_readable(lambda path: (path, identity(AudioFile(path))), missing, progress.part(0.05, 1), message))
    with suppress(sqlite3.Error, OSError), closing(_open_cache()) as cache, cache:
        cache.executemany("REPLACE INTO identities VALUES (?, ?)", [(keys[p], str(own)) for p, own in new.items()])
        cache.execute("DELETE FROM identities WHERE rowid <= (SELECT max(rowid) FROM identities) - ?", (_CACHE_ROWS,))
    found |= new
    return {path: found[path] for path in keys if path in found}


def _open_cache() -> sqlite3.Connection:
    cache_folder().mkdir(parents=True, exist_ok=True)
    cache = sqlite3.connect(cache_folder() / _CACHE)
    cache.execute("CREATE TABLE IF NOT EXISTS identities (file TEXT PRIMARY KEY, identity TEXT)")
    return cache


def among(wanted: Sequence[Identity], known: Sequence[Identity]) -> list[bool]:
    """Say of each of `wanted` whether it is the audio of one of `known`, such as those that a model was trained on."""
    found = [False] * len(wanted)
    for number, _ in lookalikes(wanted, known, _LIKELY):
        found[number] = True
    return found


def lookalikes(wanted: Sequence[Identity], known: Sequence[Identity], least: float) -> Iterator[tuple[int, Array]]:
    """Yield the place of each of `wanted` that correlates with any of `known` by over `least`, and theirs, best first.

    Only recordings of nearly the same duration are compared.
    """
    own_order, own_seconds, own_details = _by_duration(wanted)
    order, seconds, details = _by_duration(known)
    for first in range(0, len(wanted), _BLOCK):
        block = slice(first, first + _BLOCK)
        low = np.searchsorted(seconds, own_seconds[block][0] - PADDING)
        high = np.searchsorted(seconds, own_seconds[block][-1] + PADDING, "right")
        correlations = own_details[block] @ details[low:high].T
        for number, duration, row in zip(own_order[block].tolist(), own_seconds[block], correlations, strict=True):
            alike = np.flatnonzero(row > least)
            apart = np.abs(seconds[low + alike] - duration)
            alike = alike[(apart <= _EQUAL) | ((apart <= PADDING) & (row[alike] > least + _STRICTER))]
            if len(alike):
                yield number, order[low + alike[np.argsort(-row[alike], kind="stable")]]


def _by_duration(found: Sequence[Identity]) -> tuple[Array, Array, Array]:
    """Return their places in order of duration, and in that order, their seconds and their spectra's detail."""
    seconds = np.array([each.milliseconds / 1000 for each in found])
    order = np.argsort(seconds, kind="stable")
    levels = np.frombuffer(b"".join(each.spectrum for each in found), np.uint8).reshape(-1, _BANDS)[order]
    windows = np.lib.stride_tricks.sliding_window_view(levels.astype(np.float32), _SMOOTHING, axis=1)
    details = windows[..., _SMOOTHING // 2] - windows.mean(axis=-1)
    return order, seconds[order], details / np.maximum(np.linalg.norm(details, axis=1, keepdims=True), 1e-6)
