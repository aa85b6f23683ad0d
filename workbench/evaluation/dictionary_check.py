"""Vowels whose label differs from the dictionary's, on which an encoder that knows words may hear the wrong one."""

from collections import defaultdict
from collections.abc import Iterable

from workbench.phonetics import ipa
from workbench.phonetics.lexicon import Lexicon
from workbench.vowels.tokens import Token

# Distinctions that dictionaries do not draw, so that they are no departure from one.
_SAME = {"ɨ": "əɪ", "ʉ": "u", "ɚ": "ɝ", "ɝ": "ɚ"}


def is_same_vowel(labelled: str, listed: str) -> bool:
    return labelled.replace("ː", "") == listed.replace("ː", "") or listed in tuple(_SAME.get(labelled, ""))


def departures(tokens: Iterable[Token], lexicon: Lexicon) -> dict[Token, str]:
    """The dictionary's vowel, in IPA, for each token that departs from it.

    Only words are compared for which some listed pronunciation has as many vowels as were labelled.
    """
    words = defaultdict(list)
    for token in tokens:
        if tier := token.utterance.words:
            words[token.utterance, tier.labels[tier.index_at(token.segment.middle)]].append(token)
    found: dict[Token, str] = {}
    for (_, word), own in words.items():
        listed = (
            [p.ipa for p in phones if ipa.is_vowel(p.ipa)] for phones in lexicon.listed(lexicon.fold(word.text.strip()))
        )
        pairings = (zip(own, vowels, strict=True) for vowels in listed if len(vowels) == len(own))
        options = [{t: v for t, v in pairs if not is_same_vowel(t.segment.ipa, v)} for pairs in pairings]
        found |= min(options, key=lambda option: len(option), default={})
    return found
