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
_MARGIN = 20  # frames of silence put round a sound


def filterbanks(sound: Sound) -> Array:
    """(frames, 104), for an even number of 10 ms frames."""
    count = 2 * front_ends.frame_count(sound.duration, 0.02)
    sound = sound.part(sound.start, sound.start + count * 0.01)
    bands = [front_ends.log_bands(sound, *analysis).reshape(count, -1) for analysis in ANALYSES]
    return scaled(np.hstack(bands))


def scaled(bands: Array) -> Array:
    return (bands + 10) / 4


class CompactEncoder:
    def __init__(self, weights: Mapping[str, Array]) -> None:
        from workbench.encoders.onnx_graph import GraphBuilder

        graph = GraphBuilder()

        def layer(name: str) -> tuple[Array, Array]:
            return weights[f"{name}.weight"], weights[f"{name}.bias"]

        def stage(x: str, name: str) -> list[str]:
            """The output of each of its blocks."""
            outputs: list[str] = []
            while f"{(block := f'{name}.{len(outputs)}')}.mix.weight" in weights:
                kernels, bias = layer(f"{block}.mix")
                rows = graph.op("Unsqueeze", graph.swap(x), np.array([2]))  # as an image, for the faster kernels
                mixed = graph.op(
                    "Conv", rows, kernels[:, :, None], bias, group=len(bias), pads=[0, kernels.shape[2] // 2] * 2
                )
                y = graph.layer_norm(graph.swap(graph.op("Squeeze", mixed, np.array([2]))), *layer(f"{block}.norm"))
                y = graph.linear(
                    graph.op("Relu", graph.linear(y, *layer(f"{block}.expand"))), *layer(f"{block}.shrink")
                )
                outputs.append(x := graph.op("Add", x, y))
            return outputs

        width = len(weights["stem.bias"])
        fine = stage(graph.linear(graph.INPUT, *layer("stem")), "early")[-1]
        trunk = stage(graph.linear(graph.reshape(fine, 1, -1, 2 * width), *layer("down")), "trunk")
        middle = graph.layer_norm(trunk[len(trunk) // 2], *layer("middle_norm"))
        top = graph.layer_norm(trunk[-1], *layer("top_norm"))
        merged = graph.op("Add", fine, graph.reshape(graph.linear(top, *layer("up")), 1, -1, width))
        self._session = graph.session([middle, top, graph.layer_norm(stage(merged, "late")[-1], *layer("late_norm"))])

    def __call__(self, bands: Array) -> Array:
        """(10 ms frames, features), from `filterbanks`."""
        middle, top, late = (output[0] for output in self._session.run(None, {"input": bands[None]}))
        return np.hstack([late, np.repeat(np.hstack([middle, top]), 2, axis=0)])


def _shipped_weights() -> Mapping[str, Array]:
    return read_model(MODELS / "compact-encoder.model")[1]


@cache
def shipped_hash() -> str:
    return weights_hash(_shipped_weights())


@cache
def load() -> Callable[[Sound], Array]:
    """Build the function from a 16 kHz sound to its 10 ms frames."""
    encoder = CompactEncoder(_shipped_weights())

    def encode(sound: Sound) -> Array:
        # Without silence round it, a tightly trimmed word is heard as cut from the middle of a longer one.
        margin = _MARGIN * front_ends.STEP
        bands = filterbanks(sound.part(sound.start - margin, sound.end + margin))
        # An encoder's frames are coarse in time; short windows on either side give heads the exact moment.
        detail = front_ends.stacked(bands[:, -FINE_BANDS:], (-1, 0, 1))
        return np.hstack([encoder(bands), detail])[_MARGIN:-_MARGIN]

    return encode
