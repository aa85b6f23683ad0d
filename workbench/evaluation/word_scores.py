"""Word recognition, where each recording is one word: by the tiers, by the phones, and by both."""

from collections.abc import Container, Mapping
from dataclasses import dataclass

from workbench.acoustics.sound import Array
from workbench.datasets.utterances import Utterance
from workbench.evaluation.resampling import Resampling
from workbench.evaluation.scores import percent
from workbench.phonetics.lexicon import Lexicon
from workbench.tiers.model import TierModel
from workbench.tiers.reference import MONOPHONES, PHONES
from workbench.tiers.words import WordRanker
from workbench.vowels.network import Ranking


@dataclass(frozen=True)
class WordScore:
    tested: int
    vocabulary: int
    top1: float
    top5: float
    interval: tuple[float, float]


@dataclass(frozen=True)
class WordTask:
    said: Mapping[Utterance, str]  # in training and test alike, which together give the vocabulary
    lexicon: Lexicon

    def ranker(self, model: TierModel) -> WordRanker:
        return WordRanker(model, sorted(set(self.said.values())), self.lexicon)

    def rankings(self, ranker: WordRanker, scores: Mapping[str, Array]) -> dict[str, Ranking]:
        """The first is the system's own answer."""
        fits = ranker.stream_scores(scores)
        if PHONES not in fits:
            return {"monophones" if MONOPHONES in fits else "tiers": ranker.ranking(fits)}
        tiers = {stream: fit for stream, fit in fits.items() if stream != PHONES}
        parts = {"tiers and phones": fits, "tiers": tiers, "phones": {PHONES: fits[PHONES]}}
        return {name: ranker.ranking(own) for name, own in parts.items()}

    def score(self, rankings: Mapping[Utterance, Ranking], scored: Container[Utterance]) -> WordScore:
        """Score those of `rankings` that are among `scored`. Only the word itself is right, not a homophone."""
        tested, first, listed, resampling = 0, 0, 0, Resampling()
        for utterance in filter(scored.__contains__, rankings):
            words = [word for word, _ in rankings[utterance]]
            is_first = words[0] == self.said[utterance]
            tested, first, listed = tested + 1, first + is_first, listed + (self.said[utterance] in words)
            resampling.add(utterance, is_first, 1)
        vocabulary = len(set(self.said.values()))
        return WordScore(tested, vocabulary, percent(first, tested), percent(listed, tested), resampling.interval())
