"""A dataset's vowels and their labels, worked out an utterance at a time."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import lru_cache
from typing import TypeVar

from workbench.datasets.dataset import Dataset
from workbench.datasets.utterances import Utterance
from workbench.vowels.listeners import labels_from
from workbench.vowels.tokens import TRANSCRIPTION, Token, vowel_tokens

Value = TypeVar("Value")


class ByToken(Mapping[Token, Value]):
    """A mapping of which only one utterance's share, as `find` gives it, is in memory at a time."""

    def __init__(self, utterances: Collection[Utterance], find: Callable[[Utterance], dict[Token, Value]]) -> None:
        self._utterances, self._find = dict.fromkeys(utterances), lru_cache(maxsize=1)(find)

    def of(self, utterance: Utterance) -> dict[Token, Value]:
        """One utterance's tokens, in order of time, with their values."""
        return self._find(utterance) if utterance in self._utterances else {}

    def __getitem__(self, token: Token) -> Value:
        return self.of(token.utterance)[token]

    def __iter__(self) -> Iterator[Token]:
        return (token for utterance in self._utterances for token in self._find(utterance))

    def __len__(self) -> int:
        return sum(len(self._find(utterance)) for utterance in self._utterances)


def all_tokens(dataset: Dataset) -> Iterator[Token]:
    """Every vowel, whoever labelled it."""
    return (token for utterance in dataset.utterances for token in vowel_tokens(dataset.corpus, [utterance]))


def usable_tokens(dataset: Dataset, utterance: Utterance) -> list[Token]:
    """The vowels of a labelled utterance whose transcription may be trained on and scored."""
    return [token for token in vowel_tokens(dataset.corpus, [utterance]) if dataset.may_use(token.segment)]


def vowel_labels(dataset: Dataset, source: str, utterances: Collection[Utterance], for_training: bool) -> ByToken[str]:
    """The labels that the transcription, the pooled listeners or one listener gave the vowels of `utterances`.

    A listener's label is a person's, whoever transcribed the vowel. In testing, "not sure" is replaced by the
    transcription, but only where that may itself be scored.
    """
    if source == TRANSCRIPTION:
        return ByToken(utterances, lambda each: {token: token.category for token in usable_tokens(dataset, each)})
    heard = labels_from(source, dataset.corpus, all_tokens(dataset), for_training=True)
    if not for_training:
        with_unsure = labels_from(source, dataset.corpus, all_tokens(dataset), for_training=False)
        heard |= {token: label for token, label in with_unsure.items() if dataset.may_use(token.segment)}

    def find(utterance: Utterance) -> dict[Token, str]:
        return {token: heard[token] for token in vowel_tokens(dataset.corpus, [utterance]) if token in heard}

    return ByToken(utterances, find)
