"""The encoders that heads are trained on, and all that differs between them.

The window lists them as it opens, so each one's code is imported only when it is used.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from workbench.acoustics.sound import Array, Sound
from workbench.encoders import large_weights
from workbench.learning.schedule import Schedule
from workbench.progress import Progress

Encode = Callable[[Sound], Array]  # from a 16 kHz sound to its (frames, features)
_LOADING = threading.Lock()


class HeadRecipe(NamedTuple):
    """How to train a head on an encoder's frames."""

    schedule: Schedule
    speeds: tuple[float, ...]  # at which a small corpus is heard, to make more of it
    most_frames: int  # a larger corpus is sampled


@dataclass(frozen=True)
class Encoder:
    """A way of turning sound into frames. A head works only on the name and the weights that it was trained on."""

    name: str
    description: str
    head: HeadRecipe
    load: Callable[[], Encode]
    weights_hash: Callable[[], str]
    fetch: Callable[[Progress], object] = lambda progress: None  # gets the weights, unless they are here
    is_here: Callable[[], bool] = lambda: True
    frame_step: float = 0.01  # seconds between the frames that it gives
    is_pretrained: bool = True
    is_slow: bool = False  # so that its frames are worth keeping on disk

    def encode(self, sound: Sound) -> Array:
        """The (frames, features) of a 16 kHz sound."""
        with _LOADING:
            encode = self.load()
        return encode(sound)


def _load_compact() -> Encode:
    from workbench.encoders import compact

    return compact.load()


def _compact_hash() -> str:
    from workbench.encoders import compact

    return compact.shipped_hash()


def _load_large() -> Encode:
    from workbench.encoders import large

    return large.load()


def _large_hash() -> str:
    """Its frames include the compact encoder's, so both sets of weights count."""
    return f"{large_weights.large_hash()}+{_compact_hash()}"


def _load_cepstra() -> Encode:
    from workbench.encoders.cepstra import stacked_cepstra

    return stacked_cepstra


# Take the head recipes as fitted to the TIMIT sample that the benchmarks score; see models/README.md.
_ALL = (
    Encoder(
        name="compact",
        description="the built-in encoder",
        head=HeadRecipe(Schedule((256,), passes=5, rate=0.002, most_steps=6000), (1.0, 0.9, 1.1), 600_000),
        load=_load_compact,
        weights_hash=_compact_hash,
    ),
    Encoder(
        name="large",
        description=f"wav2vec 2.0; a {large_weights.LARGE_MEGABYTES} MB download",
        head=HeadRecipe(Schedule((256,), passes=10, rate=0.002, most_steps=3000), (1.0,), 150_000),
        load=_load_large,
        weights_hash=_large_hash,
        fetch=large_weights.download_large,
        is_here=lambda: large_weights.large_weights() is not None,
        is_slow=True,
    ),
    Encoder(
        name="cepstra",
        description="cepstra over a fifth of a second",
        head=HeadRecipe(
            Schedule((256, 256), passes=20, input_dropout=0.15, dropout=0.2, most_steps=3000), (1.0,), 400_000
        ),
        load=_load_cepstra,
        weights_hash=lambda: "none",
        is_pretrained=False,
    ),
)
ENCODERS = {encoder.name: encoder for encoder in _ALL}
PRETRAINED = tuple(encoder.name for encoder in _ALL if encoder.is_pretrained)  # each is a recipe; the default is first
