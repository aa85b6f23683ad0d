"""The two pretrained encoders as front ends."""

import threading
from collections.abc import Callable
from functools import cache

import numpy as np

from workbench.acoustics import front_ends
from workbench.acoustics.sound import Array, Sound
from workbench.encoders.compact import FINE_BANDS, CompactEncoder, filterbanks
from workbench.encoders.large_weights import LARGE_LAYERS, download_large
from workbench.formats.model_file import read_model
from workbench.progress import Progress
from workbench.storage import MODELS

_MARGIN = 20  # frames
_LOADING = threading.Lock()


@cache
def _compact() -> Callable[[Sound], Array]:
    encoder = CompactEncoder(read_model(MODELS / "compact-encoder.model")[1])

    def encode(sound: Sound) -> Array:
        # Without silence round it, a tightly trimmed word is heard as cut from the middle of a longer one.
        margin = _MARGIN * front_ends.STEP
        bands = filterbanks(sound.part(sound.start - margin, sound.end + margin))
        # An encoder's frames are coarse in time; short windows on either side give heads the exact moment.
        detail = front_ends.stacked(bands[:, -FINE_BANDS:], (-1, 0, 1))
        return np.hstack([encoder(bands), detail])[_MARGIN:-_MARGIN]

    return encode


@cache
def _large() -> Callable[[Sound], Array]:
    from workbench.encoders.large import FRAME_CENTRE, FRAME_STEP, Wav2Vec2

    encoder, compact = Wav2Vec2(download_large(Progress()), LARGE_LAYERS), _compact()

    def encode(sound: Sound) -> Array:
        """The compact encoder's frames come too, since they are sharper in time."""
        fine, states = compact(sound), np.hstack(encoder(sound))
        places = (((np.arange(len(fine)) + 0.5) * front_ends.STEP - FRAME_CENTRE) / FRAME_STEP).clip(0, len(states) - 1)
        before, share = states[places.astype(int)], (places % 1).astype(np.float32)[:, None]
        between = before + share * (states[np.ceil(places).astype(int)] - before)
        return np.hstack([between, fine])

    return encode


def _cepstra(sound: Sound) -> Array:
    """For recipes without an encoder: cepstra over a fifth of a second."""
    bands = front_ends.log_bands(sound, front_ends.mel_filters(40), 0.025)
    cepstra = np.hstack([front_ends.cepstra(bands - bands.mean(axis=0), 15), bands.mean(axis=1, keepdims=True)])
    return front_ends.stacked(cepstra, (-10, -7, -5, -3, -2, -1, 0, 1, 2, 3, 5, 7, 10))


def encoder(name: str) -> Callable[[Sound], Array]:
    """ "compact", "large" or "cepstra": from a 16 kHz sound to its 10 ms frames."""
    with _LOADING:
        return _cepstra if name == "cepstra" else {"compact": _compact, "large": _large}[name]()
