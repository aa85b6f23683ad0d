"""Describing a voice by a vector, such that two stretches of one person's speech point nearly the same way."""

import numpy as np

from workbench.acoustics import front_ends
from workbench.acoustics.sound import Array, Sound
from workbench.storage import MODELS

GRAPH = MODELS / "speakers.onnx"
BANDS, STEP = 64, 0.02  # The network hears so many bands, and pools frames of so many seconds.
_FILTERS = front_ends.mel_filters(BANDS, 50, 7600)


def voice_bands(sound: Sound) -> Array:
    """(10 ms frames, BANDS) for a 16 kHz sound, whatever its level."""
    powers = front_ends.band_powers(sound, _FILTERS, 0.032, sound.start + np.arange(0.005, sound.duration, 0.01))
    return (np.log(powers / (powers.mean() + 1e-20) + 1e-6) / 4 + 1).astype(np.float32)


class Embedder:
    def __init__(self, sound: Sound) -> None:
        """For a 16 kHz sound."""
        self._bands = voice_bands(sound)

    def __call__(self, weights: Array) -> Array:
        """A unit vector for each row of `weights`, which says how far each frame counts. The last holds to the end."""
        from workbench.encoders.sessions import session_of

        frames = np.arange((len(self._bands) + 1) // 2).clip(max=weights.shape[1] - 1)
        inputs = {"bands": self._bands[None], "weights": weights[:, frames].astype(np.float32)}
        return session_of(GRAPH).run(None, inputs)[0]
