"""What is left for the aligner to do in a recording whose words or phones a person has worked on.

A word is held if the person has touched it or any of its phones. The rest is aligned afresh between the held words.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

import numpy as np

from workbench.annotation.label import Source
from workbench.annotation.label_array import Array
from workbench.annotation.model import Tier
from workbench.annotation.regions import runs
from workbench.annotation.tiling import ROUNDING
from workbench.corpus.turns import Turn
from workbench.phonetics.lexicon import Lexicon


def over_corrected_phones(words: Tier, phones: Tier | None) -> Array:
    """Whether each label on the tier of words overlaps a phone that a person has touched."""
    if not phones or not phones.model:
        return np.zeros(len(words.labels), bool)
    touched = phones.labels.where(~phones.is_untouched)
    begun = touched.starts.searchsorted(words.labels.ends - ROUNDING)
    return begun > touched.ends.searchsorted(words.labels.starts + ROUNDING)


def following_phones(words: Tier, phones: Tier | None) -> Tier:
    """The words with each untouched edge moved to where a person has moved the phone boundary that it shared."""
    if not phones or not phones.model:
        return words
    is_free = words.is_untouched
    for index in (np.flatnonzero(is_free[:-1] & is_free[1:] & over_corrected_phones(words, phones)[1:]) + 1).tolist():
        left, right = words.labels[index - 1 : index + 1]
        phone = phones.labels[phones.index_at(right.start)]
        edges = (phone.start, phone.start_source), (phone.end, phone.end_source)
        placed = [time for time, source in edges if source is Source.PERSON and left.start < time < right.end]
        if placed and phones.boundary_at(right.start, ROUNDING) is None:
            time = min(placed, key=lambda edge: abs(edge - right.start))
            words = words.spliced(index - 1, 2, [left._replace(end=time), right._replace(start=time)])
    return words


def between_held_words(turns: Sequence[Turn], words: Tier, is_held: Array, lexicon: Lexicon) -> Iterator[Turn]:
    """One speaker's turns, cut into the stretches that lie between held labels."""
    for turn in turns:
        end = words.end if turn.end is None else turn.end
        indices = words.indices_between(turn.start, end)
        if not is_held[indices.start : indices.stop].any():
            yield turn
            continue
        said = _said_in_each(turn, end, words, indices, is_held, lexicon)
        for held, first, stop in runs(is_held[indices.start : indices.stop]):
            run = indices[first:stop]
            if not held and (own := [word for index in run for word in said[index]]):
                start, last = words.labels[run[0]].start, words.labels[run[-1]].end
                yield Turn(turn.speaker, max(start, turn.start), min(last, end), own)


def _said_in_each(
    turn: Turn, end: float, words: Tier, indices: range, is_held: Array, lexicon: Lexicon
) -> dict[int, list[str]]:
    """Each label's words, after any change to the transcript that does not touch a person's work."""
    labels = dict(zip(indices, words.labels[indices.start : indices.stop], strict=True))
    inside = {index: label for index, label in labels.items() if turn.start <= label.middle <= end}
    places = [index for index, label in inside.items() for _ in lexicon.words(label.text)]
    texts = [word for label in inside.values() for word in lexicon.words(label.text)]
    said = defaultdict(list)
    for kind, first, stop, new_first, new_stop in SequenceMatcher(None, texts, turn.words).get_opcodes():
        before = places[first - 1] if first else indices.start - 1
        after = places[stop] if stop < len(places) else indices.stop
        neighbours = [index for index in (before, after) if index in labels]
        free = [index for index in (*range(before + 1, after), *neighbours) if not is_held[index]]
        is_corrected = is_held[before + 1 : after].any() or any(labels[n].source is Source.PERSON for n in neighbours)
        if kind == "equal" or is_corrected or not free:
            own = turn.words[new_first:new_stop] if kind == "equal" else texts[first:stop]  # Labels lose capitals.
            for place, text in zip(places[first:stop], own, strict=True):
                said[place].append(text)
        else:
            said[free[0]] += turn.words[new_first:new_stop]
    return said
