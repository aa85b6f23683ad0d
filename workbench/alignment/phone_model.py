"""A frame-by-frame recogniser of phones and of the moments at which they begin."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

import numpy as np

from workbench.acoustics.front_ends import STEP
from workbench.acoustics.sound import Array
from workbench.annotation.model import Label
from workbench.formats.audio import AudioFile
from workbench.formats.model_file import State
from workbench.learning import frames
from workbench.learning.graph import Chain, count_bigram
from workbench.learning.perceptron import Perceptron, Schedule
from workbench.progress import Progress

_MOST_FRAMES = 200_000


class Labelled(NamedTuple):
    audio: AudioFile
    units: Sequence[Label]  # IPA; pauses are blank, and gaps are unknown


@dataclass(frozen=True, eq=False)
class PhoneModel:
    front_end: str
    phones: list[str]
    network: Perceptron
    priors: Array
    bigram: Array

    @classmethod
    def train(cls, front_end: str, examples: Sequence[Labelled], progress: Progress) -> "PhoneModel":
        examples = frames.sampled(examples, [frames.frame_count(example.audio) for example in examples], _MOST_FRAMES)
        phones = sorted({""} | {unit.text for example in examples for unit in example.units})
        numbers = {phone: number for number, phone in enumerate(phones)}

        def prepare(example: Labelled) -> tuple[Array, Array]:
            inputs = np.vstack(list(frames.pieces(front_end, example.audio)))
            classes = frames.frame_classes(example.units, numbers, len(inputs))
            onsets = np.zeros(len(inputs) + 1, int)
            onsets[[min(round(unit.start / STEP), len(inputs)) for unit in example.units]] = 1
            return inputs[classes >= 0], np.stack([classes, onsets[:-1]], axis=1)[classes >= 0]

        inputs, answers = map(np.vstack, zip(*progress.part(0, 0.2).map(prepare, examples, "Analysing"), strict=True))
        schedule = Schedule((256, 256), passes=20, input_dropout=0.15, dropout=0.2)
        network = Perceptron.train(inputs, answers, [len(phones), 2], schedule, progress.part(0.2, 1))
        counts = np.bincount(answers[:, 0], minlength=len(phones)) + 1
        bigram = count_bigram([[numbers[unit.text] for unit in example.units] for example in examples], len(phones))
        return cls(front_end, phones, network, np.log(counts / counts.sum()), bigram)

    def log_probabilities(self, audio: AudioFile, piece: int) -> list[Array]:
        """Of each phone, and of whether or not one begins, for a piece's frames."""
        return self.network.log_probabilities(frames.piece(self.front_end, audio, piece))

    def scores(self, phones: Array, onsets: Array) -> Array:
        """(frames, 2 * phones) for `chain`: each phone going on, then each phone beginning."""
        likelihoods = phones - 0.5 * self.priors
        return np.hstack([likelihoods + onsets[:, :1], likelihoods + onsets[:, 1:]]).astype(np.float32)

    def chain(self, phone: int) -> Chain:
        return Chain([len(self.phones) + phone, phone], [-np.inf, 0.0], [0.0, 0.0])

    def state(self) -> State:
        return asdict(self)

    @classmethod
    def from_state(cls, state: State) -> "PhoneModel":
        return replace(cls(**state), network=Perceptron(**state["network"]))
