"""Choosing words to record, as Huckvale did: few words that between them join every onset and coda to every vowel."""

import heapq
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from workbench.phonetics.syllables import Syllable, SyllableGrammar

Pair = tuple[str, str, str]  # "onset" or "coda", the cluster, and the vowel


def pairs_of(syllable: Syllable) -> set[Pair]:
    return {("onset", syllable.onset, syllable.vowel), ("coda", syllable.coda, syllable.vowel)}


@dataclass(frozen=True)
class WordLists:
    grammar: SyllableGrammar
    words: Mapping[str, Syllable]  # all that could have been chosen
    train: list[str]
    test: list[str]

    def covered(self, words: Collection[str]) -> set[Pair]:
        return {pair for word in words for pair in pairs_of(self.words[word])}


def design_lists(
    grammar: SyllableGrammar,
    candidates: Mapping[str, Syllable],
    familiarity: Callable[[str], float],
    test_share: float = 0.5,
) -> WordLists:
    """Training words cover every pair that any candidate has.

    Test words, none sounding like one, cover a share again.
    """
    words = {word: syllable for word, syllable in candidates.items() if grammar.allows(syllable)}
    possible = {pair for syllable in words.values() for pair in pairs_of(syllable)}
    train = _cover(words, len(possible), familiarity)
    heard = {words[word] for word in train}
    rest = {word: syllable for word, syllable in words.items() if syllable not in heard}
    return WordLists(grammar, words, train, _cover(rest, round(test_share * len(possible)), familiarity))


def _cover(words: Mapping[str, Syllable], wanted: int, familiarity: Callable[[str], float]) -> list[str]:
    """Greedily: familiar words before others, and among them those that add two new pairs before those that add one."""
    covered: set[Pair] = set()
    chosen, queue = [], sorted((familiarity(word) <= 0, -2, -familiarity(word), word) for word in words)
    while queue and len(covered) < wanted:
        is_strange, promised, rank, word = heapq.heappop(queue)
        new = pairs_of(words[word]) - covered
        if len(new) == -promised:
            chosen.append(word)
            covered |= new
        elif new:
            heapq.heappush(queue, (is_strange, -len(new), rank, word))
    return sorted(chosen)
