"""Lexical access: ranking a list of words against a recogniser's scores, from their pronunciations alone.

Each stream of labels is matched on its own, so the tiers may change at different moments.
"""

from collections.abc import Mapping, Sequence
from functools import cache, partial

import numpy as np
from scipy.special import softmax

from workbench.acoustics.sound import Array
from workbench.learning.decoder import NoPath, viterbi
from workbench.learning.graph import Graph
from workbench.phonetics import ipa
from workbench.phonetics.lexicon import Lexicon
from workbench.phonetics.tier_schemes import SILENCE
from workbench.tiers.heads import HeadScorer
from workbench.tiers.model import TierModel
from workbench.tiers.realisations import Units, element_sequence, realisations
from workbench.tiers.reference import MONOPHONES, PHONES
from workbench.tiers.subphonemes import subphonemes
from workbench.tiers.syntax import Syntax

LONGEST = 10.0  # seconds
_PHONE_WEIGHT = 3.0
_TEMPER = 0.1


class WordRanker:
    def __init__(self, model: TierModel, words: Sequence[str], lexicon: Lexicon) -> None:
        self.model, self.words = model, list(dict.fromkeys(words))
        variants = [
            (n, phones) for n, word in enumerate(self.words) for phones in lexicon.pronunciations(lexicon.fold(word))
        ]
        self._owners = np.array([n for n, _ in variants])
        known = list(dict.fromkeys(model.units.values()))

        @cache
        def as_known(unit: str) -> Units:
            return tuple(ipa.nearest(part, known) for part in ipa.in_parts(unit, known)) if known else (unit,)

        forms = [
            [sum(map(as_known, units), ()) for units in realisations([p.ipa for p in phones])] for _, phones in variants
        ]
        self._searches = {stream: self._search(stream, forms) for stream in model.elements}

    def _sequence(self, stream: str, units: Units) -> tuple[int, ...]:
        names = self.model.elements[stream]
        if stream == MONOPHONES and self.model.grammar:
            return tuple(self.model.monophone_number(part) for parts in subphonemes(units) for part in parts)
        labels = (
            [unit or SILENCE for unit in units]
            if stream in (MONOPHONES, PHONES)
            else element_sequence(units, self.model.scheme, stream)
        )
        return tuple(names.index(label) for label in labels if label in names) or (0,)

    def _search(self, stream: str, forms: list[list[Units]]) -> tuple[Graph, Array, Array]:
        """A tree of every sequence; the state in which each ends; and where each pronunciation's run of those
        begins.
        """
        tree: Syntax[int] = Syntax(int)
        end_of = cache(tree.word)
        ends = [{end_of(self._sequence(stream, units)) for units in own} for own in forms]
        graph = tree.network.expanded(partial(self.model.scorer.chain, stream))
        last_states = np.searchsorted(graph.nodes, [node for own in ends for node in own], "right") - 1
        return graph, last_states, np.cumsum([0, *map(len, ends[:-1])])

    def stream_scores(self, scores: Mapping[str, Array]) -> dict[str, Array]:
        """How well each pronunciation fits on each stream."""
        found, scorer = {}, self.model.scorer
        for stream, (graph, last_states, firsts) in self._searches.items():
            try:
                own = scorer.likelihoods(stream, scores[stream]) if isinstance(scorer, HeadScorer) else scores[stream]
                found[stream] = np.maximum.reduceat(viterbi(graph, own).end_scores[last_states], firsts)
            except NoPath:
                found[stream] = np.zeros(len(firsts))
        return found

    def ranking(self, fits: Mapping[str, Array], count: int = 5) -> list[tuple[str, float]]:
        """The best words by the sum of these streams, with their shares of probability."""
        totals = sum(
            np.maximum(fit, fit.max() - 1e4) * (_PHONE_WEIGHT if stream == PHONES else 1)
            for stream, fit in fits.items()
        )
        best = np.full(len(self.words), -np.inf)
        np.maximum.at(best, self._owners, totals)
        shares = softmax(_TEMPER * self.model.scorer.sharpness * best)
        return [(self.words[n], float(shares[n])) for n in np.argsort(-best, kind="stable")[:count]]
