"""The one f0 track that the editor and every table use: automatic, except where a person has corrected it."""

from collections.abc import Sequence

import numpy as np

from workbench.acoustics.pitch import Pitch
from workbench.acoustics.sound import Array, Sound
from workbench.corpus.pitch_corrections import PitchEdit
from workbench.encoders.feature_cache import cached_features
from workbench.formats.audio import AudioFile
from workbench.measurements.pitch_tracker import automatic_pitch

BLOCK, _MARGIN = 15.0, 1.2  # Seconds. Blocks lie on a fixed grid, so that no value depends on what was asked for.


def _block(audio: AudioFile, number: int) -> Array:
    start, end = number * BLOCK, (number + 1) * BLOCK
    sound = audio.read(max(0, start - _MARGIN), min(audio.duration, end + _MARGIN))

    def analyse(sound: Sound) -> Array:
        track = automatic_pitch(sound).between(start, end)
        return np.array([track.times, track.frequencies])

    return cached_features(f"f0 {start}", sound, analyse)


def f0_between(audio: AudioFile, start: float, end: float, edits: Sequence[PitchEdit] = ()) -> Pitch:
    """Every 10 ms within a span. Of two edits to one frame, the later holds."""
    numbers = range(int(max(0, start) // BLOCK), int(min(end, audio.duration - 1e-6) // BLOCK) + 1)
    track = Pitch(*np.hstack([np.zeros((2, 0)), *(_block(audio, number) for number in numbers)])).between(start, end)
    for edit in edits:
        if edit.start <= end and edit.end >= start:
            own = track.between(edit.start, edit.end)
            nearest = np.searchsorted(np.convolve(edit.times, [0.5, 0.5])[1:-1], own.times)
            own.frequencies[:] = np.where(np.take(edit.hertz, nearest) > 0, np.take(edit.hertz, nearest), np.nan)
    return track


def median_f0(track: Pitch) -> float:
    """In Hz, or NaN if no frame is voiced."""
    voiced = track.frequencies[np.isfinite(track.frequencies)]
    return float(np.median(voiced)) if len(voiced) else np.nan
