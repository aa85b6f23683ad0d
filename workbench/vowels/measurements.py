"""The named measurements from which the pairwise classifier chooses. They depend on the audio and a vowel's times."""

from collections.abc import Sequence
from functools import cache
from itertools import groupby

import numpy as np

from workbench.acoustics import front_ends
from workbench.acoustics.pitch import pitch
from workbench.acoustics.sound import Array, Sound
from workbench.encoders.feature_cache import cached_features
from workbench.formats.audio import AudioFile
from workbench.progress import Progress
from workbench.threads import map_all
from workbench.vowels.tracker import Track, candidates, point

Span = tuple[float, float]
_STEP = 0.005
_CONTEXT = 2.0  # seconds on each side that show what the voice and the channel are like
_STRETCH = 30  # seconds analysed at a time
_BANDS = ((200, 900), (400, 1500), (700, 2500), (1400, 3400), (200, 4000))  # Hz, for centres of gravity
_THIRDS = {"start": (0.1, 0.35), "middle": (0.35, 0.65), "end": (0.65, 0.9)}
_FILTERS = front_ends.mel_filters(32, 100, 5000)
_CENTRES = np.fft.rfftfreq(512, 1 / front_ends.RATE) @ _FILTERS / _FILTERS.sum(axis=0)
_IN_BAND = np.array([(low <= _CENTRES) & (high >= _CENTRES) for low, high in _BANDS], float)


@cache
def measurement_names() -> list[str]:
    return list(_Analysis(Sound(np.zeros(1600), 16000)).measure(0.02, 0.08))


def measure_vowels(audio: AudioFile, spans: Sequence[Span], progress: Progress) -> Array:
    """(spans, measurements); NaN for what cannot be measured. Frequencies are in semitones above 100 Hz.

    Stored models were trained on these very values, so f0 keeps to 65-500 Hz here, unlike in the table of vowels.
    """

    def measure(group: tuple[float, list[Span]]) -> Array:
        stretch, own = group
        first, last = stretch * _STRETCH - _CONTEXT, (stretch + 1) * _STRETCH + 2 * _CONTEXT
        sound = audio.read(max(0, first), min(last, audio.duration))
        # Remembered, since every vowel recipe wants the same.
        return cached_features(f"vowels {sound.start} {own}", sound, lambda sound: _rows(sound, own))

    groups = [(stretch, list(own)) for stretch, own in groupby(spans, key=lambda span: span[0] // _STRETCH)]
    return np.vstack(map_all(measure, groups, progress, "Measuring vowels"))


def _rows(sound: Sound, spans: Sequence[Span]) -> Array:
    rows = _Analysis(sound).rows(spans)
    rows[[sound.part(*span).is_digital_silence for span in spans]] = np.nan
    return rows


def is_silent(rows: Array) -> Array:
    """Which rows are those of digital silence. They begin with the measurements, and may go on with other features."""
    return np.asarray(np.isnan(rows[..., : len(measurement_names())]).all(axis=-1))


def semitones(hertz: Array | float) -> Array:
    return 12 * np.log2(np.asarray(hertz) / 100)


def _mean(values: Array) -> float:
    known = values[np.isfinite(values)]
    return float(known.mean()) if len(known) else np.nan


def _median(values: Array) -> float:
    known = values[np.isfinite(values)]
    return float(np.median(known)) if len(known) else np.nan


class _Analysis:
    def __init__(self, sound: Sound) -> None:
        self.sound = sound.resampled(front_ends.RATE) if sound.rate > front_ends.RATE else sound
        self.bands = front_ends.log_bands(self.sound, _FILTERS, 0.025, _STEP)
        self.cepstra = front_ends.cepstra(self.bands, 8)
        self.level = 10 * np.log10(np.exp(self.bands).sum(axis=1))
        track = pitch(self.sound, floor=65, ceiling=500)
        times = sound.start + front_ends.frame_centres(self.sound.duration, _STEP)
        self.f0 = np.interp(times, track.times, track.frequencies) if len(track.times) else times * np.nan

    def _frames(self, start: float, end: float) -> slice:
        first = min(max(0, int((start - self.sound.start) / _STEP)), len(self.bands) - 1)
        return slice(first, max(first + 1, round((end - self.sound.start) / _STEP)))

    def rows(self, spans: Sequence[Span]) -> Array:
        return np.array([list(self.measure(*span).values()) for span in spans])

    def measure(self, start: float, end: float) -> dict[str, float]:
        own, around = self._frames(start, end), self._frames(start - _CONTEXT, end + _CONTEXT)
        usual_f0 = _median(self.f0[around])
        f0 = _median(self.f0[own]) if np.isfinite(self.f0[own]).any() else usual_f0
        loud = self.level[around] > self.level[around].max() - 20
        usual_cepstra = self.cepstra[around][loud].mean(axis=0)
        found = candidates(self.sound, start, end, f0)
        values = _formant_measurements(found.consensus(), float(semitones(usual_f0)))
        for name, track in (("front", found.front().consensus()), ("back", found.back().consensus())):
            pitches = semitones(track.frequencies)
            values |= {f"F{n} at {p}%, {name} tracker": pitches[point(p), n - 1] for n in (1, 2) for p in (25, 50, 75)}
        for third, (first, last) in _THIRDS.items():
            frames = self._frames(start + first * (end - start), start + last * (end - start))
            magnitudes = np.exp(self.bands[frames].mean(axis=0) * 0.75)
            centres = semitones(_IN_BAND @ (magnitudes * _CENTRES) / (_IN_BAND @ magnitudes))
            values |= {f"centre of gravity {a}-{b} Hz, {third}": c for (a, b), c in zip(_BANDS, centres, strict=True)}
            shape = self.cepstra[frames].mean(axis=0) - usual_cepstra / 2
            values |= {f"cepstrum {n}, {third}": value for n, value in enumerate(shape, 1)}
        level = self.level[own].mean()
        sides = {"before": self._frames(start - 0.04, start - 0.005), "after": self._frames(end + 0.005, end + 0.04)}
        for side, frames in sides.items():
            shape = self.cepstra[frames, :5].mean(axis=0) - usual_cepstra[:5] / 2
            values |= {f"cepstrum {n}, {side}": value for n, value in enumerate(shape, 1)}
            values[f"level {side}"] = self.level[frames].mean() - level
        return values | {
            "log duration": np.log(max(end - start, 0.005)),
            "mean pitch": _mean(semitones(self.f0[own])) if np.isfinite(self.f0[own]).any() else float(semitones(f0)),
            "pitch of the surrounding speech": float(semitones(usual_f0)),
            "level against the surrounding speech": level - self.level[around][loud].mean(),
        }


def _formant_measurements(track: Track, voice: float) -> dict[str, float]:
    """`voice` is the speaker's pitch, with which the formants of a vowel rise by about a third as much."""
    pitches = semitones(track.frequencies)
    core = pitches[point(25) : point(75) + 1].mean(axis=0)
    size = (voice / 3 + core[3]) / 2
    values = {"F4, mean": core[3], "F2 - F1": core[1] - core[0], "F3 - F2": core[2] - core[1]}
    for n in (1, 2, 3):
        f = pitches[:, n - 1]
        early, late = f[point(10) : point(30) + 1].mean(), f[point(70) : point(90) + 1].mean()
        values |= {f"F{n} at {p}%": f[point(p)] for p in (5, 20, 35, 50, 65, 80, 95)}
        values |= {
            f"F{n}, mean": core[n - 1],
            f"F{n} for the voice, early": early - size,
            f"F{n} for the voice, middle": core[n - 1] - size,
            f"F{n} for the voice, late": late - size,
            f"F{n} change, early to late": late - early,
            f"F{n} change, middle to late": late - core[n - 1],
            f"F{n} curvature": core[n - 1] - (early + late) / 2,
        }
    return values | {
        f"log bandwidth {n}": np.log(track.bandwidths[point(25) : point(75), n - 1].mean()) for n in (1, 2)
    }
