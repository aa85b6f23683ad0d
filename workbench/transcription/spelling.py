"""Leading a recogniser towards what was really said, and towards the corpus's own spellings."""

import tomllib
from collections.abc import Sequence
from functools import cache
from itertools import product

import numpy as np

from workbench.phonetics import ipa
from workbench.phonetics.dictionary import Pronunciation
from workbench.phonetics.lexicon import Lexicon, cmudict_entries
from workbench.storage import RESOURCES
from workbench.transcription.texts import places_of
from workbench.transcription.whisper import Recognised

_MOST_PROMPTED = 15  # So many words fit in a prompt beside its hesitations.
_SHORT_LIST = 300  # A dictionary of at most so many words is taken to list what is special to the corpus.
_LETTERS_A_CHANGE = 5  # A name may differ from what was heard in one of so many phones, if the two are alike.
_ALIKE = 4.0


@cache
def _hesitations() -> dict[str, str]:
    return tomllib.loads((RESOURCES / "hesitations.toml").read_text("utf-8"))


def own_words(names: Sequence[str], lexicon: Lexicon) -> list[str]:
    """The corpus's names, and then the words of a short dictionary that English does not have."""
    listed = lexicon.entries if len(lexicon.entries) <= _SHORT_LIST else ()
    special = (word for word in listed if word.isalpha() and len(word) > 3 and word not in cmudict_entries())
    return list({lexicon.fold(word): word for word in (*special, *names)}.values())[::-1]


def prompt(language: str, words: Sequence[str]) -> str:
    """Whisper goes on in the style of its prompt, so one full of fillers and repeats makes it keep them."""
    listed = f"{', '.join(words[:_MOST_PROMPTED])}." if words else ""
    return f"{listed} {_hesitations().get(language, '')}".strip()


def respelt(said: Recognised, own: Sequence[str], lexicon: Lexicon) -> Recognised:
    """The text with each name that sounds like one of the corpus's `own` words spelt as that word is."""
    wanted = {lexicon.fold(part): part for word in own for part in word.split()}
    words = lexicon.words(said.text) if wanted else []
    for word, (first, stop) in reversed(list(zip(words, places_of(said.text, words, lexicon), strict=True))):
        is_name = said.text[first:stop].istitle() and said.text[:first].rstrip()[-1:] not in ".?!"
        if not is_name or word in wanted or word in lexicon.entries:
            continue
        heard = lexicon.pronunciations(word)
        pairs = ((name, pair) for name in wanted for pair in product(heard, lexicon.pronunciations(name)))
        if name := next((name for name, pair in pairs if _sound_alike(*pair)), None):
            spelt = wanted[name][0].upper() + wanted[name][1:]
            odds = np.full(len(spelt), said.probabilities[first:stop].min())
            odds = np.concatenate([said.probabilities[:first], odds, said.probabilities[stop:]])
            said = Recognised(said.text[:first] + spelt + said.text[stop:], odds)
    return said


def _sound_alike(one: Pronunciation, other: Pronunciation) -> bool:
    if len(one) != len(other):
        return False
    changes = [ipa.distance(a.ipa, b.ipa) for a, b in zip(one, other, strict=True) if a.ipa != b.ipa]
    return len(changes) <= len(one) // _LETTERS_A_CHANGE and max(changes, default=0) < _ALIKE
