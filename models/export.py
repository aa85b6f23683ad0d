"""Turning a training checkpoint into the files that ship."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import onnx
import torch
from labelling import UNKNOWN, read_labels
from network import BANDS, Encoder
from training_speech import read_takes

from workbench.acoustics.front_ends import STEP
from workbench.alignment.phone_model import PhoneModel, answer_sizes, log_durations
from workbench.alignment.tuning import CURRENT
from workbench.encoders import compact
from workbench.formats.model_file import write_model
from workbench.learning.graph import count_bigram
from workbench.learning.perceptron import Perceptron
from workbench.phonetics.languages import AMERICAN
from workbench.storage import MODELS

_FEWEST = 100  # A phone must have been heard so often for its own durations to be kept.


def tidied(model: onnx.ModelProto) -> bytes:
    """The file of an exported graph, as it may ship."""
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer):
        part.ClearField("metadata_props")  # These hold the paths of the source files.
    model.ir_version = 9  # ONNX Runtime 1.20 reads no later one.
    return model.SerializeToString()


def export_graph() -> None:
    """Write the encoder's graph, in which each weight is only a name and a shape."""
    encoder, frames = Encoder().eval(), 2 * torch.export.Dim("pairs")
    program = torch.onnx.export(
        encoder, (torch.zeros(1, 40, BANDS),), dynamic_shapes=[{1: frames}], opset_version=20, optimize=False
    )
    model, names = program.model_proto, encoder.state_dict().keys()
    for tensor in (tensor for tensor in model.graph.initializer if tensor.name in names):
        onnx.external_data_helper.set_external_data(tensor, "memory")
        tensor.ClearField("raw_data")
    compact.GRAPH.write_bytes(tidied(model))


def export_encoder(checkpoint: dict) -> None:
    weights = checkpoint["weights"].items()
    own = {name.removeprefix("encoder."): x.half().numpy() for name, x in weights if name.startswith("encoder.")}
    write_model(MODELS / "compact.model", "encoder", own)


def aligner_of(checkpoint: dict, work: Path) -> PhoneModel:
    """The head, with American English's phones as those that it names unasked, and all languages' durations."""
    sequences = {"american": [], "all": []}
    for take, units in zip(read_takes(work)[0], read_labels(work), strict=True):
        lengths = [
            (unit, (end - start) / STEP) for (start, unit), (end, _) in pairwise([*units, (take.size / 16000, "")])
        ]
        for name in ("all", "american") if take.group == "librispeech" else ("all",):
            sequences[name].append([(unit, length) for unit, length in lengths if unit != UNKNOWN])
    american, every = ([pair for own in sequences[name] for pair in own] for name in ("american", "all"))
    phones, others = (_often_heard(pairs) for pairs in (american, every))
    numbers = {phone: number for number, phone in enumerate(phones)}
    frames = np.array([sum(length for unit, length in american if unit == phone) for phone in phones])
    bigram = count_bigram([[numbers[u] for u, _ in own if u in numbers] for own in sequences["american"]], len(phones))
    weights, layers = checkpoint["weights"], ("hidden", "answers")
    network = Perceptron(
        answer_sizes(len(checkpoint["names"])),
        [weights[f"{layer}.weight"].T.contiguous().numpy() for layer in layers],
        [weights[f"{layer}.bias"].numpy() for layer in layers],
    )
    return PhoneModel(
        "compact",
        phones,
        network,
        frames / frames.sum(),
        bigram,
        log_durations(american, phones),
        AMERICAN,
        tuning=CURRENT,
        features=checkpoint["names"],
        other_durations=dict(zip(others, log_durations(every, others).round(3).tolist(), strict=True)),
    )


def _often_heard(pairs: list[tuple[str, float]]) -> list[str]:
    units, counts = np.unique([unit for unit, _ in pairs], return_counts=True)
    return units[counts >= _FEWEST].tolist()
