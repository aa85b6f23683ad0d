"""The lower layers of Whisper's encoder, run from its safetensors file on a sound of any length up to 30 s."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import scipy.fft

from workbench.acoustics.front_ends import RATE
from workbench.acoustics.sound import Array, Sound
from workbench.encoders.onnx_graph import GraphBuilder

_WINDOW, _HOP, _BANDS = 400, 160, 80
_HEAD_WIDTH = 64
_PADDING = 3200  # Whisper expects silence after the speech, and so many samples of it are enough.
_LEVEL = 0.05  # Each sound is brought to this standard deviation, so that recording level does not matter.


@cache
def _filters(bands: int) -> Array:
    """(frequencies, bands) triangles of equal area on Slaney's mel scale, which is linear below 1 kHz."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(8) / step, bands + 2)
    edges, hertz = (
        np.where(mels < 15, mels * 200 / 3, 1000 * np.exp((mels - 15) * step)),
        np.arange(201) * RATE / _WINDOW,
    )
    return np.array([np.interp(hertz, edges[n : n + 3], [0, 2 / (edges[n + 2] - edges[n]), 0]) for n in range(bands)]).T


def log_mels(samples: Array, count: int = _BANDS) -> Array:
    """Whisper's input for 16 kHz samples: (10 ms frames, `count` bands)."""
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(samples, _WINDOW // 2, "reflect"), _WINDOW)[::_HOP][:-1]
    powers = np.abs(scipy.fft.rfft(frames * np.hanning(_WINDOW + 1)[:-1])) ** 2
    bands = np.log10((powers @ _filters(count)).clip(1e-10))
    return ((np.maximum(bands, bands.max() - 8) + 4) / 4).astype(np.float32)


class Whisper:
    first_centre = 0.0  # Its first frame lies so many seconds into the sound.

    def __init__(self, weights: dict[str, Array], layers: Sequence[int]) -> None:
        self._session = _session(weights, layers)

    def __call__(self, sound: Sound) -> list[Array]:
        """Each chosen layer's (20 ms frames, features) states, for a 16 kHz sound."""
        samples = (sound.samples - sound.samples.mean()) * np.float32(_LEVEL / (sound.samples.std() + 1e-7))
        return self.states(log_mels(np.pad(samples, (0, _PADDING))))

    def states(self, bands: Array) -> list[Array]:
        return [output[0] for output in self._session.run(None, {"input": bands[None]})]


def _session(weights: dict[str, Array], layers: Sequence[int]) -> Any:
    graph = GraphBuilder()

    def layer(name: str) -> tuple[Array, Array]:
        weight = weights.pop(f"{name}.weight")
        return weight, weights.pop(f"{name}.bias", np.zeros(len(weight), np.float32))  # The keys have no bias.

    x = graph.op("Gelu", graph.op("Conv", graph.swap(graph.INPUT), *layer("conv1"), pads=[1, 1]))
    x = graph.swap(graph.op("Gelu", graph.op("Conv", x, *layer("conv2"), pads=[1, 1], strides=[2])))
    places = weights["embed_positions.weight"]
    states = [graph.op("Add", x, graph.op("Slice", places, np.array([0]), graph.op("Shape", x, start=1, end=2)))]
    heads = places.shape[1] // _HEAD_WIDTH
    for number in range(max(layers)):
        name, x = f"layers.{number}", states[-1]
        y = graph.layer_norm(x, *layer(f"{name}.self_attn_layer_norm"))
        projections = [graph.linear(y, *layer(f"{name}.self_attn.{part}_proj")) for part in "qkv"]
        attended = graph.op("MultiHeadAttention", *projections, domain="com.microsoft", num_heads=heads)
        x = graph.op("Add", x, graph.linear(attended, *layer(f"{name}.self_attn.out_proj")))
        y = graph.linear(graph.layer_norm(x, *layer(f"{name}.final_layer_norm")), *layer(f"{name}.fc1"))
        states.append(graph.op("Add", x, graph.linear(graph.op("Gelu", y), *layer(f"{name}.fc2"))))
    return graph.session([states[number] for number in layers])
