"""Running an ONNX graph whose weights may be kept apart from it."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime

from workbench.acoustics.sound import Array
from workbench.storage import read_bytes

onnxruntime.disable_telemetry_events()  # for a script that loaded ONNX Runtime before the workbench


def open_session(graph: bytes, weights: Mapping[str, Array]) -> onnxruntime.InferenceSession:
    """A session that uses one thread a call, since callers spread their recordings over the cores."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(np.ascontiguousarray(x, np.float32)) for x in weights.values()]
    options.add_external_initializers(list(weights), values)
    slower = ["SkipLayerNormFusion"]  # Its fused kernel takes several times as long as the two that it replaces.
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"], disabled_optimizers=slower)


@cache
def session_of(path: Path) -> onnxruntime.InferenceSession:
    """The one session of a graph that holds its own weights."""
    return open_session(read_bytes(path), {})
