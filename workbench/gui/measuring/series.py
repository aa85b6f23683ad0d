"""The groups of tokens that a plot draws, and their colours."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from workbench.acoustics.sound import Array
from workbench.gui.widgets import theme
from workbench.measurements.measure_set import Measured

SYMBOLS = "o", "t", "s", "d"
_COLOURS = (*theme.SERIES[:-1], "#7b4fb5", "#8c564b", theme.SERIES[-1])


@dataclass(eq=False)
class Series:
    """The tokens of one group in one colour. Each has a value: a number, a formant track, a contour or a spectrum."""

    group: str
    shade: str  # This is their value in the column that gives the colours, if one does.
    tokens: list[Measured] = field(default_factory=list)
    values: list[Array] = field(default_factory=list)
    colour: str = ""
    symbol: str = "o"

    @property
    def kept(self) -> Array:
        """The values that count towards means."""
        pairs = zip(self.tokens, self.values, strict=True)
        return np.array(
            [value for token, value in pairs if not token.excluded and "outlier" not in token.doubts], float
        )


def facets_of(items: Sequence[tuple[Measured, Array, str, str, str]]) -> dict[str, list[Series]]:
    """Each item is a token with its value, facet, group and shade. Facets and series come in order of their names."""
    found: dict[str, dict[tuple[str, str], Series]] = defaultdict(dict)
    for token, value, facet, group, shade in items:
        series = found[facet].setdefault((group, shade), Series(group, shade))
        series.tokens.append(token)
        series.values.append(value)
    return {facet: [own[key] for key in sorted(own)] for facet, own in sorted(found.items())}


def paint(every: Sequence[Series], places: dict[str, Array] | None = None) -> None:
    """Colour by shade, or failing that by group. Groups that have `places` get colours that their neighbours lack."""
    names = sorted({series.shade or series.group for series in every})
    numbers = {name: number for number, name in enumerate(names)}
    if places and not any(series.shade for series in every):
        chosen: dict[str, int] = {}
        for name in (name for name in names if name in places):
            nearest = np.full(len(_COLOURS) - 1, np.inf)
            for other, number in chosen.items():
                nearest[number] = min(nearest[number], float(np.linalg.norm(places[name] - places[other])))
            chosen[name] = int(nearest.argmax())
        numbers |= chosen
    for series in every:
        turn, number = divmod(numbers[series.shade or series.group], len(_COLOURS))
        series.colour, series.symbol = _COLOURS[number], SYMBOLS[turn % len(SYMBOLS)]
