"""A stretch of one voice, with the analyses that several measures share. Each is made once, when first asked for."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy.fft
from scipy.ndimage import binary_opening

from workbench.acoustics.front_ends import RATE
from workbench.acoustics.harmonics import harmonic_differences
from workbench.acoustics.pitch import Pitch, pitch
from workbench.acoustics.pulses import pulses
from workbench.acoustics.sound import Array, Sound
from workbench.corpus.pitch_corrections import PitchEdit
from workbench.formats.audio import AudioFile
from workbench.measurements.closure_voicing import VoiceBar
from workbench.measurements.f0 import BLOCK, f0_between

BASS, _SURELY_BASS = (
    320,
    240,
)  # A telephone weakens harmonics under the first of these Hz, and removes those under the second.
_FILTERED = 15.0  # No voice's H1 is usually so many dB under its H2.
_BIN, _LOWEST_EDGE = 100, 3000  # Hz.
_CLIFF, _CLIFF_BINS = 28.0, 7  # Speech never falls for good by so many dB within so many bins.
_MARGIN = 0.5  # Seconds.
_SAME_PITCH = 0.2  # Two tracks agree if their logs differ by less.
_MISSED = 10  # Praat's voicing is overruled where it differs for so many frames on end.
_RAW_FLOOR, _RAW_CEILING = 75, 600


@dataclass(frozen=True, eq=False)
class Signal:
    audio: AudioFile
    start: float
    end: float
    edits: tuple[PitchEdit, ...] = ()

    @classmethod
    def around(cls, audio: AudioFile, start: float, end: float, edits: tuple[PitchEdit, ...] = ()) -> "Signal":
        """The block in which a span starts, and as much more as it needs, so that no value depends on other spans."""
        first = start // BLOCK * BLOCK
        return cls(audio, max(0.0, first - _MARGIN), min(audio.duration, max(first + BLOCK + 1, end) + _MARGIN), edits)

    def afresh(self) -> "Signal":
        """The same stretch, whose analyses last only as long as the copy does."""
        return replace(self)

    @cached_property
    def sound(self) -> Sound:
        """At the recording's own rate."""
        return self.audio.read(self.start, self.end)

    @cached_property
    def speech(self) -> Sound:
        """At 16 kHz."""
        return self.sound.resampled(RATE)

    @cached_property
    def f0(self) -> Pitch:
        return f0_between(self.audio, self.start, self.end, self.edits)

    @cached_property
    def level(self) -> float:
        """The root mean square of its louder voiced frames."""
        frames = self.speech.frames(self.f0.times[np.isfinite(self.f0.frequencies)][::3], round(0.05 * RATE))
        return float(np.percentile(frames.std(axis=1), 85)) + 1e-9 if len(frames) else 1.0

    @cached_property
    def peak(self) -> float:
        return float(np.abs(self.sound.samples).max(initial=0))

    @cached_property
    def bandwidth(self) -> float:
        """The Hz at which its spectrum falls off a cliff, as a telephone's does; or else a recorder's would."""
        size = round(self.sound.rate / _BIN)
        frames = self.sound.frames(np.arange(self.start, self.end, 0.03), size)
        levels = 10 * np.log10(np.square(np.abs(scipy.fft.rfft(frames * np.kaiser(size, 9)))).mean(axis=0) + 1e-20)
        beyond = np.maximum.accumulate(levels[::-1])[::-1]
        for edge in range(_LOWEST_EDGE // _BIN, len(levels) - _CLIFF_BINS - 1):
            if (usual := levels[edge - _CLIFF_BINS : edge].mean()) - beyond[edge + _CLIFF_BINS] > _CLIFF:
                falls = edge + int(np.argmax(beyond[edge:] < usual - _CLIFF / 2))
                return min(falls * _BIN // 500 * 500.0, 0.475 * self.sound.rate)
        return 0.475 * self.sound.rate

    @cached_property
    def lacks_bass(self) -> bool:
        """Whether the first harmonic of its lower frames has been filtered out, as by a telephone."""
        is_low = self.f0.frequencies < _SURELY_BASS
        times, f0 = self.f0.times[is_low][::4], self.f0.frequencies[is_low][::4]
        if not len(times):
            return False
        slopes = harmonic_differences(self.speech, times, f0, np.full((len(times), 3), 500.0))
        return bool(np.median(slopes[:, 0]) < -_FILTERED)

    @cached_property
    def voice_bar(self) -> VoiceBar:
        return VoiceBar.of(self.speech)

    @cached_property
    def pulses(self) -> Array:
        """The times of its glottal pulses. They are Praat's wherever its raw pitch agrees with the f0."""
        raw = pitch(self.sound, peak=self.audio.peak)
        own, is_raw_voiced = self.f0.at(raw.times), np.isfinite(raw.frequencies)
        is_wrong = np.abs(np.log(own / raw.frequencies)) > _SAME_PITCH
        is_wrong |= (own < _RAW_FLOOR) | (own > _RAW_CEILING)
        is_wrong |= binary_opening(np.isfinite(own) != is_raw_voiced, np.ones(_MISSED, bool)) if len(own) else False
        for edit in self.edits:
            is_wrong |= (raw.times >= edit.start) & (raw.times <= edit.end)
        return pulses(self.sound, Pitch(raw.times, np.where(is_wrong, own, raw.frequencies)), self.audio.peak)
