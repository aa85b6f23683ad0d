"""Word recognition, where each recording is one word: by the tiers, by the phones, and by both."""

from collections.abc import Mapping
from dataclasses import dataclass

from workbench.acoustics.sound import Array
from workbench.datasets.utterances import Utterance
from workbench.evaluation.scores import confidence_interval, percent
from workbench.evaluation.tier_scores import resampling_groups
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

    def score(self, rankings: Mapping[Utterance, Ranking]) -> WordScore:
        """Only the word itself is right, not one that sounds the same."""
        firsts = [own[0][0] == self.said[utterance] for utterance, own in rankings.items()]
        listed = sum(self.said[utterance] in dict(own) for utterance, own in rankings.items())
        interval = confidence_interval(
            (g, right, 1) for g, right in zip(resampling_groups(list(rankings)), firsts, strict=True)
        )
        return WordScore(
            len(firsts),
            len(set(self.said.values())),
            percent(sum(firsts), len(firsts)),
            percent(listed, len(firsts)),
            interval,
        )
