"""Tiers from a light head on a pretrained encoder."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from workbench.acoustics.sound import Array
from workbench.alignment.phone_model import answer_sizes, phone_answers, phone_inventory
from workbench.alignment.shipped import starting_point
from workbench.encoders import frames
from workbench.encoders.heads import Grid, train_head
from workbench.formats.audio import AudioFile
from workbench.formats.model_file import State
from workbench.learning.graph import Chain
from workbench.learning.perceptron import Perceptron
from workbench.learning.schedule import Schedule
from workbench.progress import Progress
from workbench.tiers.reference import Example

# A head that starts from the shipped aligner's hidden layer gains nothing from more passes, on the TIMIT sample.
_SHORT = Schedule(passes=2, rate=0.002, input_dropout=0.35)


@dataclass(frozen=True, eq=False)
class HeadScorer:
    front_end: str
    tiers: list[str]
    network: Perceptron
    log_priors: list[Array]

    penalty = 1.0
    bigram_weight = 0.5
    sharpness = 1.0

    @classmethod
    def train(
        cls, front_end: str, examples: Sequence[Example], elements: dict[str, list[str]], progress: Progress
    ) -> "HeadScorer":
        """The head learns each phone's neighbours and boundaries as well, which makes it better at the tiers."""
        phones = phone_inventory([example.units for example in examples])
        numbers = {tier: {element: n for n, element in enumerate(own)} for tier, own in elements.items()}

        def answers_for(example: Example, grid: Grid) -> Array:
            streams = [grid.classes(example.stream(name).labels, own) for name, own in numbers.items()]
            return np.column_stack([*streams, phone_answers(example.units, phones, grid)[:, 1:]])

        sizes, start = [*map(len, elements.values()), *answer_sizes(len(phones))[1:]], starting_point(front_end)
        hidden, schedule = (start.network, _SHORT) if start else (None, None)
        network, answers = train_head(front_end, examples, answers_for, sizes, progress, hidden, schedule)
        counts = [
            np.bincount(own[own >= 0], minlength=size) + 1
            for own, size in zip(answers.T, map(len, elements.values()), strict=False)
        ]
        return cls(front_end, list(elements), network.only(len(elements)), [np.log(own / own.sum()) for own in counts])

    def scores(self, audio: AudioFile, progress: Progress) -> dict[str, Array]:
        parts = []
        for number in frames.piece_numbers(audio):
            progress.check()
            parts.append(self.network.log_probabilities(frames.piece(self.front_end, audio, number)))
        return dict(zip(self.tiers, map(np.vstack, zip(*parts, strict=True)), strict=True))

    def likelihoods(self, stream: str, scores: Array) -> Array:
        """Less most of each label's prior, which a word's pronunciation already accounts for."""
        return scores - 0.7 * self.log_priors[self.tiers.index(stream)]

    def chain(self, tier: str, element: int) -> Chain:
        return Chain.lasting(element, 2)

    def state(self) -> State:
        return asdict(self)

    @classmethod
    def from_state(cls, state: State) -> "HeadScorer":
        return cls(state["front_end"], state["tiers"], Perceptron(**state["network"]), state["log_priors"])
