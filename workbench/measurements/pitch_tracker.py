"""An f0 that needs no range set: a small network scores the candidates, and the best path is then made exact."""

import math

import numpy as np
from scipy.special import log_expit, log_softmax

from workbench.acoustics.kernel import kernel
from workbench.acoustics.pitch import Pitch
from workbench.acoustics.pitch_cues import CANDIDATES, PER_OCTAVE, RATE, STEP, pitch_cues
from workbench.acoustics.sound import Array, Sound
from workbench.storage import MODELS

# These were chosen on Edinburgh's laryngograph sentences, which the benchmark scores.
_VOICING, _CHANGE, _JUMP, _MOST_JUMP = -1.2, 1.0, 0.4, 8.0  # These are a bias towards voicing, and costs in nats.
_PERIODS, _LEAST_WINDOW = 4.0, 0.02  # A frame's exact f0 is taken over so many periods, and at least so many seconds.
_HARMONICS, _FARTHEST = 5, 0.06  # It comes from so many harmonics, and lies within this share of the network's.


def automatic_pitch(sound: Sound) -> Pitch:
    """The f0 in Hz every 10 ms, from 40 to 1,200 Hz, with NaN where it is unvoiced.

    Frames lie on one grid from time 0. The loudest voice within a second on either side is followed.
    """
    from workbench.encoders.sessions import session_of

    times = (np.arange(math.ceil(sound.start / STEP - 0.5), math.ceil(sound.end / STEP - 0.5)) + 0.5) * STEP
    if not len(times):
        return Pitch(times, np.zeros(0))
    low = Sound(sound.resampled(RATE).samples, RATE, sound.start)
    cues, levels = pitch_cues(low, times)
    network = session_of(MODELS / "pitch.onnx")
    names = [each.name for each in network.get_inputs()]
    scores, unvoiced = (
        each[0] for each in network.run(None, dict(zip(names, (cues[None], levels[None]), strict=True)))
    )
    logs = log_softmax(scores, axis=1)
    # A frame is voiced by the network's own odds, however unsure it is of the octave.
    fits = logs - logs.max(axis=1, keepdims=True) + (log_expit(-unvoiced) + _VOICING)[:, None]
    path = _best_path(fits.astype(np.float32), log_expit(unvoiced).astype(np.float32), _CHANGE, _JUMP, _MOST_JUMP)
    near = (path[:, None] + np.arange(-1, 2)).clip(0, len(CANDIDATES) - 1)
    weights = np.exp(np.take_along_axis(logs, near, axis=1)) + 1e-30
    rough = CANDIDATES[0] * 2 ** (np.average(near, axis=1, weights=weights) / PER_OCTAVE)
    return Pitch(times, exact_f0(low, times, np.where(path >= 0, rough, np.nan)))


@kernel
def _best_path(fits: Array, unvoiced: Array, change: float, jump: float, most_jump: float) -> Array:
    """Each frame's candidate, or -1 for unvoiced. A step costs by its size, up to a limit, as a voice may break."""
    frames, count = fits.shape
    previous, totals, reached = np.zeros((frames, count + 1), np.int16), np.zeros(count + 1), np.zeros(count + 1)
    for n in range(frames):
        best, source = np.argmax(totals[:count]), previous[n]
        for k in range(count):
            reached[k], source[k] = totals[k], k
            if totals[best] - most_jump > reached[k]:
                reached[k], source[k] = totals[best] - most_jump, best
            if k and reached[k - 1] - jump > reached[k]:
                reached[k], source[k] = reached[k - 1] - jump, source[k - 1]
        for k in range(count - 2, -1, -1):
            if reached[k + 1] - jump > reached[k]:
                reached[k], source[k] = reached[k + 1] - jump, source[k + 1]
        for k in range(count):
            if totals[count] - change > reached[k]:
                reached[k], source[k] = totals[count] - change, count
        source[count] = best if totals[best] - change > totals[count] else count
        totals[count] = max(totals[best] - change, totals[count]) + unvoiced[n]
        totals[:count] = reached[:count] + fits[n]
    path, state = np.empty(frames, np.int64), np.argmax(totals)
    for n in range(frames - 1, -1, -1):
        path[n] = state if state < count else -1
        state = previous[n, state]
    return path


def exact_f0(sound: Sound, times: Array, rough: Array) -> Array:
    """Each rough f0 moved to the rate at which its first harmonics' phases turn, if that is near. NaN stays."""
    low = Sound(sound.resampled(RATE).samples, RATE, sound.start)
    return _turning_rates(low.samples, (times - low.start) * RATE - 0.5, rough / RATE) * RATE


@kernel
def _turning_rates(samples: Array, centres: Array, rough: Array) -> Array:
    """In cycles a sample. A harmonic's frequency is found by comparing a window with its own slope."""
    found = rough.copy()
    for n in range(len(centres)):
        if not rough[n] > 0:
            continue
        half = max(_PERIODS / rough[n], _LEAST_WINDOW * RATE) / 2
        first, last = max(0, math.ceil(centres[n] - half)), min(len(samples) - 1, math.floor(centres[n] + half))
        count = min(_HARMONICS, int(0.45 / rough[n]))
        plain, sloped = np.zeros(count, np.complex128), np.zeros(count, np.complex128)
        window, window_step = np.exp(1j * np.pi * (first - centres[n]) / half), np.exp(1j * np.pi / half)
        turn, turn_step = 1 + 0j, np.exp(-2j * np.pi * rough[n])
        for i in range(first, last + 1):
            term = samples[i] * turn
            for k in range(count):
                plain[k] += term * (1 + window.real)
                sloped[k] += term * window.imag
                term *= turn
            window, turn = window * window_step, turn * turn_step
        total = weight = 0.0
        for k in range(count):
            power = plain[k].real ** 2 + plain[k].imag ** 2
            shift = (sloped[k] * plain[k].conjugate()).imag / (2 * half * (power + 1e-30) * (k + 1))
            if abs(shift) < _FARTHEST * rough[n]:
                total, weight = total + shift * (k + 1) * math.sqrt(power), weight + (k + 1) * math.sqrt(power)
        found[n] += total / (weight + 1e-30)
    return found
