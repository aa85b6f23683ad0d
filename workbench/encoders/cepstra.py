"""The front end of recipes that use no pretrained weights."""

import numpy as np

from workbench.acoustics import front_ends
from workbench.acoustics.sound import Array, Sound


def stacked_cepstra(sound: Sound) -> Array:
    """For each 10 ms frame, the cepstra and level of frames over a fifth of a second around it."""
    bands = front_ends.log_bands(sound, front_ends.mel_filters(40), 0.025)
    cepstra = np.hstack([front_ends.cepstra(bands - bands.mean(axis=0), 15), bands.mean(axis=1, keepdims=True)])
    return front_ends.stacked(cepstra, (-10, -7, -5, -3, -2, -1, 0, 1, 2, 3, 5, 7, 10))
