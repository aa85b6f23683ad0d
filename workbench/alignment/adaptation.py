"""Learning how one voice, on one channel, makes each phone, from what the phone model hears in it.

The model's own guesses sort the frames into phones. Their mean spectra then tell, better than a model of all voices
can, where this speaker's vowel has become this tape's hiss.
"""

from functools import lru_cache

import numpy as np
import scipy.fft

from workbench.acoustics.sound import Array
from workbench.encoders.compact import FINE_BANDS
from workbench.phonetics import ipa
from workbench.phonetics.phone_features import is_voiced

_CEPSTRA = 13
_CLASS_FRAMES = 10  # The mean of a phone's class counts as much as so many of its own frames.
_WORST = -8.0  # No frame fits a unit worse than this.
_BASIS = np.tile(scipy.fft.dct(np.eye(FINE_BANDS // 2), norm="ortho")[:, :_CEPSTRA] / 2, (2, 1)).astype(np.float32)


def cepstra_of(frames: Array) -> Array:
    """The short-window cepstra of a pretrained encoder's frames, which end with the bands of three such moments."""
    return frames[:, -2 * FINE_BANDS : -FINE_BANDS].astype(np.float32) @ _BASIS


def own_fits(probabilities: Array, cepstra: Array, phones: tuple[str, ...], members: Array) -> Array:
    """(frames, units) log likelihoods under the voice's own phones, beside that of each frame's best phone.

    `probabilities` is (frames, phones), and `members` is (phones, units). The clearest frames count most.
    """
    shares, exact = np.square(probabilities), cepstra.astype(float)
    shares /= shares.sum(axis=1, keepdims=True)
    counts, sums, alike = shares.sum(axis=0, dtype=float), shares.T @ exact, _same_class(phones)
    classes = (alike @ sums + exact.mean(axis=0)) / (alike @ counts + 1)[:, None]
    means = (sums + _CLASS_FRAMES * classes) / (counts + _CLASS_FRAMES)[:, None]
    within = (exact.T @ exact - means.T @ sums - sums.T @ means + (means.T * counts) @ means) / len(exact)
    axes = np.linalg.solve(within + 1e-3 * np.eye(_CEPSTRA), means.T)
    logs = exact @ axes - (means.T * axes).sum(axis=0) / 2
    fits = np.exp(logs - logs.max(axis=1, keepdims=True), dtype=np.float32) @ (members / members.max(axis=0))
    return np.log(fits.clip(0, 1) + np.float32(np.exp(_WORST)))


@lru_cache(maxsize=16)
def _same_class(phones: tuple[str, ...]) -> Array:
    """For each pair of phones, whether they agree in manner and voicing."""
    classes = [
        (ipa.manner(phone), ipa.UNRELEASED in phone, is_voiced(phone)) if ipa.parts(phone) else None for phone in phones
    ]
    return np.array([[a == b for a in classes] for b in classes], float)
