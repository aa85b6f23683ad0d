"""The encoders that heads are trained on, and all that differs between them.

The window lists them as it opens, so each one's code is imported only when it is used.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from workbench.acoustics.sound import Array, Sound
from workbench.encoders.large_weights import WAV2VEC2, WHISPER, Published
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
    frame_step: float = 0.01  # seconds between the frames that it gives
    is_slow: bool = False  # so that its frames are worth keeping on disk

    def encode(self, sound: Sound) -> Array:
        """The (frames, features) of a 16 kHz sound."""
        with _LOADING:
            encode = self.load()
        return encode(sound)


def _load_compact(name: str) -> Encode:
    from workbench.encoders import compact

    return compact.load(name)


def _compact_hash(name: str) -> str:
    from workbench.encoders import compact

    return compact.shipped_hash(name)


def _load_large(published: Published, compact_name: str) -> Encode:
    from workbench.encoders import large

    return large.load(published, compact_name)


def _load_cepstra() -> Encode:
    from workbench.encoders.cepstra import stacked_cepstra

    return stacked_cepstra


# Take the head recipes as fitted to the TIMIT sample that the benchmarks score; see models/README.md.
def _compact(name: str) -> Encoder:
    return Encoder(
        name=name,
        description="the built-in encoder",
        head=HeadRecipe(Schedule((256,), passes=5, rate=0.002, most_steps=6000), (1.0, 0.9, 1.1), 600_000),
        load=partial(_load_compact, name),
        weights_hash=partial(_compact_hash, name),
    )


def _large(name: str, published: Published, compact_name: str) -> Encoder:
    """Its frames include a compact encoder's, so both sets of weights count."""
    return Encoder(
        name=name,
        description=f"{published.name}; a {published.megabytes} MB download",
        head=HeadRecipe(Schedule((256,), passes=10, rate=0.002, most_steps=3000), (1.0,), 150_000),
        load=partial(_load_large, published, compact_name),
        weights_hash=lambda: f"{published.weights_hash()}+{_compact_hash(compact_name)}",
        fetch=published.download,
        is_slow=True,
    )


_ALL = (
    _compact("compact"),
    _large("large", WHISPER, "compact"),
    _compact("compact-0.2"),
    _large("large-0.2", WAV2VEC2, "compact-0.2"),
    Encoder(
        name="cepstra",
        description="cepstra over a fifth of a second",
        head=HeadRecipe(
            Schedule((256, 256), passes=20, input_dropout=0.15, dropout=0.2, most_steps=3000), (1.0,), 400_000
        ),
        load=_load_cepstra,
        weights_hash=lambda: "none",
    ),
)
ENCODERS = {encoder.name: encoder for encoder in _ALL}
PRETRAINED = ("compact", "large")  # Each is a recipe, and the default is first. The earlier ones serve stored models.


def successor(name: str) -> str:
    """The encoder that has taken the place of an earlier one, or else the same."""
    return name.partition("-")[0]
