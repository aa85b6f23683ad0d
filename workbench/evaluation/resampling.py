"""The confidence interval of a score that is summed over utterances."""

from collections import Counter

from workbench.datasets.utterances import Utterance
from workbench.evaluation.scores import confidence_interval

_FEWEST_SPEAKERS = 5


class Resampling:
    """How many answers were right in each utterance, and of how many."""

    def __init__(self) -> None:
        self._right: Counter[Utterance] = Counter()
        self._total: Counter[Utterance] = Counter()

    def add(self, utterance: Utterance, right: int, total: int) -> None:
        self._right[utterance] += right
        self._total[utterance] += total

    def interval(self) -> tuple[float, float]:
        """Speakers vary more than their recordings do, so where there are enough, they are what is redrawn."""
        by_speaker = len({utterance.speaker for utterance in self._total}) >= _FEWEST_SPEAKERS
        return confidence_interval(
            (utterance.speaker if by_speaker else utterance, self._right[utterance], total)
            for utterance, total in self._total.items()
        )
