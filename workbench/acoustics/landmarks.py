"""The moments at which a sound's spectrum changes most suddenly, such as a burst or the start of voicing."""

import numpy as np

from workbench.acoustics.sound import Sound

MARGIN = 0.02  # The sound must go on for so many seconds beyond the reach.
_STEP, _WINDOW, _SIDE = 0.001, 0.005, 10  # The levels of so many steps on each side are compared.
_EDGES = (0, 500, 1500, 3000, 5000, 8000)  # These Hz part the bands.
_LEAST = 6.0  # The bands change by at least so many dB, as a root mean square.
_RANGE = 1e-5  # What is weaker than this share of the loudest band is not heard.


def nearest_landmark(sound: Sound, time: float, reach: float) -> float:
    """The time of the greatest change within `reach` of `time`, or `time` itself if there is no clear one."""
    steps, size = max(1, round(reach / _STEP)) + 1, round(_WINDOW * sound.rate)
    times = _STEP * (round(time / _STEP) + np.arange(-steps - _SIDE, steps + _SIDE))
    powers = np.abs(np.fft.rfft(sound.frames(times + _STEP / 2, size) * np.hanning(size))) ** 2
    bands = powers @ np.equal.outer(np.digitize(np.fft.rfftfreq(size, 1 / sound.rate), _EDGES), range(1, len(_EDGES)))
    means = np.lib.stride_tricks.sliding_window_view(bands, _SIDE, axis=0).mean(axis=2) + _RANGE * bands.max() + 1e-20
    # A ratio of sums peaks early at a rise and late at a fall, so the mean log of each side is compared instead.
    logs = np.lib.stride_tricks.sliding_window_view(10 * np.log10(bands + means.min(axis=0)), _SIDE, axis=0).mean(
        axis=2
    )
    changes = np.sqrt(np.square(logs[_SIDE:] - logs[:-_SIDE]).mean(axis=1))
    best = int(changes.argmax())
    return float(times[best + _SIDE]) if 0 < best < len(changes) - 1 and changes[best] >= _LEAST else time
