"""A trained tier recogniser."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from typing import Protocol, Self

import numpy as np
from scipy.special import softmax

from workbench.acoustics.front_ends import STEP
from workbench.acoustics.sound import Array
from workbench.annotation.label import Label, Source
from workbench.annotation.model import Tier
from workbench.annotation.overlaps import merged
from workbench.annotation.results import model_tier
from workbench.annotation.signature import signed
from workbench.annotation.spans import shifted
from workbench.encoders.registry import ENCODERS
from workbench.errors import blaming
from workbench.formats.audio import AudioFile, Stretch, stretches
from workbench.formats.model_file import State
from workbench.learning.decoder import NoPath, viterbi
from workbench.learning.graph import Chain, Graph, Network, Run
from workbench.phonetics import ipa
from workbench.phonetics.syllables import SyllableGrammar
from workbench.phonetics.tier_schemes import TierScheme
from workbench.progress import Progress
from workbench.threads import map_all
from workbench.tiers.heads import HeadScorer
from workbench.tiers.hmm import HmmScorer
from workbench.tiers.mlp import MlpScorer
from workbench.tiers.reference import MONOPHONES, Example, derived_tiers
from workbench.tiers.subphonemes import Subphoneme
from workbench.tiers.syntax import subphonemic_syntax, tier_syntax
from workbench.tiers.system import TierSystem


class Scorer(Protocol):
    """Supplies frame scores for each stream of labels, and says which of their columns each label passes through."""

    penalty: float  # for each label in a looping network
    bigram_weight: float
    sharpness: float  # turns scores into log probabilities

    @classmethod
    def train(
        cls, front_end: str, examples: Sequence[Example], elements: dict[str, list[str]], progress: Progress
    ) -> Self: ...
    def scores(self, audio: AudioFile, progress: Progress) -> dict[str, Array]: ...
    def chain(self, tier: str, element: int) -> Chain: ...
    def state(self) -> State: ...
    @classmethod
    def from_state(cls, state: State) -> Self: ...


SCORERS: dict[str, type[Scorer]] = {
    "hmm": HmmScorer,
    "monophone": HmmScorer,
    "mlp": MlpScorer,
    **dict.fromkeys(ENCODERS, HeadScorer),
}


@dataclass(frozen=True, eq=False)
class TierModel:
    system: TierSystem
    scheme: TierScheme
    grammar: SyllableGrammar | None  # None for a looping network
    elements: dict[str, list[str]]  # by stream: the tiers, or the monophones, or for an encoder the tiers and phones
    units: dict[str, str]  # the phone or part of one, in IPA, that each monophone is part of
    bigrams: dict[str, Array]
    scorer: Scorer
    training_audio: list[str] | None = None  # This holds the identity of each recording, if that is on record.

    def monophone_number(self, part: Subphoneme) -> int:
        """A label that training never met is stood in for by another of the most similar unit."""
        names = self.elements[MONOPHONES]
        if part.name in names:
            return names.index(part.name)
        steady = [name for name in names if ">" not in name] or names
        return names.index(min(steady, key=lambda name: ipa.distance(part.unit, self.units[name])))

    def _search(self, stream: str, grammar: SyllableGrammar | None) -> tuple[Graph, Sequence[str], Sequence[str]]:
        """The graph, and for each node its label and its unit."""
        names = self.elements[stream]
        if grammar and stream == MONOPHONES:
            syntax = subphonemic_syntax(grammar, self.monophone_number)
            network, (labels, units) = syntax.network, zip(*syntax.symbols, strict=True)
        else:
            network = tier_syntax(grammar, self.scheme, stream, names).network if grammar else Network()
            network = network if network.initial and network.final else Network.loop(len(names))
            labels = tuple(names[label] for label in network.labels)
            units = tuple(self.units.get(label, "") for label in labels)
        bigram = self.bigrams[stream] * self.scorer.bigram_weight if self.system.bigram else None
        return network.weighted(bigram, self.scorer.penalty).expanded(partial(self.scorer.chain, stream)), labels, units

    @cached_property
    def _searches(self) -> dict[str, tuple[Graph, Sequence[str], Sequence[str]]]:
        streams = (
            [MONOPHONES]
            if self.system.recipe == "monophone"
            else [tier for tier in self.scheme.tiers if tier in self.elements]
        )
        return {stream: self._search(stream, self.grammar) for stream in streams}

    def recognise(
        self, audio: AudioFile, progress: Progress, scores: Mapping[str, Array] | None = None
    ) -> dict[str, Tier]:
        """Each tier; and from the monophone system, its own labels too."""
        if not scores and (parts := stretches(audio)):
            return self._recognise_long(audio, parts, progress)
        scores, tiers = scores or self.scorer.scores(audio, progress), {}
        for stream, search in self._searches.items():
            with blaming(audio.path):
                try:
                    states = viterbi(search[0], scores[stream]).states
                except NoPath:  # too short to be a syllable
                    search = self._search(stream, None)
                    states = viterbi(search[0], scores[stream]).states
            (graph, names, units), runs = search, search[0].runs(states)
            labels = self._labels(
                stream, runs, [names[run.node] for run in runs], graph.columns[states], scores[stream], audio.duration
            )
            if stream == MONOPHONES:
                phones = merged(label._replace(text=units[run.node]) for label, run in zip(labels, runs, strict=True))
                tiers = {
                    name: model_tier(name, t.labels, audio.duration, self.system.name)
                    for name, t in derived_tiers(phones, self.scheme, audio.duration).items()
                }
            tiers[stream] = model_tier(stream, merged(labels), audio.duration, self.system.name)
        return tiers

    def _recognise_long(self, audio: AudioFile, parts: list[Stretch], progress: Progress) -> dict[str, Tier]:
        found = map_all(lambda part: self.recognise(part, progress.silent()), parts, progress, "Recognising")
        labels: dict[str, list[Label]] = defaultdict(list)
        for part, tiers in zip(parts, found, strict=True):
            for name, tier in tiers.items():
                labels[name] += shifted(tier.labels, part.start)
        return {name: model_tier(name, merged(own), audio.duration, self.system.name) for name, own in labels.items()}

    def _labels(
        self, stream: str, runs: list[Run], names: list[str], columns: Array, scores: Array, duration: float
    ) -> list[Label]:
        """A label's confidence is its mean probability; a boundary's, that both neighbours hold 25 ms away from it."""
        shares = softmax(self.scorer.sharpness * scores, axis=1)
        width = scores.shape[1] // len(self.elements[stream])
        own = shares.reshape(len(scores), -1, width).sum(axis=2)[np.arange(len(scores)), columns // width]
        means = np.add.reduceat(own, [run.first for run in runs]) / [run.last - run.first for run in runs]
        labels = []
        for n, (run, name, mean) in enumerate(zip(runs, names, means.tolist(), strict=True)):
            sides = own[max(runs[n - 1].first, run.first - 3)] * own[min(run.last - 1, run.first + 2)] if n else None
            start = signed(run.first * STEP) if n else 0.0
            end = signed(run.last * STEP) if n + 1 < len(runs) else min(round(run.last * STEP, 6), duration)
            labels.append(
                Label(start, end, name, Source.MODEL, False, round(mean, 3), sides and round(float(sides), 3))
            )
        return labels

    def state(self) -> State:
        parts = {
            "system": asdict(self.system),
            "scorer": self.scorer.state(),
            "grammar": self.grammar and self.grammar.model_dump(),
            "training_audio": self.training_audio,
        }
        scheme = {"tiers": self.scheme.tiers, "rows": self.scheme.rows}
        return parts | {"scheme": scheme, "elements": self.elements, "units": self.units, "bigrams": self.bigrams}

    @classmethod
    def from_state(cls, state: State) -> "TierModel":
        system, grammar = TierSystem(**state["system"]), state["grammar"] and SyllableGrammar(**state["grammar"])
        rows = {
            phone: {tier: tuple(own) for tier, own in row.items()} for phone, row in state["scheme"]["rows"].items()
        }
        scheme = TierScheme(tuple(state["scheme"]["tiers"]), rows)
        scorer = SCORERS[system.recipe].from_state(state["scorer"])
        heard = state.get("training_audio")
        return cls(system, scheme, grammar, state["elements"], state["units"], state["bigrams"], scorer, heard)
