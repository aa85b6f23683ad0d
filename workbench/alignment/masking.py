"""Placing the words of a turn that noise has hidden, so that there is something to correct."""

from dataclasses import replace

import numpy as np

from workbench.alignment.aligner import NOT_HEARD, Aligner
from workbench.alignment.alignment import Alignment
from workbench.alignment.transcript_network import PAUSE
from workbench.learning.decoder import NoPath
from workbench.progress import Progress

_LONGEST = 30.0  # In a turn of more seconds, forcing a word that was not said could displace too many others.
_CLEAR = 8.0  # Where speech is so many dB over the pauses, a word that was not heard was not said.
_MASKED = "is in the transcript but is lost in the noise, so its times are a guess"


def _is_noisy(aligner: Aligner, alignment: Alignment) -> bool:
    """Whether the words that were heard hardly rise above the pauses."""
    sound = aligner.cache.audio.read(alignment.pieces[0].start, alignment.pieces[-1].end).centred()
    speech = [sound.part(piece.start, piece.end).samples for piece in alignment.pieces if piece.node.word >= 0]
    pauses = [sound.part(piece.start, piece.end).samples for piece in alignment.pieces if piece.node.unit == PAUSE]
    return bool(speech and pauses) and np.hstack(speech).std() < 10 ** (_CLEAR / 20) * np.hstack(pauses).std()


def with_masked_words(aligner: Aligner, alignment: Alignment, progress: Progress) -> Alignment:
    """The alignment; or if words went unheard in loud noise, one that places them all, and still reports them."""
    if not alignment.pieces or not any(label.text.endswith(NOT_HEARD) for label in alignment.mismatches):
        return alignment
    start, end = alignment.pieces[0].start, alignment.pieces[-1].end
    if end - start > _LONGEST or not aligner.cache.model.features or not _is_noisy(aligner, alignment):
        return alignment
    try:
        forced = replace(aligner, tolerance=None).align(alignment.words, progress, start, end)
    except NoPath:
        return alignment
    mismatches = [label._replace(text=label.text.replace(NOT_HEARD, _MASKED)) for label in alignment.mismatches]
    return replace(forced, mismatches=mismatches, shortfall=alignment.shortfall)
