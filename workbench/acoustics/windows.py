"""Analysis windows, and the running of an analysis over blocks of frames."""

from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

import numpy as np

from workbench.acoustics.sound import Array
from workbench.cores import parallel

Result = TypeVar("Result")


@lru_cache(maxsize=64)
def gaussian(size: int, length: float) -> Array:
    """`size` samples of Praat's Gaussian window, which falls to zero over `length` samples in all."""
    phase = (np.arange(size) - (size - 1) / 2) / length
    return (np.exp(-48 * phase**2) - np.exp(-12)) / (1 - np.exp(-12))


def even_size(seconds: float, rate: float) -> int:
    """The samples in a window, rounded down as in Praat."""
    return max(2, int(seconds * rate) // 2 * 2 - 2)


def in_blocks(function: Callable[[slice], Result], count: int, block: int) -> list[Result]:
    """Call `function` for successive slices of `count` frames, on every core. Blocks bound the working memory."""
    blocks = [slice(first, min(first + block, count)) for first in range(0, count, block)]
    return parallel(function, blocks) if len(blocks) > 4 else list(map(function, blocks))


def decibels(power: Array) -> Array:
    """As in Praat, a sample value of 1 counts as 1 Pa, and 0 dB is 20 µPa."""
    return 10 * np.log10(power / np.float32(4e-10) + np.float32(1e-10))
