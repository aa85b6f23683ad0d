"""Huckvale's MLP recipe: a network for each tier over three frames, then dynamic programming."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from workbench.acoustics.front_ends import stacked
from workbench.acoustics.sound import Array
from workbench.encoders.frames import all_frames, frame_classes
from workbench.formats.audio import AudioFile
from workbench.formats.model_file import State
from workbench.learning.graph import Chain
from workbench.learning.sigmoid_network import SigmoidNetwork
from workbench.progress import Progress
from workbench.threads import map_readable
from workbench.tiers.reference import Example


def _inputs(front_end: str, audio: AudioFile) -> Array:
    return stacked(all_frames(front_end, audio), (-1, 0, 1))


def distances(outputs: Array) -> Array:
    """His d(e, t): the share of a frame's output that goes to elements other than e."""
    return 1 - outputs / outputs.sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class MlpScorer:
    front_end: str
    networks: dict[str, SigmoidNetwork]

    # In units of his distance. He needs no penalty under a syllable's syntax; a looping network does.
    penalty = 0.12
    bigram_weight = 0.1
    sharpness = 10.0

    @classmethod
    def train(
        cls, front_end: str, examples: Sequence[Example], elements: dict[str, list[str]], progress: Progress
    ) -> "MlpScorer":
        features = map_readable(
            lambda e: (e, _inputs(front_end, e.audio)), examples, progress.part(0, 0.1), "Analysing"
        )
        inputs = np.vstack([own for _, own in features])

        def network(tier: str) -> tuple[str, SigmoidNetwork]:
            numbers = {element: number for number, element in enumerate(elements[tier])}
            classes = np.concatenate([frame_classes(e.tiers[tier].labels, numbers, len(own)) for e, own in features])
            return tier, SigmoidNetwork.train(
                inputs[classes >= 0], classes[classes >= 0], len(numbers), progress.silent()
            )

        return cls(
            front_end, dict(map_readable(network, reversed(elements), progress.part(0.1, 1), "Training the MLPs"))
        )

    def scores(self, audio: AudioFile, progress: Progress) -> dict[str, Array]:
        inputs = _inputs(self.front_end, audio)
        return {tier: -distances(network.outputs(inputs)) for tier, network in self.networks.items()}

    def chain(self, tier: str, element: int) -> Chain:
        return Chain.lasting(element)

    def state(self) -> State:
        return asdict(self)

    @classmethod
    def from_state(cls, state: State) -> "MlpScorer":
        return cls(state["front_end"], {tier: SigmoidNetwork(**network) for tier, network in state["networks"].items()})
