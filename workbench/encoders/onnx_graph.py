"""Building an ONNX Runtime session from plain arrays, one operation at a time. Values are (1, frames, channels)."""

from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from typing import Any

import numpy as np

from workbench.acoustics.sound import Array
from workbench.encoders.sessions import open_session


def _schema() -> Any:
    """ONNX's messages alone. Importing the whole package holds every thread, the window's too, for half a second."""
    package = find_spec("onnx")
    spec = package and PathFinder.find_spec("onnx.onnx_ml_pb2", package.submodule_search_locations)
    assert spec
    assert spec.loader
    spec.loader.exec_module(module := module_from_spec(spec))
    return module


onnx = _schema()


def _attribute(name: str, value: int | float | list[int]) -> dict[str, Any]:
    field, kind = {int: ("i", "INT"), float: ("f", "FLOAT"), list: ("ints", "INTS")}[type(value)]
    return {"name": name, "type": kind, field: value}


def _tensor(name: str, array: Array) -> dict[str, Any]:
    """Weights are handed to the session directly, since copying them into the graph is slow."""
    head = {"name": name, "dims": array.shape}
    if array.dtype.kind != "f":
        return head | {"data_type": onnx.TensorProto.INT64, "int64_data": array.tolist()}
    place = {"data_location": "EXTERNAL", "external_data": [{"key": "location", "value": "memory"}]}
    return head | place | {"data_type": onnx.TensorProto.FLOAT}


class GraphBuilder:
    INPUT = "input"

    def __init__(self) -> None:
        self._nodes: list[dict[str, Any]] = []
        self._constants: dict[str, Array] = {}

    def op(self, kind: str, *inputs: str | Array, domain: str = "", **attributes: Any) -> str:
        """Add an operation on values, given by name, and on constant arrays. Returns its result's name."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output, listed = f"v{len(self._nodes)}", [_attribute(*each) for each in attributes.items()]
        self._nodes.append({"op_type": kind, "input": names, "output": [output], "domain": domain, "attribute": listed})
        return output

    def _constant(self, array: Array) -> str:
        name = f"c{len(self._constants)}"
        self._constants[name] = np.ascontiguousarray(array, np.float32 if array.dtype.kind == "f" else array.dtype)
        return name

    def linear(self, x: str, weight: Array, bias: Array) -> str:
        """`weight` is (outputs, inputs), as PyTorch keeps it."""
        return self.op("Add", self.op("MatMul", x, weight.T), bias)

    def layer_norm(self, x: str, weight: Array, bias: Array) -> str:
        return self.op("LayerNormalization", x, weight, bias, epsilon=1e-5)

    def reshape(self, x: str, *shape: int) -> str:
        return self.op("Reshape", x, np.array(shape, np.int64))

    def swap(self, x: str) -> str:
        """Frames for channels, as convolutions want them."""
        return self.op("Transpose", x, perm=[0, 2, 1])

    def session(self, outputs: list[str]) -> Any:
        real = {"tensor_type": {"elem_type": onnx.TensorProto.FLOAT}}
        graph = {
            "name": "encoder",
            "node": self._nodes,
            "initializer": [_tensor(*each) for each in self._constants.items()],
            "input": [{"name": self.INPUT, "type": real}],
            "output": [{"name": name, "type": real} for name in outputs],
        }
        versions = [{"domain": "", "version": 20}, {"domain": "com.microsoft", "version": 1}]
        model = onnx.ModelProto(graph=graph, opset_import=versions, ir_version=9)
        large = {name: array for name, array in self._constants.items() if array.dtype.kind == "f"}
        return open_session(model.SerializeToString(), large)
