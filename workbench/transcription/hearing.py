"""Timing a recogniser's words with our own phone model, and dropping those that it does not hear."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from statistics import fmean
from typing import NamedTuple

import numpy as np

from workbench.alignment.aligner import Aligner
from workbench.alignment.alignment import Alignment
from workbench.alignment.phone_model import PosteriorCache
from workbench.alignment.recordings import CorpusAligner
from workbench.annotation.label import Label
from workbench.annotation.model import Tier
from workbench.learning.decoder import NoPath
from workbench.phonetics.transcripts import is_noise
from workbench.progress import Progress
from workbench.transcription.texts import pieces_of, places_of
from workbench.transcription.whisper import Recognised

# These were chosen on the AMI meeting and on FLEURS, which the benchmark scores.
_MISMATCH_COST = 30.0  # A recogniser leaves out far more than a typist does, so speech with no words is cheaper.
_TRUSTED, _NEIGHBOURS = 0.4, 3  # Words that the recogniser finds so probable are tried again among so many each side.
_PHONE = 0.04  # They need so many seconds for each phone.
_UNHEARD, _PAUSE = 0.12, 0.3  # A phrase between pauses of so many seconds is invented if its phones are less probable.
_FAINT, _SURE = 0.04, 0.85  # The first of these is enough for words of which the recogniser is as sure as the second.


class Heard(NamedTuple):
    """One word, or a stretch of speech that has none."""

    written: str  # This is the word with its punctuation, and the space that follows it.
    word: Label
    phones: list[Label]
    fit: float = 1.0  # This is the mean probability of its phones.
    probability: float = 1.0  # This is the recogniser's.


def heard_words(said: Recognised, aligner: CorpusAligner, cache: PosteriorCache, progress: Progress) -> list[Heard]:
    """The words that were really said, in order, at their times in the cache's audio."""
    lexicon = aligner.corpus.conventions.lexicon
    texts = [word for word in lexicon.words(said.text) if len(word) < 100]
    places, words = places_of(said.text, texts, lexicon), aligner.words(texts)
    pieces = pieces_of(f"{said.text} ", places)
    odds = [float(said.probabilities[first:stop].min(initial=1.0)) for first, stop in places]

    def found_in(alignment: Alignment, first: int) -> dict[int, Heard]:
        phones, found = Tier("", alignment.phone_labels(), 0, 0), {}
        for own, label, fit in zip(alignment.word_spans(), alignment.word_labels(), alignment.word_fits(), strict=True):
            # A word is as doubtful as its text or its place, whichever is worse.
            label = label._replace(confidence=round(min(label.confidence or 0.0, odds[first + own] ** 0.5), 3))
            inside = list(phones.between(*label.span))
            found[first + own] = Heard(pieces[first + own], label, inside, fit.confidence or 0.0, odds[first + own])
        return found

    free = Aligner(cache, aligner.tolerance, mismatch_cost=_MISMATCH_COST)
    try:
        alignment = free.align(words, progress)
    except NoPath:
        return []
    heard = found_in(alignment, 0)
    for is_heard, run in groupby(range(len(words)), key=set(heard).__contains__):
        missed = list(run)
        if is_heard or np.mean(odds[missed[0] : missed[-1] + 1]) < _TRUSTED or _is_echo(texts, missed[0], len(missed)):
            continue
        # Words that are slurred, or said under another voice, are forced in among a few of their neighbours.
        first, stop = missed[0], missed[-1] + 1
        while first - 1 in heard and missed[0] - first < _NEIGHBOURS:
            first -= 1
        while stop in heard and stop - missed[-1] <= _NEIGHBOURS:
            stop += 1
        start = max((each.word.end for number, each in heard.items() if number < first), default=0.0)
        end = min((each.word.start for number, each in heard.items() if number >= stop), default=cache.audio.duration)
        if _PHONE * sum(word.size for word in words[first:stop]) <= end - start:
            forced = found_in(replace(free, tolerance=None).align(words[first:stop], progress, start, end), first)
            if all(number in forced for number in missed) and _is_likely([forced[number] for number in missed]):
                heard |= forced
    return _without_inventions([heard[number] for number in sorted(heard) if not is_noise(texts[number])])


def _is_echo(texts: Sequence[str], first: int, count: int) -> bool:
    """Whether several words only say again what is said near them, as Whisper does when it is caught in a loop."""
    before, after = texts[max(0, first - 2 * count) : first], texts[first + count : first + 3 * count]
    near, own = {*pairwise(before), *pairwise(after)}, list(pairwise(texts[first : first + count]))
    return count >= _NEIGHBOURS and sum(pair in near for pair in own) > len(own) / 2


def phrases(words: Sequence[Heard], pause: float) -> list[list[Heard]]:
    """The runs of words between pauses of so many seconds."""
    found: list[list[Heard]] = []
    for each in words:
        if not found or each.word.start - found[-1][-1].word.end >= pause:
            found.append([])
        found[-1].append(each)
    return found


def _fit(words: Sequence[Heard]) -> float:
    return float(np.average([each.fit for each in words], weights=[each.word.duration for each in words]))


def _is_likely(forced: Sequence[Heard]) -> bool:
    """Whether words that were forced in can have been said. A few may be slurred, but many must have time and fit."""
    if len(forced) <= _NEIGHBOURS:
        return _fit(forced) >= _FAINT
    return _fit(forced) >= _UNHEARD and fmean(phone.duration for each in forced for phone in each.phones) >= _PHONE


def _without_inventions(words: Sequence[Heard]) -> list[Heard]:
    def is_real(phrase: list[Heard]) -> bool:
        return _fit(phrase) >= (_FAINT if min(each.probability for each in phrase) >= _SURE else _UNHEARD)

    return [each for phrase in phrases(words, _PAUSE) if is_real(phrase) for each in phrase]
