"""Noticing that takes are filed under their neighbours' prompts, as happens after a word is missed or said twice."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.recording.prompts import Prompt
from workbench.recording.take import Take

REACH = 3  # A take is compared with the prompts up to so many places from its own.
# In the units of `Take.misfits`. No one take can count for as much as a slip costs, so it takes two to show one.
# They were chosen on 120 Speech Commands words in random order and 150 monosyllables in alphabetical order.
_MOST_FROM_A_TAKE, _COST_OF_SLIPPING, _COST_OF_RECOVERING = 0.2, 0.28, 0.1


@dataclass(frozen=True)
class Renaming:
    take: Take
    prompt: int  # This is the place in the script of what the take really says.


def find_slips(takes: Sequence[Take], prompt_count: int) -> list[Renaming]:
    """Which of a session's accepted takes, given in the order of recording, belong under other prompts.

    The speaker is some number of places ahead of the prompts or behind them, and that number seldom changes. This
    finds the cheapest sequence of such offsets. A take that has not been compared yet follows its neighbours.
    """
    offsets = np.array(sorted(range(-REACH, REACH + 1), key=abs))  # Ties go to the first, which is no slip.
    changes = np.where(offsets == 0, _COST_OF_RECOVERING, _COST_OF_SLIPPING)[:, None] * (1 - np.eye(len(offsets)))
    filed = [(take, take.prompt) for take in takes if take.prompt is not None]
    totals, came_from = np.where(offsets == 0, 0, np.inf), []
    for take, prompt in filed:
        ways = totals + changes
        came_from.append(ways.argmin(axis=1))
        totals = ways.min(axis=1) + [_cost(take, prompt + offset, prompt_count) for offset in offsets.tolist()]
    state, renamings = int(totals.argmin()), []
    for (take, prompt), previous in zip(reversed(filed), reversed(came_from), strict=True):
        if offsets[state]:
            renamings.append(Renaming(take, prompt + int(offsets[state])))
        state = previous[state]
    return renamings[::-1]


def _cost(take: Take, prompt: int, prompt_count: int) -> float:
    if not 0 <= prompt < prompt_count:
        return np.inf
    if not take.misfits:
        return 0.0
    return min(_MOST_FROM_A_TAKE, take.misfit(prompt) - min(misfit for _, misfit in take.misfits))


def described(renamings: Sequence[Renaming], script: Sequence[Prompt]) -> str:
    """A warning for the operator, or nothing if there is no slip."""
    if not renamings:
        return ""
    first = renamings[0]
    return (
        f"The session has slipped: the take filed as “{first.take.name}” says “{script[first.prompt].target}”, and "
        f"{len(renamings)} in all are under the wrong word."
    )
