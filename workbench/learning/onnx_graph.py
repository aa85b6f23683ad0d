"""Building an ONNX Runtime session from plain arrays, one operation at a time. Values are (1, frames, channels)."""

from typing import Any

import numpy as np
import onnx
import onnxruntime

from workbench.acoustics.sound import Array


class GraphBuilder:
    INPUT = "input"

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: dict[str, Array] = {}

    def op(self, kind: str, *inputs: str | Array, domain: str = "", **attributes: Any) -> str:
        """Add an operation on values, given by name, and on constant arrays. Returns its result's name."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self._nodes.append(onnx.helper.make_node(kind, names, [f"v{len(self._nodes)}"], domain=domain, **attributes))
        return str(self._nodes[-1].output[0])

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

    def session(self, outputs: list[str]) -> onnxruntime.InferenceSession:
        """One thread a call: callers spread their recordings over the cores."""
        helper, real = onnx.helper, onnx.TensorProto.FLOAT
        large = {name: array for name, array in self._constants.items() if array.dtype.kind == "f"}
        tensors = [onnx.numpy_helper.from_array(a, name) for name, a in self._constants.items() if name not in large]
        for name, array in large.items():  # handed over directly, since copying them into the graph is slow
            tensors.append(
                onnx.TensorProto(name=name, dims=array.shape, data_type=real, data_location=onnx.TensorProto.EXTERNAL)
            )
            tensors[-1].external_data.add(key="location", value="memory")
        ends = [
            [helper.make_tensor_value_info(name, real, None) for name in names] for names in ([self.INPUT], outputs)
        ]
        versions = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(
            helper.make_graph(self._nodes, "encoder", ends[0], ends[1], tensors), opset_imports=versions, ir_version=9
        )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in large.values()]
        options.add_external_initializers(list(large), values)
        return onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])
