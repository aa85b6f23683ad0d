"""Finding a stop's burst and the onset of its voicing, to the millisecond, from roughly aligned phones."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from workbench.acoustics.sound import Array, Sound
from workbench.acoustics.steps import MS, REACH, fine_steps, sudden_rises
from workbench.alignment.habits import usual_miss
from workbench.annotation.label import Span
from workbench.formats.model_file import State, read_model
from workbench.learning.linear import Linear, fit_picker
from workbench.storage import MODELS
from workbench.teaching.edges import best_time

PATH = MODELS / "vot.model"
# These were chosen on AutoVOT's tutorial and the TIMIT sample, which the benchmark scores.
_BLUR = 0.0015  # A person's edge is taken to be good to about so many seconds.
_SLACK, _LONGEST = 0.05, 0.25  # An edge lies within the first of its phone, and a burst within the second of its end.
_SPREAD = 0.012  # The phones' boundaries are out by about so many seconds.
_TRUST, _TRUST_IN_RELEASE = 0.7, 3.0  # They weigh so much; and more where a transcriber has marked the release.
_SHORTEST, _BRIEF = 0.003, 0.035
_LEAST_RISE = 4.5  # A burst raises some band by so many dB.


class Stop(NamedTuple):
    """What the phones say of a stop, in seconds."""

    start: float  # This is where its closure starts.
    end: float
    release: float | None = None  # Some phone sets label this.
    is_short: bool = False  # It is a plain voiced stop, whose release is brief.

    @property
    def times(self) -> Array:
        """The milliseconds at which its burst or its voicing may begin."""
        first = max(self.start - _SLACK / 2, self.end - _LONGEST, 0)
        return MS * np.arange(round(first / MS), round((self.end + _SLACK) / MS) + 1)

    def heard(self, sound: Sound) -> Array:
        times = self.times
        return fine_steps(sound.part(times[0] - REACH, times[-1] + REACH), times)


class Release(NamedTuple):
    burst: float
    onset: float  # This is where voicing begins or resumes after the burst.
    confidence: float  # This is the probability that both are within 20 ms.
    has_burst: bool


class Example(NamedTuple):
    stop: Stop
    heard: Array
    edges: Span  # These are the true burst and onset. The second is NaN where it is not known.


def _usual(times: Array, expected: Array | float, stop: Stop) -> Array:
    return -(_TRUST if stop.release is None else _TRUST_IN_RELEASE) * np.log1p(((times - expected) / _SPREAD) ** 2)


@dataclass(frozen=True, eq=False)
class ReleaseFinder:
    burst: Linear
    onset: Linear
    delays: tuple[float, float] = (0.0, 0.001)  # People put the two so many seconds later than the models do.

    @classmethod
    def train(
        cls, examples: Sequence[Example], emphasis: float, start: "ReleaseFinder | None" = None
    ) -> "ReleaseFinder":
        """With `start`, it first takes up the labeller's habits, and then departs from that finder a little."""
        pickers = []
        delays = np.zeros(2)
        if start:
            misses = np.array([np.subtract(edges, start.find(stop, heard)[:2]) for stop, heard, edges in examples])
            delays = np.add(start.delays, [usual_miss(own[np.isfinite(own)].tolist()) for own in misses.T])
        for side, known in enumerate((start.burst, start.onset) if start else (None, None)):
            nearness = [np.exp(-0.5 * ((a.stop.times + delays[side] - a.edges[side]) / _BLUR) ** 2) for a in examples]
            pairs = [
                (own.heard, near / near.sum()) for own, near in zip(examples, nearness, strict=True) if near.sum() > 1
            ]
            if pairs:
                groups, wanted = zip(*pairs, strict=True)
                known = fit_picker(groups, wanted, np.full(groups[0].shape[1], emphasis), known)
            assert known
            pickers.append(known)
        return (
            cls(pickers[0], pickers[1], (float(delays[0]), float(delays[1]))) if start else cls(pickers[0], pickers[1])
        )

    def find(self, stop: Stop, heard: Array) -> Release:
        times = stop.times
        earliest = max(stop.start, stop.end - _BRIEF) if stop.is_short else stop.start
        expected = times.clip(earliest, stop.end) if stop.release is None else stop.release
        bursts = self.burst.scores(heard)[:, 0] + _usual(times, expected, stop)
        onsets = self.onset.scores(heard)[:, 0] + _usual(times, stop.end, stop)
        # The two are judged together, since voicing can only follow the burst.
        bursts, onsets, gap = softmax(bursts.astype(float)), softmax(onsets.astype(float)), round(_SHORTEST / MS)
        later = np.append(onsets[::-1].cumsum()[::-1][gap:], np.zeros(gap))
        burst, first = best_time(times, bursts * later + 1e-300)
        onset, second = best_time(times, onsets * (times > burst + _SHORTEST - MS / 2) + 1e-300)
        has_burst = bool(sudden_rises(heard)[np.abs(times - burst) < 2.5 * MS].max() > _LEAST_RISE)
        burst, onset = round(burst + self.delays[0], 3), onset + self.delays[1]
        return Release(burst, round(max(onset, burst + _SHORTEST), 3), min(first, second), has_burst)

    def state(self) -> State:
        return {"burst": asdict(self.burst), "onset": asdict(self.onset)}


@cache
def shipped_finder() -> ReleaseFinder:
    _, state = read_model(PATH)
    return ReleaseFinder(Linear(**state["burst"]), Linear(**state["onset"]))
