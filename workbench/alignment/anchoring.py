"""Aligning a long recording again between anchors, when a missing or a stray page has thrown the aligner off."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from workbench.alignment.aligner import Aligner
from workbench.alignment.alignment import Alignment
from workbench.alignment.anchors import Anchor, find_anchors
from workbench.annotation.label import Span
from workbench.annotation.signature import signed
from workbench.learning.decoder import NoPath
from workbench.progress import Progress

Cut = tuple[int, float]  # This is a word's number, and a time just before that word.
_LONG, _ASTRAY, _UNHEARD = (
    45.0,
    8.0,
    15,
)  # In so many seconds, so many that do not match, or so many words, are a fault.
_GAP = 25  # Text or speech is missing between two anchors if their counts of phones differ by so many.
_STRIDE = 60.0  # Elsewhere, the alignment is held to an anchor every so many seconds.
_EDGE_WORDS, _EDGE = 30, 12.0  # So many words, within so many seconds, are looked for on each side of a gap.
_HEARD = 0.25  # A word is heard if its phones are so probable.


def anchored(aligner: Aligner, alignment: Alignment, span: Span, progress: Progress) -> Alignment:
    """The alignment of a span; or if it has gone astray, one between anchors, provided that more words fit in that."""
    words, astray = alignment.words, sum(label.duration for label in alignment.mismatches)
    if span[1] - span[0] < _LONG or (astray < _ASTRAY and len(words) - len(alignment.word_spans()) < _UNHEARD):
        return alignment
    if not (anchors := find_anchors(aligner.cache, words, span, progress.part(0, 0.5))):
        return alignment
    cuts = list(dict.fromkeys(_cuts(aligner, alignment, anchors, span, progress.silent())))
    joined = replace(alignment, pieces=[], mismatches=[], shortfall=0.0)
    for number, ((first, start), (stop, end)) in enumerate(pairwise(cuts)):
        try:
            own = aligner.align(words[first:stop], progress.part(0.5, 1).share(number, len(cuts)), start, end)
        except NoPath:
            own = aligner.align(words[first:stop], progress.silent(), start, start)  # This reports them as unheard.
        joined.pieces += [
            piece._replace(node=piece.node._replace(word=piece.node.word + first)) if piece.node.word >= 0 else piece
            for piece in own.pieces
        ]
        joined.mismatches += own.mismatches
        joined.shortfall += own.shortfall
    return max(alignment, joined, key=lambda each: sum((fit.confidence or 0) >= _HEARD for fit in each.word_fits()))


def _cuts(aligner: Aligner, whole: Alignment, anchors: list[Anchor], span: Span, progress: Progress) -> Iterator[Cut]:
    """Where to divide the work: at its ends, round each gap, and now and then between."""
    points = [(0, span[0]), *((each.word, signed(each.time)) for each in anchors), (len(whole.words), span[1])]
    slips = [abs((b.written - a.written) - (b.heard - a.heard)) for a, b in pairwise(anchors)]
    reached = span[0]
    for (before, after), slip in zip(pairwise(points), [_GAP, *slips, _GAP], strict=True):
        if slip >= _GAP:
            yield from (before, *_inner_cuts(aligner, whole, before, after, progress), after)
            reached = after[1]
        elif after[1] - reached > _STRIDE:
            yield after
            reached = after[1]


def _inner_cuts(aligner: Aligner, whole: Alignment, before: Cut, after: Cut, progress: Progress) -> list[Cut]:
    """Within a gap: after the words that still follow on from its start, and before those that may lead to its end."""
    (first, start), (stop, end) = before, after
    if end - start <= _EDGE and stop - first <= _EDGE_WORDS:
        return []
    trial, count, misses = Alignment([]), 0, 0
    with suppress(NoPath):
        trial = aligner.align(whole.words[first:stop][:_EDGE_WORDS], progress, start, min(end, start + _EDGE))
    for number, fit in zip(trial.word_spans(), trial.word_fits(), strict=True):
        if number > count + 2 or fit.start > start + 3 or (misses := misses + 1) > 2:
            break
        if (fit.confidence or 0) >= _HEARD:
            count, start, misses = number + 1, fit.end, 0
    return [(first + count, start), (max(first + count, stop - _EDGE_WORDS), max(start, signed(end - _EDGE)))]
