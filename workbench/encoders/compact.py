"""Our own small encoder: convolutions over filterbanks, at 10 ms, then 20 ms, then 10 ms again."""

from collections.abc import Mapping

import numpy as np

from workbench.acoustics import front_ends
from workbench.acoustics.sound import Array, Sound

# Each is (filters, window, step): one for detail in frequency, and one for detail in time.
ANALYSES = ((front_ends.mel_filters(64, 50, 7600), 0.025, 0.01), (front_ends.mel_filters(20, 50, 7600), 0.008, 0.005))
FINE_BANDS = 40  # the last of each frame's: two short windows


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
