"""A corpus's vowel tokens, with the category that the transcription or the listeners give each."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial

from workbench.corpus.corpus import Corpus
from workbench.datasets.splits import FEWEST
from workbench.datasets.utterances import Segment, Utterance
from workbench.phonetics import ipa
from workbench.progress import Progress

TRANSCRIPTION = "transcription"


@dataclass(frozen=True)
class Token:
    utterance: Utterance
    segment: Segment
    category: str  # by the transcription
    tier: str = ""  # It is a label on this tier, or failing a name, a phone.

    @property
    def span(self) -> tuple[float, float]:
        return self.segment.start, self.segment.end


def without_marks(corpus: Corpus, ipa_marks: str, symbol: str) -> str:
    """A vowel's symbol without some marks, such as `ipa.TONES`, unless the settings name it with them."""
    settings = corpus.catalogue.settings
    is_named = symbol in (*settings.vowels, *settings.merge_vowels, *settings.merge_vowels.values())
    return symbol if is_named else corpus.conventions.phone_set.without(ipa_marks, symbol)


def category_of(corpus: Corpus, symbol: str) -> str | None:
    """A vowel's category, without its tone and after merging, or None if the settings leave it out."""
    settings, symbol = corpus.catalogue.settings, without_marks(corpus, ipa.TONES, symbol)
    category = settings.merge_vowels.get(symbol, symbol)
    return category if not settings.vowels or symbol in settings.vowels or category in settings.vowels else None


def vowel_tokens(corpus: Corpus, utterances: Iterable[Utterance]) -> list[Token]:
    pairs = ((utterance, vowel) for utterance in utterances for vowel in utterance.vowels)
    categories = cache(partial(category_of, corpus))
    return [Token(u, vowel, category) for u, vowel in pairs if (category := categories(vowel.symbol))]


def by_utterance(tokens: Iterable[Token]) -> dict[Utterance, list[Token]]:
    grouped = defaultdict(list)
    for token in tokens:
        grouped[token.utterance].append(token)
    return dict(grouped)


def learnable(labels: Mapping[Token, str], progress: Progress) -> Sequence[Token]:
    """The tokens whose category has enough examples. The others are named in a note."""
    examples = defaultdict(list)
    for token, label in labels.items():
        examples[label].append(token)
    for label, tokens in examples.items():
        if len(tokens) < FEWEST:
            where = f"{tokens[0].utterance.name} at {tokens[0].segment.start:.2f} s"
            progress.note(f"Too few examples of the vowel “{label}” to learn it: training had only the one in {where}.")
    return [token for token, label in labels.items() if len(examples[label]) >= FEWEST]
