"""A whole recording's measures, frame by frame."""

import numpy as np

from workbench.acoustics.formants import formants
from workbench.acoustics.intensity import intensity
from workbench.acoustics.sound import Array
from workbench.corpus.pitch_corrections import PitchEdit
from workbench.formats.audio import AudioFile
from workbench.measurements.f0 import BLOCK, median_f0
from workbench.measurements.sets.voice import FRAME_METHOD, FRAME_NAMES, voice_frames
from workbench.measurements.signal import Signal
from workbench.progress import Progress
from workbench.threads import map_all

STEP = 0.005
# Each column has so many decimals.
COLUMNS = (
    {"time": 3, "f0": 2, "F1": 0, "F2": 0, "F3": 0, "intensity": 2} | dict.fromkeys(FRAME_NAMES, 2) | {"channel": 0}
)
METHOD = (
    f"{FRAME_METHOD} Formants are by Burg's method at Praat's defaults, in voiced frames, with a ceiling of 5,000 Hz "
    "where the median f0 of the surrounding 15 s is under 160 Hz, and otherwise 5,500 Hz. Intensity has Praat's window "
    "for a pitch floor of 100 Hz. All were computed every 10 ms and interpolated to every 5 ms, and channel 0 is "
    "the mean of all channels."
)
_LOW_VOICE, _CEILINGS = 160, (5000, 5500)  # Hz


def _nearest(times: Array, known: Array) -> Array:
    return np.rint(np.interp(times, known, np.arange(len(known)))).astype(int)


def _block(signal: Signal, times: Array) -> Array:
    """(times, columns) for all but the first and last of COLUMNS."""
    table, track = np.full((len(times), len(COLUMNS) - 2), np.nan, np.float32), signal.f0
    table[:, 0] = f0 = track.at(times)
    padded = signal.speech.part(signal.start - 0.04, signal.end + 0.04)
    loudness = intensity(padded, pitch_floor=100)
    table[:, 4] = np.interp(times, loudness.times, np.where(loudness.decibels > -99, loudness.decibels, np.nan))
    if (is_voiced := np.isfinite(f0)).any():
        ceiling = _CEILINGS[median_f0(track) >= _LOW_VOICE]
        count = 5 if signal.audio.rate >= 2 * ceiling else 4
        found = formants(padded, step=0.01, ceiling=min(ceiling, signal.audio.rate / 2), count=count)
        frames, hertz = track.times[np.isfinite(track.frequencies)], track.frequencies[np.isfinite(track.frequencies)]
        resonances = found.frequencies[_nearest(frames, found.times), :3]
        measures = np.hstack([resonances, voice_frames(signal, frames, hertz, resonances)])
        wanted = times[is_voiced]
        # A time at the edge of a voiced stretch takes that edge's values, and nothing from the next stretch.
        wanted = np.where(
            np.isfinite(track.at(wanted - STEP) + track.at(wanted + STEP)), wanted, frames[_nearest(wanted, frames)]
        )
        for column, own in zip((1, 2, 3, *range(5, table.shape[1])), measures.T, strict=True):
            table[is_voiced, column] = np.interp(wanted, frames, own)
    return table


def whole_tracks(audio: AudioFile, edits: tuple[PitchEdit, ...], progress: Progress) -> dict[str, Array]:
    """Each of COLUMNS, from time 0 to the end."""
    times, size = STEP * np.arange(int(audio.duration / STEP - 1e-6) + 1), round(BLOCK / STEP)

    def block(first: int) -> Array:
        own = times[first : first + size]
        return _block(Signal.around(audio, own[0] + STEP, own[0] + STEP, edits), own)

    table = np.vstack(map_all(block, range(0, len(times), size), progress, "Tracking"))
    return dict(zip(COLUMNS, (times.round(3), *table.T, np.full(len(times), audio.channel, np.int16)), strict=True))
