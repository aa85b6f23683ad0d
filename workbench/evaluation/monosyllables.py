"""Corpora of isolated words, for which Huckvale's grammar and labels were made."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from workbench.corpus.corpus import Corpus
from workbench.datasets.splits import Fold, Split
from workbench.datasets.utterances import Utterance
from workbench.errors import WorkbenchError
from workbench.phonetics import ipa
from workbench.phonetics.syllables import Syllable, SyllableGrammar, load_grammar
from workbench.phonetics.transcripts import words_in
from workbench.tiers.reference import labels_consonants
from workbench.tiers.words import LONGEST

_MOST = 0.9  # of the recordings; a few words such as "hour" may have two vowels in the dictionary


def single_words(utterances: Sequence[Utterance]) -> dict[Utterance, str]:
    """Each recording's word, if nearly all hold just one; otherwise nothing."""
    said = {u: words[0] for u in utterances if u.audio.duration <= LONGEST and len(words := words_in(u.text())) == 1}
    return said if len(said) >= _MOST * len(utterances) else {}


def syllables(utterances: Sequence[Utterance]) -> dict[Utterance, Syllable]:
    """Each recording's syllable, if nearly all hold just one; otherwise nothing."""
    if sum(len(utterance.vowels) == 1 for utterance in utterances) < _MOST * len(utterances) or not labels_consonants(
        utterances
    ):
        return {}
    return {utterance: syllable for utterance in utterances if (syllable := Syllable.of(_phonemes(utterance)))}


def _phonemes(utterance: Utterance) -> list[str]:
    """With each stop as one phone, however it was labelled."""
    sounds = [segment.ipa for segment in utterance.segments if segment.ipa and segment.ipa != "ʔ"]
    released = [
        ipa.has_closure(after) and ipa.closure_of(after) == own
        for own, after in zip(sounds, [*sounds[1:], ""], strict=True)
    ]
    return [
        sound.replace(ipa.UNRELEASED, "")
        for sound, is_released in zip(sounds, released, strict=True)
        if not is_released
    ]


def corpus_grammar(corpus: Corpus, found: Mapping[Utterance, Syllable]) -> SyllableGrammar:
    used = {phone for syllable in found.values() for part in syllable for phone in part.split()}
    return load_grammar(corpus.catalogue.settings.grammar, corpus.catalogue.home).spelt_as(used)


def restricted(split: Split, found: Mapping[Utterance, Syllable], grammar: SyllableGrammar) -> Split:
    """Only the words that the grammar allows."""
    inside = {utterance for utterance, syllable in found.items() if grammar.allows(syllable)}
    folds = [
        Fold([u for u in fold.train if u in inside], [u for u in fold.test if u in inside]) for fold in split.folds
    ]
    if not all(fold.train and fold.test for fold in folds):
        raise WorkbenchError("Too few words lie inside the syllable grammar.")
    return replace(split, folds=folds, scored=split.scored & inside)
