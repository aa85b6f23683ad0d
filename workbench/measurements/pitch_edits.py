"""The corrections that a person can make to a stretch of f0."""

from pathlib import Path

import numpy as np

from workbench.acoustics.pitch import Pitch, pitch
from workbench.acoustics.sound import Array
from workbench.annotation.label import Span
from workbench.corpus.pitch_corrections import PitchEdit
from workbench.errors import FileError, UsageError
from workbench.formats.audio import AudioFile
from workbench.formats.pitch_tier import read_pitch_tier
from workbench.measurements.f0 import f0_between
from workbench.measurements.pitch_tracker import exact_f0

LOWEST, HIGHEST = 20.0, 2400.0  # A person's f0 must lie between so many Hz.
_DENSE = 0.02  # A PitchTier whose points are usually no more seconds apart is a track, and its gaps are unvoiced.
_NEIGHBOURS = 1.0  # A stretch that is made voiced takes its f0 from within so many seconds.


def edit_of(audio: AudioFile, span: Span, times: Array, hertz: Array) -> PitchEdit:
    """`hertz` is NaN where it is unvoiced."""
    if not len(times):
        raise UsageError("Select a stretch of at least 10 ms.")
    if ((hertz < LOWEST) | (hertz > HIGHEST)).any():
        raise UsageError(f"An f0 must lie between {LOWEST:.0f} and {HIGHEST:,.0f} Hz.")
    return PitchEdit(
        *span, tuple(times.round(4).tolist()), tuple(np.nan_to_num(hertz).round(2).tolist()), audio.channel
    )


def _made_exact(audio: AudioFile, span: Span, times: Array, rough: Array) -> PitchEdit:
    return edit_of(audio, span, times, exact_f0(audio.read(span[0] - 0.12, span[1] + 0.12), times, rough))


def scaled(audio: AudioFile, span: Span, edits: tuple[PitchEdit, ...], factor: float) -> PitchEdit:
    """The span's f0 as it now stands, times a factor."""
    track = f0_between(audio, *span, edits)
    if len(track.times) and np.isnan(track.frequencies).all():
        raise UsageError("Nothing in the selection is voiced.")
    return edit_of(audio, span, track.times, factor * track.frequencies)


def unvoiced(audio: AudioFile, span: Span) -> PitchEdit:
    return PitchEdit(*span, span[:1], (0.0,), audio.channel)


def voiced(audio: AudioFile, span: Span, edits: tuple[PitchEdit, ...]) -> PitchEdit:
    """The span with an f0 in every frame. A gap follows a correction beside it, its own period, or its neighbours."""
    around = f0_between(audio, span[0] - _NEIGHBOURS, span[1] + _NEIGHBOURS, edits)
    own, is_voiced = around.between(*span), np.isfinite(around.frequencies)
    rough = pitch(audio.read(span[0] - 0.05, span[1] + 0.05), floor=40, ceiling=500).at(own.times)
    is_guided = any(any(edit.hertz) and edit.start <= span[1] + 0.02 and edit.end >= span[0] - 0.02 for edit in edits)
    if np.isfinite(rough).sum() > len(rough) / 2 and not is_guided:
        around, is_voiced = Pitch(own.times, rough), np.isfinite(rough)
    if not is_voiced.any():
        raise UsageError("No f0 is known nearby. Draw it instead, by dragging over the spectrogram with Ctrl held.")
    rough = np.exp(np.interp(own.times, around.times[is_voiced], np.log(around.frequencies[is_voiced])))
    edit = _made_exact(audio, span, own.times, rough)
    return edit_of(audio, span, own.times, np.where(np.isnan(own.frequencies), edit.hertz, own.frequencies))


def drawn(audio: AudioFile, times: Array, hertz: Array) -> PitchEdit:
    """A line through these points, moved onto the harmonics where it comes near them."""
    span = float(times[0]) - 0.005, float(times[-1]) + 0.005
    frames = f0_between(audio, *span).times
    return _made_exact(audio, span, frames, np.interp(frames, times, hertz))


def imported(audio: AudioFile, path: Path) -> PitchEdit:
    """A PitchTier's f0 over its span. Unless it is a track, with gaps, the automatic voicing stays."""
    span, points = read_pitch_tier(path)
    if span[1] > audio.duration + 0.1:
        raise FileError(path, f"runs to {span[1]:.2f} s, but the recording ends at {audio.duration:.2f} s")
    own = f0_between(audio, *span)
    hertz, gaps = np.interp(own.times, points.times, points.frequencies), np.diff(points.times)
    if len(gaps) and (step := np.median(gaps)) <= _DENSE:
        nearest = points.times[np.searchsorted((points.times[1:] + points.times[:-1]) / 2, own.times)]
        return edit_of(audio, span, own.times, np.where(np.abs(nearest - own.times) < 0.75 * step, hertz, np.nan))
    return edit_of(audio, span, own.times, np.where(np.isnan(own.frequencies), np.nan, hertz))
