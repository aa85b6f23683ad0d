"""A published speech model's lower layers, joined with a compact encoder's frames."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

import numpy as np

from workbench.acoustics.front_ends import STEP
from workbench.acoustics.sound import Array, Sound
from workbench.encoders import compact
from workbench.encoders.large_weights import WAV2VEC2, Published
from workbench.encoders.wav2vec2 import Wav2Vec2
from workbench.encoders.whisper import Whisper
from workbench.progress import Progress

_FRAME_STEP = 0.02


def load(published: Published, compact_name: str) -> Callable[[Sound], Array]:
    """Build the function from a 16 kHz sound to its 10 ms frames, on the weights that are here now."""
    path = published.download(Progress())
    return _loaded(published, path, published.weights_hash(), compact_name)


@lru_cache(maxsize=1)
def _loaded(published: Published, path: Path, weights_hash: str, compact_name: str) -> Callable[[Sound], Array]:
    """The hash keys the cache, since a file may be replaced while the window is open."""
    weights = {name.removeprefix(published.prefix): array for name, array in published.needed_weights(path).items()}
    encoder = (Wav2Vec2 if published.prefix == WAV2VEC2.prefix else Whisper)(weights, published.layers)
    encode_compactly = compact.load(compact_name)

    def encode(sound: Sound) -> Array:
        """The compact encoder's frames come too, since they are sharper in time."""
        fine, states = encode_compactly(sound), np.hstack(encoder(sound))
        places = (((np.arange(len(fine)) + 0.5) * STEP - encoder.first_centre) / _FRAME_STEP).clip(0, len(states) - 1)
        before, share = states[places.astype(int)], (places % 1).astype(np.float32)[:, None]
        between = before + share * (states[np.ceil(places).astype(int)] - before)
        return np.hstack([between, fine])

    return encode
