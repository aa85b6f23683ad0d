"""A mark in the times that our models give, by which their boundaries are known on any computer without a record.

Each lies 17 ns after a whole microsecond. That is far below a sample, and Praat keeps it when it saves.
"""

import numpy as np

from workbench.annotation.label_array import Array

_NANOSECONDS = 17


def signed(time: float) -> float:
    return (round(time * 1e6) * 1000 + _NANOSECONDS) / 1e9


def is_signed(times: Array) -> Array:
    """Whether each time bears the mark, as one in a thousand of those that people place does by chance."""
    return np.rint(times * 1e9).astype(np.int64) % 1000 == _NANOSECONDS
