"""The large encoders' graphs, on small random weights, against the same sums done plainly."""

import numpy as np
import pytest
import safetensors.numpy
from scipy.special import erf, softmax

import workbench
from tests.helpers import DEMO
from workbench.encoders import whisper
from workbench.encoders.large_weights import WHISPER
from workbench.encoders.wav2vec2 import Wav2Vec2

SENTENCE = DEMO / "slt/sentence-1.flac"


class Weights(dict):
    """Random weights, each made when it is first used."""

    def get(self, name, *shape):
        if name not in self:
            spread = np.prod(shape[1:]) ** -0.5 if len(shape) > 1 else 0.5
            self[name] = np.random.default_rng(len(self)).normal(0, spread, shape).astype(np.float32)
        return self[name]

    def linear(self, name, x, size, has_bias=True):
        return x @ self.get(f"{name}.weight", size, x.shape[1]).T + (self.get(f"{name}.bias", size) if has_bias else 0)

    def norm(self, name, x, axis=1):
        x = (x - x.mean(axis, keepdims=True)) / np.sqrt(x.var(axis, keepdims=True) + 1e-5)
        return x * self.get(f"{name}.weight", x.shape[1]) + self.get(f"{name}.bias", x.shape[1])

    def attention(self, name, x, heads, keys_have_bias):
        q, k, v = (self.linear(f"{name}.{p}_proj", x, x.shape[1], p != "k" or keys_have_bias) for p in "qkv")
        q, k, v = (each.reshape(len(x), heads, -1).transpose(1, 0, 2) for each in (q, k, v))
        mixed = softmax(q @ k.transpose(0, 2, 1) / np.sqrt(q.shape[2]), axis=2) @ v
        return self.linear(f"{name}.out_proj", mixed.transpose(1, 0, 2).reshape(x.shape), x.shape[1])


def gelu(x):
    return x * (1 + erf(x / np.sqrt(2))) / 2


def convolved(x, kernels, stride=1, padding=(0, 0)):
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(x, (padding, (0, 0))), kernels.shape[2], axis=0)
    return np.einsum("tck,ock->to", windows[::stride], kernels)


def plain_whisper(w, bands, width, depth):
    x = gelu(convolved(bands, w.get("conv1.weight", width, 80, 3), 1, (1, 1)) + w.get("conv1.bias", width))
    x = gelu(convolved(x, w.get("conv2.weight", width, width, 3), 2, (1, 1)) + w.get("conv2.bias", width))
    x = x + w.get("embed_positions.weight", 1500, width)[: len(x)]
    for name in (f"layers.{number}" for number in range(depth)):
        x = x + w.attention(f"{name}.self_attn", w.norm(f"{name}.self_attn_layer_norm", x), width // 64, False)
        x = x + w.linear(f"{name}.fc2", gelu(w.linear(f"{name}.fc1", w.norm(f"{name}.final_layer_norm", x), 96)), width)
    return x


def plain_wav2vec2(w, samples):
    x = ((samples - samples.mean()) / samples.std())[:, None]
    for n, (size, stride) in enumerate([(10, 5), *[(3, 2)] * 4, (2, 2), (2, 2)]):
        x = convolved(x, w.get(f"feature_extractor.conv_layers.{n}.conv.weight", 8, x.shape[1], size), stride)
        x = gelu(x if n else w.norm("feature_extractor.conv_layers.0.layer_norm", x, axis=0))
    x = w.linear("feature_projection.projection", w.norm("feature_projection.layer_norm", x), 48)
    name = "encoder.pos_conv_embed.conv"
    direction = w.get(f"{name}.weight_v", 48, 3, 128)
    kernels = w.get(f"{name}.weight_g", 1, 1, 128) * direction / np.linalg.norm(direction, axis=(0, 1))
    places = np.hstack([convolved(x[:, n : n + 3], kernels[n : n + 3], 1, (64, 63)) for n in range(0, 48, 3)])
    x, name = w.norm("encoder.layer_norm", x + gelu(places + w.get(f"{name}.bias", 48))), "encoder.layers.0"
    x = w.norm(f"{name}.layer_norm", x + w.attention(f"{name}.attention", x, 12, True))
    inner = gelu(w.linear(f"{name}.feed_forward.intermediate_dense", x, 32))
    return w.norm(f"{name}.final_layer_norm", x + w.linear(f"{name}.feed_forward.output_dense", inner, 48))


@pytest.mark.parametrize("frames", [7, 120])
def test_whispers_graph_runs_on_any_length(frames):
    weights, bands = Weights(), np.random.default_rng(0).normal(size=(frames, 80)).astype(np.float32)
    wanted = plain_whisper(weights, bands, 128, 2)
    assert whisper.Whisper(dict(weights), [2]).states(bands)[0] == pytest.approx(wanted, abs=1e-3)


def test_whispers_bands_are_those_of_its_own_feature_extractor():
    """Transformers' WhisperFeatureExtractor gave these for frame 100, at every tenth band."""
    wanted = [0.241, 0.757, -0.342, -0.573, -0.234, -0.187, -0.573, -0.446]
    assert whisper.log_mels(workbench.read_audio(SENTENCE).samples)[100, ::10] == pytest.approx(wanted, abs=0.002)


def test_the_graph_of_wav2vec2_runs():
    weights, sound = Weights(), workbench.read_audio(SENTENCE).part(0.3, 0.9)
    wanted = plain_wav2vec2(weights, sound.samples)
    assert Wav2Vec2(dict(weights), [1])(sound)[0] == pytest.approx(wanted, abs=2e-3)


def test_the_large_recipe_trains_and_aligns_on_weights_from_a_folder(small, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setitem(vars(WHISPER), "width", 64)
    plain_whisper(weights := Weights(), np.zeros((4, 80)), 64, WHISPER.layers[-1])
    safetensors.numpy.save_file({WHISPER.prefix + k: v for k, v in weights.items()}, tmp_path / "model.safetensors")
    workbench.download(source=tmp_path)
    workbench.train("aligner", small / "rms", recipe="large", out=tmp_path / "large.model")
    found = workbench.align(SENTENCE, model=tmp_path / "large.model", retime=True)[SENTENCE.name].tiers
    wanted = workbench.read_annotation(SENTENCE.with_suffix(".TextGrid"))["phones"].labelled
    phones = [tier for tier in found if tier.name == "phones"][-1].labelled
    assert np.median([abs(a.start - b.start) for a, b in zip(phones, wanted, strict=True)]) < 0.015
