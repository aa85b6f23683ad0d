"""Recognising runs of a transcript's words anywhere in a long recording, without regard to what lies between them.

The phone model's own best guesses are compared with the transcript's phones, both reduced to broad classes.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from workbench.acoustics.front_ends import STEP
from workbench.alignment.phone_model import PosteriorCache
from workbench.alignment.transcript_network import Word
from workbench.annotation.label import Span
from workbench.annotation.regions import runs
from workbench.encoders import frames
from workbench.phonetics import ipa
from workbench.progress import Progress

# Each class is named by its first phone, and any other phone goes with the nearest of these.
_CLASSES = "ij ɪeɛə aæɑʌ oɔ uʊw pb tdɾ kɡ fvθð sz ʃʒ mnŋ l rɹɚɝ hx"
# These were chosen on LibriSpeech, clean and in babble.
_RUN = 7  # So many classes in a row must agree.
_COMMON = 12  # A run that the transcript has more often than this marks no place.
_NEAR, _DRIFT = 120, 12  # An anchor needs another within so many phones, and no more than so many out of step.


class Anchor(NamedTuple):
    word: int
    time: float  # The word starts about then.
    written: int  # So many phones of the transcript come before it.
    heard: int  # So many of the recording do.


@cache
def _classes(phone: str) -> str:
    """A letter for each part of a phone. A pause, a closure, a glottal stop and a noise have none."""
    if ipa.UNRELEASED in phone or phone == "ʔ":
        return ""
    letters = {member: group[0] for group in _CLASSES.split() for member in group}
    parts = [part.ipa for part in ipa.parts(phone)]
    return "".join(letters[ipa.nearest(part, letters)] for part in parts)


def _heard(cache: PosteriorCache, span: Span, progress: Progress) -> tuple[str, list[float]]:
    """The classes in a span, without repeats, and when each starts."""
    first, last = round(span[0] / STEP), min(round(span[1] / STEP), frames.frame_count(cache.audio))
    letters, times = list[str](), list[float]()
    for at in range(first, last, frames.PIECE):
        progress.report((at - first) / (last - first), "Looking for anchors")
        best = uniform_filter1d(cache.between(at, min(at + frames.PIECE, last), True).phones, 3, axis=0).argmax(axis=1)
        for _, start, stop in runs(best):
            for letter in _classes(cache.model.phones[best[start]]) if stop - start > 1 else "":
                if [letter] != letters[-1:]:
                    letters.append(letter)
                    times.append((at + start) * STEP)
    return "".join(letters), times


def _written(words: Sequence[Word]) -> tuple[str, dict[int, int]]:
    """The classes of a transcript, without repeats, and the word that begins at each place where one plainly does."""
    letters, openings = list[str](), dict[int, int]()
    for number, word in enumerate(words):
        for place, letter in enumerate("".join(_classes(phone.ipa) for phone in word.pronunciations[0])):
            if [letter] != letters[-1:]:
                openings |= {} if place else {len(letters): number}
                letters.append(letter)
    return "".join(letters), openings


def find_anchors(cache: PosteriorCache, words: Sequence[Word], span: Span, progress: Progress) -> list[Anchor]:
    """The longest series of recognised words that runs forward in both the transcript and the recording."""
    (heard, times), (written, openings), places = _heard(cache, span, progress), _written(words), defaultdict(list)
    for at in range(len(written) - _RUN + 1):
        places[written[at : at + _RUN]].append(at)
    found = (places.get(heard[at : at + _RUN], ()) for at in range(len(heard)))
    matches = [(at, place) for at, own in enumerate(found) if len(own) <= _COMMON for place in reversed(own)]
    anchors: dict[int, Anchor] = {}
    for at, place in _longest_rise(_supported(matches)):
        for step in (step for step in range(1, _RUN - 1) if place + step in openings):
            anchor = Anchor(openings[place + step], times[at + step], place + step, at + step)
            if not anchors or (
                anchor.word > (last := next(reversed(anchors.values()))).word and anchor.time > last.time
            ):
                anchors[anchor.word] = anchor
    return list(anchors.values())


def _supported(matches: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The matches that have a separate one near them and in step, as one that arose by chance seldom has."""
    heard, written = np.array(matches, int).reshape(-1, 2).T
    shifts, firsts, stops = heard - written, heard.searchsorted(heard - _NEAR), heard.searchsorted(heard + _NEAR)
    return [
        match
        for match, shift, first, stop in zip(matches, shifts, firsts, stops, strict=True)
        if ((np.abs(shifts[first:stop] - shift) <= _DRIFT) & (np.abs(heard[first:stop] - match[0]) >= _RUN)).any()
    ]


def _longest_rise(matches: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The longest subsequence whose second numbers rise, by patience sorting."""
    tops, piles, previous = list[int](), list[int](), list[int]()
    for number, (_, place) in enumerate(matches):
        pile = bisect_left(tops, place)
        previous.append(piles[pile - 1] if pile else -1)
        tops[pile : pile + 1], piles[pile : pile + 1] = [place], [number]
    rise, number = [], piles[-1] if piles else -1
    while number >= 0:
        rise.append(matches[number])
        number = previous[number]
    return rise[::-1]
