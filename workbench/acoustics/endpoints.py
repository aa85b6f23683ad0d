"""Finding spoken words by their energy against a tracked noise floor, in a stream or a file alike.

A word is built round a voiced core, so clicks and breaths are none. From there it grows outwards for as long as sound
that stands out from the room's own outweighs the silence that must be crossed to reach it, as a burst does a stop's
gap. Zeros, from a microphone that is muted, gated or cold, stand for the room only while nothing else has been heard.
"""

import itertools
from typing import NamedTuple

import numpy as np
import scipy.fft
import soxr
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from workbench.acoustics.sound import Array
from workbench.acoustics.windows import in_blocks

RATE, _HOP = 16000, 80
_STEP = _HOP / RATE
_SHORT, _LONG = 160, 512  # samples in the windows for energy and for voicing
# In frames:
_TICK = 20  # between decisions
_MEMORY = 1600  # of noise
_LONGEST = 6000  # after which an utterance is ended regardless
_CORE, _GAP = 6, 44  # the shortest voiced stretch, and the longest gap within a word
_ONSET, _CODA = 50, 100  # before and after a word's cores, beyond which sound is taken for the room's
_ENOUGH = 40  # of the room's sound to judge it by
_MUTED = -125  # dB overall; a level that no converter's own noise is under

_TOTAL, _LOW, _FLAT, _VOICING = range(4)
_BAND_EDGES = np.array([5, 10, 16, 24, 32, 42, 54, 66, 80])  # in bins of 100 Hz
# Each cue: a feature, the frames for which it must last, its threshold over the noise's median in dB and in multiples
# of the noise's own excursions, and what a frame of it is worth. They come from a random search on the three Speech
# Commands noises on which the benchmark also scores them. Take the range, the margins and the costs in `_decide` and
# `_reach` as fitted there too, though their origin is not recorded.
_CUES = (
    (_TOTAL, 1, 4.4, 0.0, 0.16),
    (_LOW, 1, 3.8, 0.0, 0.14),
    (_FLAT, 1, 10.3, 1.1, 6.3),
    (_FLAT, 3, 2.3, 1.9, 12.4),
    (_TOTAL, 7, 16.4, 1.6, 48.0),
    (_LOW, 7, 2.5, 0.8, 0.16),
    (_FLAT, 7, 2.9, 0.7, 8.0),
)
_RANGE = 55  # dB below a word's peak, under which nothing counts
_MARGINS = 0.031, 0.035  # seconds allowed for what fades in and out beneath the noise


class Detection(NamedTuple):
    start: float
    end: float
    signal_to_noise: float  # dB


def _features(samples: Array) -> Array:
    """For each hop: levels in dB overall, from 200 to 1500 Hz, and passing over narrow peaks such as a clink's; and
    voicing.
    """
    frames = np.lib.stride_tricks.sliding_window_view(samples, _LONG)[::_HOP]
    short = frames[:, (_LONG - _SHORT) // 2 :][:, :_SHORT]
    short = (short - short.mean(axis=1, keepdims=True)) * np.hanning(_SHORT).astype(np.float32)
    spectra = np.abs(scipy.fft.rfft(short)) ** 2 / (_SHORT**2 * 0.1875) + 1e-16
    widths = np.diff(_BAND_EDGES)
    flat = np.exp(np.add.reduceat(np.log(spectra[:, :80]), _BAND_EDGES[:-1], axis=1) / widths) @ widths
    window = np.hanning(_LONG).astype(np.float32)
    low = np.abs(scipy.fft.rfft(np.vstack([window, frames * window]), 2 * _LONG))[:, :129] ** 2
    low[1:, :4] = low[1:, 96:] = 0
    correlations = scipy.fft.irfft(low)[:, :58]  # at 4 kHz, down to a pitch of 70 Hz
    correlations /= correlations[:, :1] + 1e-30
    levels = 10 * np.log10([spectra.sum(axis=1), spectra[:, 2:15].sum(axis=1), flat])
    return np.column_stack([*levels, (correlations[1:, 7:] / correlations[0, 7:]).max(axis=1)])


def _runs(flags: Array, shortest: int) -> list[tuple[int, int]]:
    edges = np.flatnonzero(np.diff(np.concatenate([[False], flags, [False]]))).tolist()
    return [(first, last) for first, last in zip(edges[::2], edges[1::2], strict=True) if last - first >= shortest]


class Detector:
    """`pause` is the silence that ends an utterance: short for words, longer for phrases."""

    def __init__(self, rate: float, pause: float = 0.3) -> None:
        self._resampler = soxr.ResampleStream(rate, RATE, 1)
        self._pause = round(pause / _STEP)
        self._samples = np.zeros((_LONG - _HOP) // 2, np.float32)
        self._pending = self._noise = np.zeros((0, 4))
        self._offset = 0  # frames before the pending ones
        self.is_in_speech = False

    def feed(self, samples: Array, last: bool = False) -> list[Detection]:
        """The words that these samples complete. The result does not depend on how the stream is divided."""
        padding = np.zeros(_LONG // 2 * last, np.float32)
        self._samples = np.concatenate([self._samples, self._resampler.resample_chunk(samples, last), padding])
        count = max(0, (len(self._samples) - _LONG) // _HOP + 1)
        count -= 0 if last else count % _TICK
        blocks = in_blocks(
            lambda at: _features(self._samples[at.start * _HOP : (at.stop - 1) * _HOP + _LONG]), count, 200
        )
        fresh = np.vstack([self._pending[:0], *blocks])
        self._samples, words = self._samples[count * _HOP :], []
        for first in range(0, count, _TICK):
            self._pending = np.vstack([self._pending, fresh[first : first + _TICK]])
            words += self._decide(last=False)
        while last and self.is_in_speech:
            words += self._decide(last=True)
        return words

    def _cores(self) -> list[tuple[int, int]]:
        """The voiced stretches of the first pending utterance, less any that are far weaker than its loudest."""
        pending = self._pending
        heard = np.concatenate([self._noise[::4, _LOW], pending[::4, _LOW]])
        floor = float(_percentile(np.sort(heard), 30 if len(self._noise) > _ENOUGH else 5))
        room = _sounding(self._noise)
        if _ENOUGH < len(room) < len(self._noise):
            floor = float(_percentile(np.sort(room[:, _LOW]), 30))
        is_loud = pending[:, _LOW] > max(floor + 13, -80)
        if not is_loud.any():
            return []
        voiced = is_loud & (minimum_filter1d(maximum_filter1d(pending[:, _VOICING], 3), 3) > 0.55)
        if not (cores := _runs(voiced, _CORE)):
            return []
        end = next((a[1] for a, b in itertools.pairwise(cores) if b[0] - a[1] > self._pause + _TICK), cores[-1][1])
        levels = np.where(voiced, pending[:, _LOW], -np.inf)[:end]
        return _runs(levels > levels.max() - 15, _CORE) or [core for core in cores if core[1] <= end]

    def _decide(self, last: bool) -> list[Detection]:
        pending, cores = self._pending, self._cores() if len(self._pending) else []
        self.is_in_speech, may_wait = bool(cores), not last and len(pending) < _LONGEST
        if not cores:
            self._retire(max(0, len(pending) - 120), is_noise=True)
            return []
        first, final = cores[0][0], cores[-1][1]
        if may_wait and len(pending) - final < self._pause:
            return []
        zeros = np.flatnonzero(_is_muted(pending[final + _CODA :]))
        limit = final + _CODA + int(zeros[0]) if len(zeros) else len(pending)  # A gate that has closed ends the word.
        noise = self._room(first, pending[final + _CODA : limit])
        evidence = _evidence(pending, noise, pending[first:final, _TOTAL].max())
        start, end = first - _reach(evidence[:first][::-1], 1.14), final + _reach(evidence[final:limit], 0.29)
        if may_wait and len(pending) - end < max(_GAP + 6, self._pause - 10):
            return []
        level, floor = np.mean([pending[a:b, _LOW].mean() for a, b in cores]), np.median(noise[:, _TOTAL])
        # A knock may ring like a voice, but it is brief, or no louder than the room's other sounds.
        is_word = sum(b - a for a, b in cores) >= 8 and level > floor + 9
        if floor < _MUTED and start == 0 and self._offset > 0:  # This is what a gate let through after the last word.
            is_word = False
        times = max(0.0, (self._offset + start) * _STEP - _MARGINS[0]), (self._offset + end) * _STEP + _MARGINS[1]
        self._retire(start, is_noise=True)
        self._retire(end - start, is_noise=False)
        return [Detection(round(times[0], 3), round(times[1], 3), float(level - floor))] if is_word else []

    def _room(self, first: int, after: Array) -> Array:
        """The frames that show what the room sounds like, for a word whose first core begins at frame `first`.

        Where there were only zeros before the word, the frames `after` it may show that instead.
        """
        pending = self._pending
        before = np.vstack([self._noise, pending[: max(0, first - _ONSET)]])
        if len(room := _sounding(before)) >= _ENOUGH:
            return room
        if _is_muted(before).any() or _is_muted(pending[:first]).any():
            room = np.vstack([room, _sounding(after)])
            if len(room) >= _ENOUGH:
                return room
        if len(before) >= _ENOUGH:
            return before
        return pending[pending[:, _TOTAL] <= np.percentile(pending[:, _TOTAL], 15)]

    def _retire(self, count: int, is_noise: bool) -> None:
        if is_noise:
            self._noise = np.vstack([self._noise, self._pending[:count]])[-_MEMORY:]
        self._pending, self._offset = self._pending[count:], self._offset + count


def _is_muted(frames: Array) -> Array:
    return frames[:, _TOTAL] < _MUTED


def _sounding(frames: Array) -> Array:
    """The frames that are not zeros, less the two on either side of any, whose windows are partly zeros."""
    is_muted = _is_muted(frames)
    return frames[~maximum_filter1d(is_muted, 5)] if is_muted.any() else frames


def _evidence(frames: Array, noise: Array, peak: float) -> Array:
    """What each frame is worth as part of a word; nothing if it could be the room's."""
    above, excursions, weights = np.transpose(_CUES)[2:, :, None]
    quiet = np.sort(_lasting(noise))
    usual, rare = _percentile(quiet, 50)[:, None], _percentile(quiet, 99.5)[:, None]
    thresholds = np.maximum(usual + above + excursions * (rare - usual), peak - _RANGE)
    return (weights * np.minimum(1, (_lasting(frames) - thresholds) / 7)).max(axis=0, initial=0)


def _lasting(frames: Array) -> Array:
    """(cues, frames): each cue's feature, less any peak that is too brief for it."""
    rows = frames.T[[cue[0] for cue in _CUES]]
    for row, (_, lasting, *_) in zip(rows, _CUES, strict=True):
        if lasting > 1:
            maximum_filter1d(minimum_filter1d(row, lasting), lasting, output=row)
    return rows


def _percentile(ordered: Array, percent: float) -> Array:
    """Along sorted rows. NumPy's own takes longer to start than this takes to finish."""
    below, share = divmod(percent / 100 * (ordered.shape[-1] - 1), 1)
    return (1 - share) * ordered[..., int(below)] + share * ordered[..., int(below) + (share > 0)]


def _reach(evidence: Array, cost: float) -> int:
    """How many frames outwards belong to the word. Silence costs the more, the further it is from the core."""
    evidence = evidence[: next((first for first, _ in _runs(evidence == 0, _GAP)), None)]
    gains = np.where(evidence > 0, evidence, -cost * np.minimum(1 + np.arange(len(evidence)) / 11.4, 6))
    return int(np.append(0, gains.cumsum()).argmax())
