"""Our own small encoder: convolutions over filterbanks, at 10 ms, then 20 ms, then 10 ms again."""

from collections.abc import Callable, Mapping
from functools import cache

import numpy as np

from workbench.acoustics import front_ends
from workbench.acoustics.sound import Array, Sound
from workbench.encoders.weights_hash import weights_hash
from workbench.formats.model_file import read_model
from workbench.storage import MODELS

# Each is (filters, window, step): one for detail in frequency, and one for detail in time.
ANALYSES = ((front_ends.mel_filters(64, 50, 7600), 0.025, 0.01), (front_ends.mel_filters(20, 50, 7600), 0.008, 0.005))
FINE_BANDS = 40  # the last of each frame's: two short windows
GRAPH = MODELS / "compact.onnx"  # The training script exports this without weights. Every release's weights fit it.
# The weights of release 0.2 hear a tightly trimmed word rightly only with so many frames of silence round it.
_MARGINS = {"compact": 0, "compact-0.2": 20}


def filterbanks(sound: Sound) -> Array:
    """(frames, 104), for an even number of 10 ms frames."""
    count = 2 * front_ends.frame_count(sound.duration, 0.02)
    sound = sound.part(sound.start, sound.start + count * 0.01)
    bands = [front_ends.log_bands(sound, *analysis).reshape(count, -1) for analysis in ANALYSES]
    return (np.hstack(bands) + 10) / 4


def shipped_weights(name: str) -> Mapping[str, Array]:
    return read_model(MODELS / f"{name}.model")[1]


@cache
def shipped_hash(name: str) -> str:
    return weights_hash(shipped_weights(name))


@cache
def load(name: str) -> Callable[[Sound], Array]:
    """Build the function from a 16 kHz sound to its 10 ms frames."""
    from workbench.encoders.sessions import open_session

    session, margin = open_session(GRAPH.read_bytes(), shipped_weights(name)), _MARGINS[name]

    def encode(sound: Sound) -> Array:
        bands = filterbanks(sound.part(sound.start - margin * front_ends.STEP, sound.end + margin * front_ends.STEP))
        middle, top, late = (output[0] for output in session.run(None, {"bands": bands[None]}))
        # An encoder's frames are coarse in time; short windows on either side give heads the exact moment.
        detail = front_ends.stacked(bands[:, -FINE_BANDS:], (-1, 0, 1))
        return np.hstack([late, np.repeat(np.hstack([middle, top]), 2, axis=0), detail])[margin : len(late) - margin]

    return encode
