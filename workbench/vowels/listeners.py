"""Listeners' blind judgements of vowels: one file each, in the corpus's `listeners` folder."""

import random
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from workbench.corpus.corpus import Corpus
from workbench.errors import FileError, UsageError
from workbench.formats.json_lines import append_record, read_records
from workbench.storage import place_to_write, stand_in, visible
from workbench.vowels.tokens import TRANSCRIPTION, Token, category_of

NOT_SURE = "?"
POOLED = "listeners"
_FOLDER = "listeners"


class Answer(NamedTuple):
    file: str
    start: float
    end: float
    label: str


def _read(path: Path) -> tuple[str, list[Answer]]:
    heading, *answers = read_records(path)
    try:
        return heading["listener"], [Answer(**answer) for answer in answers]
    except (KeyError, TypeError) as error:
        raise FileError(path, f"not a listener's answers ({error})") from error


def _files(corpus: Corpus) -> list[Path]:
    return [
        path
        for folder in (corpus.catalogue.home, stand_in(corpus.catalogue.home))
        for path in visible(folder.glob(f"{_FOLDER}/*.jsonl"))
    ]


def listener_names(corpus: Corpus) -> list[str]:
    return sorted({_read(path)[0] for path in _files(corpus)})


def judgements(corpus: Corpus, tokens: Iterable[Token]) -> dict[str, dict[Token, str]]:
    """Each listener's last answer for each token. An answer stays with its vowel when the boundaries are adjusted."""
    answers: dict[str, dict[str, list[tuple[float, int, str]]]] = defaultdict(lambda: defaultdict(list))
    for name, own in map(_read, _files(corpus)):
        for answer in own:
            given = answers[name][answer.file]
            given.append(((answer.start + answer.end) / 2, len(given), answer.label))
    ordered = {name: {file: sorted(given) for file, given in files.items()} for name, files in sorted(answers.items())}
    found: dict[str, dict[Token, str]] = {name: {} for name in ordered}
    for token in tokens:
        for name, files in ordered.items():
            given = files.get(token.utterance.key(corpus.catalogue), [])
            within = given[bisect_left(given, (token.segment.start,)) : bisect_left(given, (token.segment.end,))]
            if within:
                label = max(within, key=lambda answer: answer[1])[2]
                found[name][token] = label if label == NOT_SURE else category_of(corpus, label) or NOT_SURE
    return found


def pooled(judged: Mapping[str, Mapping[Token, str]]) -> dict[Token, str]:
    """The commonest sure answer for each token that anyone heard; "not sure" if there is none, or a tie."""
    votes: dict[Token, Counter[str]] = defaultdict(Counter)
    for own in judged.values():
        for token, label in own.items():
            votes[token][label] += label != NOT_SURE
    leaders = {token: (+counts).most_common(2) for token, counts in votes.items()}
    return {t: top[0][0] if top and (len(top) < 2 or top[0][1] > top[1][1]) else NOT_SURE for t, top in leaders.items()}


def labels_from(source: str, corpus: Corpus, tokens: Iterable[Token], for_training: bool) -> dict[Token, str]:
    """As in Phillips's study, "not sure" is ignored in training and replaced by the transcription in testing."""
    if source == TRANSCRIPTION:
        return {token: token.category for token in tokens}
    judged = judgements(corpus, tokens)
    if source not in (POOLED, *judged) or not judged:
        known = ", ".join([TRANSCRIPTION, *([POOLED] if judged else []), *judged])
        raise UsageError(f"{corpus.catalogue.home} has no labels from “{source}”; it has: {known}.")
    labels = pooled(judged) if source == POOLED else judged[source]
    if for_training:
        return {token: label for token, label in labels.items() if label != NOT_SURE}
    return {token: token.category if label == NOT_SURE else label for token, label in labels.items()}


class ListeningSession:
    """One listener's pass through share `share` (from 1) of `shares`. Listeners with one seed share one shuffle."""

    def __init__(
        self, corpus: Corpus, tokens: Sequence[Token], listener: str, seed: int = 1, share: int = 1, shares: int = 1
    ) -> None:
        listener = listener.strip()
        if not listener or listener in (TRANSCRIPTION, POOLED):
            raise UsageError("Give the listener a name of their own.")
        self._corpus, self._listener = corpus, listener
        shuffled = random.Random(seed).sample(list(tokens), len(tokens))
        self.tokens = shuffled[share - 1 :: shares]
        answered = judgements(corpus, self.tokens).get(listener, {})
        self.tokens.sort(key=lambda token: token not in answered)
        self.position = len(answered)

    @property
    def current(self) -> Token | None:
        return self.tokens[self.position] if self.position < len(self.tokens) else None

    def answer(self, label: str) -> None:
        """Saved at once."""
        token = self.tokens[self.position]
        answer = Answer(token.utterance.key(self._corpus.catalogue), *token.span, label)
        # Capitals are marked in the name, so that "Al" and "AL" stay apart on any file system.
        stem = quote("".join(f"_{c}" if c.isupper() or c == "_" else c for c in self._listener).lower(), safe="")[:120]
        path = place_to_write(self._corpus.catalogue.home / _FOLDER / f"listener-{stem}.jsonl")
        append_record(path, answer._asdict(), listener=self._listener)
        self.position += 1

    def back(self) -> None:
        self.position = max(0, self.position - 1)


def context_span(token: Token) -> tuple[float, float]:
    """From the start of the segment before the vowel to the end of the one after; of a pause, only the nearest part."""
    start, end = token.span
    tier = token.utterance.phones
    assert tier
    index = tier.index_at(token.segment.middle)
    before, after = tier.labels[max(0, index - 1)], tier.labels[min(index + 1, len(tier.labels) - 1)]
    return max(before.start, start - 0.3, 0), min(after.end, end + 0.3)
