"""The ways to train a tier recogniser, and the trained model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Protocol, Self

from workbench.acoustics.front_ends import STEP
from workbench.acoustics.sound import Array
from workbench.annotation.model import Label, Source, Tier
from workbench.annotation.overlaps import merged
from workbench.errors import WorkbenchError, blaming
from workbench.formats.audio import AudioFile
from workbench.formats.model_file import State
from workbench.learning.decoder import viterbi
from workbench.learning.frames import sampled
from workbench.learning.graph import Chain, Graph, Network, count_bigram
from workbench.progress import Progress
from workbench.tiers.mlp import MlpScorer
from workbench.tiers.reference import Example
from workbench.tiers.system import TierSystem

_MOST_SECONDS = 3600  # of speech to train on; a larger corpus is sampled
_FEWEST = 2  # examples from which an element can be learnt


class Scorer(Protocol):
    """Supplies frame scores, and says which of their columns each element passes through."""

    penalty: float
    bigram_weight: float

    @classmethod
    def train(
        cls, front_end: str, examples: Sequence[Example], elements: dict[str, list[str]], progress: Progress
    ) -> Self: ...
    def scores(self, audio: AudioFile, progress: Progress) -> dict[str, Array]: ...
    def chain(self, tier: str, element: int) -> Chain: ...
    def state(self) -> State: ...
    @classmethod
    def from_state(cls, state: State) -> Self: ...


_SCORERS: dict[str, type[Scorer]] = {"mlp": MlpScorer}


def train_tiers(system: TierSystem, examples: Sequence[Example], progress: Progress) -> "TierModel":
    examples = sampled(examples, [example.audio.duration for example in examples], _MOST_SECONDS)
    elements = _learnable_elements(examples, progress)
    bigrams = {}
    for tier, own in elements.items():
        sequences = [[own.index(a.text) for a in e.tiers[tier].labels if a.text in own] for e in examples]
        bigrams[tier] = count_bigram(sequences, len(own))
    return TierModel(
        system, elements, bigrams, _SCORERS[system.recipe].train(system.front_end, examples, elements, progress)
    )


def _learnable_elements(examples: Sequence[Example], progress: Progress) -> dict[str, list[str]]:
    elements = {}
    for tier in examples[0].tiers if examples else ():
        found = [(label, example) for example in examples for label in example.tiers[tier].labelled]
        counts = Counter(label.text for label, _ in found)
        for label, example in found:
            if counts[label.text] < _FEWEST:
                where = f"{example.audio.path.name} at {label.start:.2f} s"
                progress.note(f"Too few examples of {label.text} on “{tier}” to learn it: only the one in {where}.")
        if len(own := sorted(element for element, count in counts.items() if count >= _FEWEST)) > 1:
            elements[tier] = own
    if not elements:
        raise WorkbenchError(
            f"Too few labels to train tiers on: a tier needs two elements with {_FEWEST} examples each."
        )
    return elements


@dataclass(frozen=True, eq=False)
class TierModel:
    system: TierSystem
    elements: dict[str, list[str]]
    bigrams: dict[str, Array]
    scorer: Scorer

    @cached_property
    def _graphs(self) -> dict[str, Graph]:
        def graph(tier: str) -> Graph:
            bigram = self.bigrams[tier] * self.scorer.bigram_weight if self.system.bigram else None
            network = Network.loop(len(self.elements[tier])).weighted(bigram, self.scorer.penalty)
            return network.expanded(lambda element: self.scorer.chain(tier, element))

        return {tier: graph(tier) for tier in self.elements}

    def recognise(self, audio: AudioFile, progress: Progress) -> dict[str, Tier]:
        scores, tiers = self.scorer.scores(audio, progress), {}
        for tier, graph in self._graphs.items():
            with blaming(audio.path):
                runs = graph.runs(viterbi(graph, scores[tier]).states)
            labels = (
                Label(
                    round(first * STEP, 6),
                    min(round(last * STEP, 6), audio.duration),
                    self.elements[tier][node],
                    Source.MODEL,
                )
                for node, first, last in runs
            )
            tiers[tier] = Tier.spanning(tier, merged(labels), 0.0, audio.duration)
        return tiers

    def state(self) -> State:
        parts = {"system": asdict(self.system), "scorer": self.scorer.state()}
        return parts | {"elements": self.elements, "bigrams": self.bigrams}

    @classmethod
    def from_state(cls, state: State) -> "TierModel":
        system = TierSystem(**state["system"])
        return cls(system, state["elements"], state["bigrams"], _SCORERS[system.recipe].from_state(state["scorer"]))
