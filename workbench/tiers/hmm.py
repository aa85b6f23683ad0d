"""Huckvale's HMM recipe: three states an element, each trained alone and then all together within whole utterances."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.acoustics.front_ends import STEP
from workbench.acoustics.sound import Array
from workbench.annotation.label import Label
from workbench.encoders.frames import all_frames
from workbench.formats.audio import AudioFile
from workbench.formats.model_file import State
from workbench.learning.gaussians import GaussianHmms
from workbench.learning.graph import Chain
from workbench.learning.hmm_training import Sentence, embedded_cycle, train_apart
from workbench.progress import Progress
from workbench.threads import map_readable
from workbench.tiers.reference import Example

EMBEDDED_CYCLES = 5
_LONGEST = 10.0  # seconds in one sentence of embedded training


@dataclass(frozen=True, eq=False)
class HmmScorer:
    front_end: str
    models: dict[str, GaussianHmms]

    penalty = 0.0
    bigram_weight = 5.0  # likelihoods of overlapping frames are exaggerated, so a grammar's must be too
    sharpness = 0.2

    @classmethod
    def train(
        cls, front_end: str, examples: Sequence[Example], elements: dict[str, list[str]], progress: Progress
    ) -> "HmmScorer":
        features = map_readable(
            lambda e: (e, all_frames(front_end, e.audio)), examples, progress.part(0, 0.1), "Analysing"
        )

        def train_tier(tier: str) -> tuple[str, GaussianHmms]:
            numbers = {element: number for number, element in enumerate(elements[tier])}
            sentences = [
                s for example, frames in features for s in _sentences(example.stream(tier).labels, numbers, frames)
            ]
            models = train_apart(sentences, len(numbers), progress.silent())
            for _ in range(EMBEDDED_CYCLES):
                models = embedded_cycle(models, sentences, progress.silent())[0]
            return tier, models

        return cls(
            front_end, dict(map_readable(train_tier, reversed(elements), progress.part(0.1, 1), "Training the HMMs"))
        )

    def scores(self, audio: AudioFile, progress: Progress) -> dict[str, Array]:
        features = all_frames(self.front_end, audio)
        return {tier: models.scores(features) for tier, models in self.models.items()}

    def chain(self, tier: str, element: int) -> Chain:
        return self.models[tier].chain(element)

    def state(self) -> State:
        return {"front_end": self.front_end, "models": {tier: models.state() for tier, models in self.models.items()}}

    @classmethod
    def from_state(cls, state: State) -> "HmmScorer":
        return cls(state["front_end"], {tier: GaussianHmms(**models) for tier, models in state["models"].items()})


def _sentences(labels: Sequence[Label], numbers: dict[str, int], frames: Array) -> Iterator[Sentence]:
    """Unbroken runs of known labels, none very long."""
    runs: list[list[Label]] = [[]]
    for label in labels:
        if label.text not in numbers or (runs[-1] and label.end - runs[-1][0].start > _LONGEST):
            runs.append([])
        runs[-1] += [label] if label.text in numbers else []
    for run in filter(None, runs):
        edges = np.rint(np.array([run[0].start, *(label.end for label in run)]) / STEP).astype(int).clip(0, len(frames))
        if edges[-1] > edges[0]:
            yield Sentence(
                frames[edges[0] : edges[-1]], np.array([numbers[label.text] for label in run]), edges - edges[0]
            )
