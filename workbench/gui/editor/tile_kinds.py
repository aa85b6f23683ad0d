"""What a tile holds: a stretch of waveform, of spectrogram, or of a track."""

from dataclasses import dataclass

import numpy as np

from workbench.acoustics.sound import Array
from workbench.acoustics.spectrogram import short_time_spectrum
from workbench.acoustics.windows import decibels
from workbench.corpus.pitch_corrections import PitchEdit
from workbench.formats.audio import AudioFile
from workbench.gui.shell.preferences import Analysis

COLUMNS = 256
LOWEST_DB, STEPS_PER_DB = -70, 1.5  # how levels are packed into bytes
TRACK_BLOCK, _TRACK_MARGIN = 5.0, 0.5  # seconds
_MOST_SAMPLES = 1 << 22  # read at once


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


@dataclass(frozen=True, eq=False)
class PitchEdits:
    """A recording's corrections to its f0. Tiles are kept by this object's identity, which is quick to compare."""

    edits: tuple[PitchEdit, ...] = ()


NO_EDITS = PitchEdits()
VOICE_READINGS = {"H1H2c": "{:.1f} dB", "CPP": "{:.1f} dB", "jitter": "{:.2f}%", "shimmer": "{:.2f}%"}


def voice_readings(audio: AudioFile, start: float, end: float, own: PitchEdits) -> Array:
    """A span's values of VOICE_READINGS, as `measure` finds them for a token on its own."""
    from workbench.measurements.engine import measure_span

    values = measure_span("voice", audio, start, end, own.edits)
    return np.array([values[name] if isinstance(values[name], float) else np.nan for name in VOICE_READINGS])


def _shared_block(audio: AudioFile, name: str, start: float, end: float, own: PitchEdits) -> Array:
    """The pulses, or the f0 and whether a person gave it, as every table has them."""
    from workbench.measurements.f0 import f0_between
    from workbench.measurements.signal import Signal

    if name == "pulses":
        return Signal.around(audio, start, end, own.edits).pulses[:, None] * [1, 0, 0]
    track = f0_between(audio, start, end, own.edits)
    is_own = np.zeros(len(track.times))
    for edit in own.edits:
        is_own[(track.times >= edit.start) & (track.times <= edit.end)] = 1
    return np.column_stack([track.times, track.frequencies, is_own])


def track_block(audio: AudioFile, name: str, settings: Analysis, number: int, own: PitchEdits) -> Array:
    """Rows of a time and its values. Blocks lie on a fixed grid, so that no value depends on the view."""
    import workbench

    start, end = number * TRACK_BLOCK, (number + 1) * TRACK_BLOCK
    if name == "pulses" or (name == "pitch" and settings.pitch_method == "automatic"):
        return _within(_shared_block(audio, name, start, end, own), start, end)
    sound = audio.read(max(0, start - _TRACK_MARGIN), min(audio.duration, end + _TRACK_MARGIN))
    if name == "pitch":
        if settings.pitch_method == "Praat filtered":
            track = workbench.filtered_pitch(sound, peak=audio.peak)
        else:
            track = workbench.pitch(sound, floor=settings.pitch_floor, ceiling=settings.pitch_ceiling, peak=audio.peak)
        return _within(np.column_stack([track.times, track.frequencies, 0 * track.times]), start, end)
    loudness = workbench.intensity(sound, pitch_floor=settings.pitch_floor)
    if name == "formants":
        found = workbench.formants(
            sound, ceiling=min(settings.formant_ceiling, audio.rate / 2), count=settings.formant_count
        )
        level = np.interp(found.times, loudness.times, loudness.decibels) if len(loudness.times) else found.times * 0
        rows = np.column_stack([found.times, level - decibels(np.array(audio.peak**2)), found.frequencies])
    else:
        rows = np.column_stack([loudness.times, loudness.decibels])
    return _within(rows, start, end)


def _within(rows: Array, start: float, end: float) -> Array:
    return rows[(rows[:, 0] >= start) & (rows[:, 0] < end)]
