"""Turning Whisper's published weights into CTranslate2's format, in 8 bits and without PyTorch."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
from ctranslate2.specs import WhisperSpec
from tokenizers import Tokenizer

from workbench.acoustics.sound import Array
from workbench.errors import FileError, blaming
from workbench.transcription.published import WEIGHTS


def convert_whisper(files: Mapping[str, Path], target: Path, precision: str = "int8") -> None:
    """`files` are those of the model as Hugging Face's transformers saves it, by name."""
    with blaming(target):
        target.mkdir(parents=True, exist_ok=True)
        try:
            spec = _spec(files)
            spec.validate()
        except Exception as error:  # The three libraries that read these files have no error in common.
            raise FileError(files[WEIGHTS].parent, f"is not a multilingual Whisper, or is damaged ({error})") from error
        spec.optimize(precision)
        spec.save(str(target))
        shutil.copyfile(files["tokenizer.json"], target / "tokenizer.json")


def _spec(files: Mapping[str, Path]) -> Any:
    shape, decoding = (json.loads(files[name].read_bytes()) for name in ("config.json", "generation_config.json"))
    sizes = [shape[f"{half}_{size}"] for half in ("encoder", "decoder") for size in ("layers", "attention_heads")]
    spec = WhisperSpec(*sizes)
    _set_weights(spec, files[WEIGHTS])
    spec.config.suppress_ids = decoding["suppress_tokens"]
    spec.config.suppress_ids_begin = decoding["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(decoding["lang_to_id"].values())
    spec.config.alignment_heads = decoding.get("alignment_heads") or [[shape["decoder_layers"] - 1, 0]]
    numbers = Tokenizer.from_file(str(files["tokenizer.json"])).get_vocab()
    tokens = sorted(numbers, key=numbers.__getitem__)
    spec.register_vocabulary(tokens + [f"<|{n * 0.02:.2f}|>" for n in range(shape["vocab_size"] - len(tokens))])
    return spec


def _set_weights(spec: Any, path: Path) -> None:
    def read(name: str) -> Array:
        """Whisper was published in half precision. The file is opened each time, so that it never fills the memory."""
        with safetensors.safe_open(path, "numpy") as file:
            return file.get_tensor(f"model.{name}").astype(np.float16)

    def linear(part: Any, *names: str) -> None:
        weights = [read(f"{name}.weight") for name in names]
        biases = [
            np.zeros(len(weight), np.float16) if name.endswith("k_proj") else read(f"{name}.bias")
            for name, weight in zip(names, weights, strict=True)
        ]
        part.weight, part.bias = np.concatenate(weights), np.concatenate(biases)

    def norm(part: Any, name: str) -> None:
        part.gamma, part.beta = read(f"{name}.weight"), read(f"{name}.bias")

    def attention(part: Any, name: str, groups: list[list[str]]) -> None:
        norm(part.layer_norm, f"{name}_layer_norm")
        for fused, group in zip(part.linear, groups, strict=True):
            linear(fused, *(f"{name}.{each}_proj" for each in group))

    linear(spec.encoder.conv1, "encoder.conv1")
    linear(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = read("decoder.embed_tokens.weight")
    for half, own in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        own.position_encodings.encodings = read(f"{half}.embed_positions.weight")
        norm(own.layer_norm, f"{half}.layer_norm")
        for number, layer in enumerate(own.layer):
            name = f"{half}.layers.{number}"
            attention(layer.self_attention, f"{name}.self_attn", [["q", "k", "v"], ["out"]])
            if half == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", [["q"], ["k", "v"], ["out"]])
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
            linear(layer.ffn.linear_0, f"{name}.fc1")
            linear(layer.ffn.linear_1, f"{name}.fc2")
