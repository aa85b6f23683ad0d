"""Giving an excerpt's words to their speakers, marking speech that has none, and dividing it all into turns."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from workbench.acoustics.sound import Array
from workbench.annotation.label import Label, Source, Span
from workbench.annotation.regions import runs
from workbench.annotation.signature import signed
from workbench.learning.decoder import viterbi
from workbench.learning.graph import Chain, Network
from workbench.phonetics.phone_sets import NOISE
from workbench.transcription.embeddings import STEP
from workbench.transcription.excerpts import Excerpt
from workbench.transcription.hearing import Heard, phrases
from workbench.transcription.texts import UNWRITTEN
from workbench.transcription.turn_tiers import Spoken

_ENDS = tuple(".?!…。？！؟।")
_CHANGE = 0.35  # Within a phrase, another speaker must fit better for so many seconds before words are theirs.
_PHRASE_PAUSE, _TURN_PAUSE, _TYPING_PAUSE = 0.25, 0.8, 0.25  # Seconds.
_LONG_TURN, _TYPING_TURN = 10.0, 2.5  # A turn of more seconds ends with its sentence; one to be typed, at a pause.
_BARE, _BARE_OVERLAP = 10, 25  # Speech without words is marked if it lasts so many frames, alone or under another's.
_INTERJECTION, _INTERJECTION_WORDS = 75, 2  # It has at most so many frames, and so many words.
_OVERLAPPED = 0.45  # A word under another voice may be either speaker's, so it is no surer than this.
_MARGIN = 0.1  # Where there is room, a turn has so many seconds before and after its words.


def _frames(label: Label) -> slice:
    return slice(int(label.start / STEP), int(label.end / STEP) + 1)


def by_speaker(words: Sequence[Heard], talks: Array) -> list[list[Heard]]:
    """Each speaker's words, given their (speakers, frames) shares of the excerpt."""
    found: list[list[Heard]] = [[] for _ in talks]
    graph = Network.loop(len(talks)).weighted(penalty=_CHANGE).expanded(Chain.lasting)
    for sentence in (own for phrase in phrases(words, _PHRASE_PAUSE) for own in _sentences(phrase)):
        scores = np.array([talks[:, _frames(each.word)].sum(axis=1, dtype=float) * STEP for each in sentence])
        if len(sentence) <= _INTERJECTION_WORDS:  # Under another's turn, it is likelier a listener's "yeah".
            scores *= 1 + np.array([_is_interjecting(talk, sentence[0].word) for talk in talks > 0.5])
        for each, speaker in zip(sentence, viterbi(graph, scores).states, strict=True):
            is_overlapped = ((talks[:, _frames(each.word)] > 0.5).sum(axis=0) > 1).mean() > 0.5
            doubt = min(each.word.confidence or 0.0, _OVERLAPPED if is_overlapped else 1.0)
            found[speaker].append(each._replace(word=each.word._replace(confidence=doubt)))
    return found


def _is_interjecting(is_talking: Array, word: Label) -> bool:
    """Whether a speaker talks at a word, and for little longer."""
    middle = min(int(word.middle / STEP), len(is_talking) - 1)
    near = is_talking[max(0, middle - _INTERJECTION) : middle + _INTERJECTION]
    return bool(is_talking[middle] and near.sum() <= _INTERJECTION)


def _sentences(words: Sequence[Heard]) -> list[Sequence[Heard]]:
    ends = [number + 1 for number, each in enumerate(words[:-1]) if _ends_sentence(each)]
    return [words[first:stop] for first, stop in pairwise([0, *ends, len(words)])]


def _ends_sentence(word: Heard) -> bool:
    return word.written.rstrip(" \"'”»").endswith(_ENDS)


def covered(words: Iterable[Heard], count: int) -> Array:
    is_covered = np.zeros(count, bool)
    for each in words:
        is_covered[_frames(each.word)] = True
    return is_covered


def _closed(mask: Array, gap: int) -> Array:
    return minimum_filter1d(maximum_filter1d(np.pad(mask, gap), gap), gap)[gap:-gap]


def with_unwritten(words: Sequence[Sequence[Heard]], talks: Array, is_speech: Array) -> list[list[Heard]]:
    """Each speaker's words, with a mark wherever they talk without any. Our phone model hears speech at `is_speech`."""
    is_talking, masks = talks > 0.5, np.array([covered(own, talks.shape[1]) for own in words])
    is_overlap, found = is_talking.sum(axis=0) > 1, []
    for own, mask, talk in zip(words, masks, is_talking, strict=True):
        marks = []
        for is_bare, first, stop in runs(talk & _closed(is_speech, 11) & ~mask & (is_overlap | ~masks.any(axis=0))):
            is_under = masks[:, first:stop].any(axis=0).mean() > 0.5
            if is_bare and is_speech[first:stop].sum() >= (_BARE_OVERLAP if is_under else _BARE):
                label = Label(first * STEP, stop * STEP, UNWRITTEN, Source.MODEL)
                marks.append(Heard(f"{UNWRITTEN} ", label, [label._replace(text=NOISE.symbol)]))
        found.append(sorted([*own, *marks], key=lambda each: each.word.start))
    return found


def turns_of(words: Sequence[Heard], speaker: str, excerpt: Excerpt) -> Iterator[Spoken]:
    """One speaker's turns, at their times in the recording."""
    groups: list[list[Heard]] = []
    bounds: list[Span] = []
    for each in words:
        stretch, each = excerpt.bounds(excerpt.stretch_at(each.word.middle)), excerpt.restored(each)
        if each.word.duration <= 0:  # It lay past the recording's end.
            continue
        if not groups or bounds[-1] != stretch or _opens_turn(groups[-1], each):
            groups.append([])
            bounds.append(stretch)
        groups[-1].append(each)
    edges = [0.0, *((one[-1].word.end + other[0].word.start) / 2 for one, other in pairwise(groups)), np.inf]
    for group, (low, high), (earliest, latest) in zip(groups, bounds, pairwise(edges), strict=False):
        start = signed(max(group[0].word.start - _MARGIN, low, earliest))
        end = signed(min(group[-1].word.end + _MARGIN, high - 2e-6, latest))
        yield Spoken(
            speaker,
            Label(start, end, _text(group), Source.MODEL),
            [each.word for each in group],
            [phone for each in group for phone in each.phones],
        )


def _opens_turn(turn: Sequence[Heard], word: Heard) -> bool:
    pause, length = word.word.start - turn[-1].word.end, turn[-1].word.end - turn[0].word.start
    if word.word.text == turn[-1].word.text == UNWRITTEN:
        return pause >= _TURN_PAUSE or (pause >= _TYPING_PAUSE and length >= _TYPING_TURN)
    return pause >= _TURN_PAUSE or (length >= _LONG_TURN and _ends_sentence(turn[-1]))


def _text(turn: Sequence[Heard]) -> str:
    pieces = [f" {each.written}" if each.word.text == UNWRITTEN else each.written for each in turn]
    return UNWRITTEN if {each.word.text for each in turn} == {UNWRITTEN} else " ".join("".join(pieces).split())
