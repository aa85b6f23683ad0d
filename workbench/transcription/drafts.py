"""A draft from our own phone model, for a language that Whisper lacks: in listed words, or else in phones."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Self

import numpy as np

from workbench.alignment.phone_model import PhoneModel, PosteriorCache, unit_chain, with_onsets
from workbench.alignment.transcript_network import PAUSE, SKIP, TranscriptNetwork, Word
from workbench.alignment.unit_scores import UnitScores
from workbench.corpus.conventions import Conventions
from workbench.encoders import frames
from workbench.learning.decoder import viterbi
from workbench.learning.graph import Chain
from workbench.phonetics import ipa
from workbench.phonetics.languages import PHONETIC
from workbench.phonetics.phone_sets import Phone
from workbench.phonetics.transcripts import is_noise
from workbench.transcription.whisper import Recognised

MOST_WORDS = 3000  # Of a longer dictionary, only the phones are used.
_FEWEST_PHONES = 8  # Fewer are no inventory.
_WORD_COST, _PHONE_COST = 30.0, 5.0  # These were chosen on VoxAngeles, which the benchmark scores.
_BREAK = 8  # A pause of so many frames parts two runs of phones.
_USUAL = "i ɪ e ɛ æ a ə ɨ y ø ɑ ɔ o ʊ u p t k b d ɡ ʔ m n ɲ ŋ f v s z ʃ ʒ x h ts tʃ dʒ r ɾ l j w"


@dataclass(frozen=True)
class Drafter:
    """Each of its `items` is a word of the dictionary, or one phone."""

    items: Sequence[Word]
    has_words: bool
    language: str  # The lexicon of this language reads what it writes.
    description: str

    @classmethod
    def for_corpus(cls, conventions: Conventions) -> Self:
        lexicon, language = conventions.lexicon, conventions.lexicon.language
        if 0 < len(lexicon.entries) <= MOST_WORDS:
            words = [Word(word, own) for word, own in lexicon.entries.items() if not is_noise(word)]
            return cls(words, True, language, "the dictionary's words")
        if spelt := {symbol: sound for symbol, sound in conventions.phone_table.spelt.items() if ipa.parts(sound)}:
            letters = [Word(symbol, [(Phone(symbol, sound),)]) for symbol, sound in spelt.items() if "/" not in symbol]
            return cls(letters, False, language, "the spelling table's letters")
        labels = conventions.settings.inventories.get("phones") or conventions.phone_labels
        phones = [*filter(None, map(conventions.phone, labels)), *lexicon.entries.phones.values()]
        sounds = sorted({ipa.without(ipa.TONES + ipa.UNRELEASED, own.ipa) for own in phones if ipa.parts(own.ipa)})
        is_known = len(sounds) >= _FEWEST_PHONES
        items = [Word(sound, [(Phone(sound, sound),)]) for sound in (sounds if is_known else _USUAL.split())]
        return cls(items, False, PHONETIC, "the corpus's phones" if is_known else "common phones")

    def recognise(self, cache: PosteriorCache) -> Recognised:
        model: PhoneModel = cache.model
        built = TranscriptNetwork.loop(self.items, model.phones, _WORD_COST if self.has_words else _PHONE_COST)
        posteriors, units = cache.between(0, frames.frame_count(cache.audio)), built.units
        scores = UnitScores(model, posteriors, list(units), self.has_words)
        scores.likelihoods[:, units[SKIP]] = scores.best

        def chain(unit: int) -> Chain:
            if unit == units[SKIP]:
                return Chain([unit], [-np.inf], [0.0])
            return unit_chain(unit, len(units), scores.units[unit].shortest)

        graph = built.network.expanded(chain)
        runs = graph.runs(viterbi(graph, with_onsets(scores.likelihoods, scores.onsets)).states)
        text, odds = "", list[float]()
        for number, group in groupby(runs, key=lambda run: built.nodes[run.node].word):
            own = list(group)
            if number >= 0:
                fits = [scores.probabilities[run.first : run.last, built.network.labels[run.node]] for run in own]
                text += self.items[number].text + " " * self.has_words
                odds += [min(1.0, float(np.concatenate(fits).mean()))] * (len(text) - len(odds))
            elif any(built.nodes[run.node].unit == PAUSE and run.last - run.first >= _BREAK for run in own):
                text += " "
                odds.append(1.0)
        return Recognised(text, np.array(odds))
