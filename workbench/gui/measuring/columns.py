"""Dividing and filtering a table's rows by any of its columns."""

import math
import re
from collections.abc import Callable, Sequence

import numpy as np

from workbench.formats.tables import Cell

BLANK = "(blank)"
_MOST_VALUES = 24  # A column of numbers with more values than this is divided into quarters.
_NUMBER = r"\s*([-+]?(?:\d+\.?\d*|\.\d+))\s*"


def shown(cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{cell:.{4 if abs(cell) < 10 else 5}g}" if math.isfinite(cell) else ""
    return "" if cell is None else str(cell)


def numbers(cells: Sequence[Cell]) -> np.ndarray:
    """NaN stands for whatever is no number."""
    return np.array([cell if isinstance(cell, int | float) else np.nan for cell in cells], float)


def classes(cells: Sequence[Cell]) -> list[str]:
    """The name of each cell's class."""
    values = numbers(cells)
    if len(np.unique(values[np.isfinite(values)])) <= _MOST_VALUES:
        return [shown(cell) or BLANK for cell in cells]
    edges = np.nanpercentile(values, [0, 25, 50, 75, 100])
    names = [f"Q{n + 1}: {edges[n]:.3g} to {edges[n + 1]:.3g}" for n in range(4)]
    return [names[edges[1:-1].searchsorted(value)] if math.isfinite(value) else BLANK for value in values]


def cell_test(text: str) -> Callable[[Cell], bool]:
    """The test that a filter's text stands for: "a, b", "not a", "> 30", "< 30" or "10 to 50". A blank passes all."""
    text = text.strip()
    if text.lower().startswith("not "):
        test = cell_test(text[4:])
        return lambda cell: not test(cell)
    low = high = None
    if match := re.fullmatch(rf"([<>])(=?){_NUMBER}", text):
        limit, is_above = float(match[3]), match[1] == ">"
        limit = limit if match[2] else math.nextafter(limit, math.inf if is_above else -math.inf)
        low, high = (limit, math.inf) if is_above else (-math.inf, limit)
    elif match := re.fullmatch(rf"{_NUMBER}to{_NUMBER}", text):
        low, high = float(match[1]), float(match[2])
    if low is not None and high is not None:
        return lambda cell: isinstance(cell, int | float) and low <= cell <= high
    wanted = {text, *map(str.strip, text.split(","))}
    return lambda cell: not text or (shown(cell) or BLANK) in wanted
