"""The lower layers of wav2vec 2.0, run from its safetensors file."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from workbench.acoustics.sound import Array, Sound
from workbench.encoders.onnx_graph import GraphBuilder

_STRIDES = (5, 2, 2, 2, 2, 2, 2)
_HEADS = 12


class Wav2Vec2:
    first_centre = 0.0125  # Its first frame lies so many seconds into the sound.

    def __init__(self, weights: dict[str, Array], layers: Sequence[int]) -> None:
        self._session = _session(weights, layers)

    def __call__(self, sound: Sound) -> list[Array]:
        """Each chosen layer's (20 ms frames, 768) states, for a 16 kHz sound."""
        samples = (sound.samples - sound.samples.mean()) / np.float32(sound.samples.std() + 1e-7)
        samples = np.pad(samples, (0, max(0, 720 - len(samples))))
        return [output[0] for output in self._session.run(None, {"input": samples[None, None]})]


def _session(weights: dict[str, Array], layers: Sequence[int]) -> Any:
    graph = GraphBuilder()

    def layer(name: str) -> tuple[Array, Array]:
        return weights.pop(f"{name}.weight"), weights.pop(f"{name}.bias")

    x = graph.INPUT
    for number, stride in enumerate(_STRIDES):
        x = graph.op("Conv", x, weights[f"feature_extractor.conv_layers.{number}.conv.weight"], strides=[stride])
        if not number:
            x = graph.op("InstanceNormalization", x, *layer("feature_extractor.conv_layers.0.layer_norm"))
        x = graph.op("Gelu", x)
    x = graph.layer_norm(graph.swap(x), *layer("feature_projection.layer_norm"))
    x = graph.linear(x, *layer("feature_projection.projection"))
    gain, direction, bias = (
        weights[f"encoder.pos_conv_embed.conv.{part}"] for part in ("weight_g", "weight_v", "bias")
    )
    kernels = gain * direction / np.sqrt(np.square(direction).sum(axis=(0, 1), keepdims=True))
    places = graph.swap(graph.op("Gelu", graph.op("Conv", graph.swap(x), kernels, bias, group=16, pads=[64, 63])))
    states = [graph.layer_norm(graph.op("Add", x, places), *layer("encoder.layer_norm"))]
    for number in range(max(layers)):
        name, x = f"encoder.layers.{number}", states[-1]
        projections = [graph.linear(x, *layer(f"{name}.attention.{part}_proj")) for part in "qkv"]
        attended = graph.op("MultiHeadAttention", *projections, domain="com.microsoft", num_heads=_HEADS)
        x = graph.op("Add", x, graph.linear(attended, *layer(f"{name}.attention.out_proj")))
        x = graph.layer_norm(x, *layer(f"{name}.layer_norm"))
        y = graph.op("Gelu", graph.linear(x, *layer(f"{name}.feed_forward.intermediate_dense")))
        x = graph.op("Add", x, graph.linear(y, *layer(f"{name}.feed_forward.output_dense")))
        states.append(graph.layer_norm(x, *layer(f"{name}.final_layer_norm")))
    return graph.session([states[number] for number in layers])
