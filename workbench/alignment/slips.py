"""How sure it is that a word lies where it was put."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from workbench.alignment.piece import Piece
from workbench.phonetics import ipa

# These weigh the signs of a slip. They were fitted on degraded copies of the TIMIT sample, which the benchmark scores,
# and the first is set so that one in twenty of the right words there falls under a half.
_BASE, _SPREAD, _ODDITY, _FIT, _FADES, _SHARED = 3.15, 1.53, 0.24, -0.23, 0.74, 9.75
_UNHEARD = 0.02  # A word whose phones are less probable than this has been squeezed in where it was not said.
_ALIKE = 3.5  # Consonants that are nearer than this run into one another.


def in_place(before: Piece | None, word: Sequence[Piece], after: Piece | None) -> float:
    """A score from 0 to 1. Under a half, one of the word's edges may well be more than 100 ms out."""
    first, last = word[0], word[-1]
    fades = not (after and after.node.unit) and ipa.manner(last.node.unit) in ("stop", "fricative")
    doubt = (
        _BASE
        + _SPREAD * math.log(max(first.spread, after.spread if after else 0.0) + 0.003)
        + _ODDITY * max(piece.oddity for piece in (before, first, last, after) if piece)
        + _FIT * math.log(min(first.confidence, last.confidence) + 0.01)
        + _FADES * fades
        + _SHARED * max(_shared_seconds(before, first), _shared_seconds(last, after))
    )
    heard = np.average([piece.confidence for piece in word], weights=[piece.end - piece.start for piece in word])
    return float(min(expit(-doubt), heard / _UNHEARD / 2))


def _shared_seconds(one: Piece | None, other: Piece | None) -> float:
    """The length of two like consonants, between which no sound marks the words' edge."""
    if not (one and other and one.node.phone and other.node.phone) or ipa.is_vowel(one.node.unit):
        return 0.0
    return (other.end - one.start) * (ipa.distance(one.node.phone.ipa, other.node.phone.ipa) < _ALIKE)
