"""A BERT model's published weights as an ONNX graph, for the many models that come without one."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from antmap.common.arrays import Floats, Ints
from antmap.common.extras import require

_RUNTIME_OPERATORS = "com.microsoft"
_WEIGHT_LEVELS = 63  # seven bits, since processors without VNNI overflow on eight


class Bert:
    """The layers run in ONNX Runtime, with 8-bit products. The table of words, most of the file, stays in numpy."""

    def __init__(self, weights: Path, config: Mapping[str, Any]) -> None:
        self._onnx = require("onnx", "embed", "--embed")
        stored = require("safetensors.numpy", "embed", "--embed").load_file(weights)
        self._weights = {name.removeprefix("bert."): value for name, value in stored.items()}
        self._config = config
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def table(self, part: str) -> Floats:
        """The input vectors of each "word", "position" or "token_type"."""
        table: Floats = self._weights[f"embeddings.{part}_embeddings.weight"]
        return table

    def inputs(self, tokens: Ints) -> dict[str, Floats]:
        words, positions, kinds = map(self.table, ("word", "position", "token_type"))
        return {"embedded": (words[tokens] + positions[: len(tokens)] + kinds[0]).astype(np.float32)[None]}

    def graph(self) -> bytes:
        """For one text at a time, which needs no padding and no mask."""
        helper = self._onnx.helper
        hidden = self._normalised("embedded", "embeddings")
        for number in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            parts = [self._linear(hidden, f"{layer}.attention.self.{part}") for part in ("query", "key", "value")]
            heads = self._config["num_attention_heads"]
            attended = self._node("MultiHeadAttention", *parts, domain=_RUNTIME_OPERATORS, num_heads=heads)
            hidden = self._residual(hidden, attended, f"{layer}.attention.output")
            widened = self._node("Gelu", self._linear(hidden, f"{layer}.intermediate.dense"), domain=_RUNTIME_OPERATORS)
            hidden = self._residual(hidden, widened, f"{layer}.output")
        shape = [1, "tokens", self._config["hidden_size"]]
        ends = (
            [helper.make_tensor_value_info(name, self._onnx.TensorProto.FLOAT, shape)] for name in ("embedded", hidden)
        )
        graph = helper.make_graph(self._nodes, "bert", *ends, self._constants)
        sets = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME_OPERATORS, 1)]
        return bytes(helper.make_model(graph, opset_imports=sets, ir_version=8).SerializeToString())

    def _node(self, operator: str, *inputs: str | np.ndarray, **attributes: object) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"value{len(self._nodes)}"
        self._nodes.append(self._onnx.helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, value: np.ndarray) -> str:
        self._constants.append(self._onnx.numpy_helper.from_array(value, f"constant{len(self._constants)}"))
        return str(self._constants[-1].name)

    def _parameters(self, name: str) -> tuple[Floats, Floats]:
        return self._weights[f"{name}.weight"].astype(np.float32), self._weights[f"{name}.bias"].astype(np.float32)

    def _linear(self, value: str, name: str) -> str:
        weight, bias = self._parameters(name)
        scales = np.maximum(np.abs(weight).max(axis=1), 1e-12) / _WEIGHT_LEVELS
        levels = np.ascontiguousarray((weight.T / scales).round(), np.int8)
        return self._node("DynamicQuantizeMatMul", value, levels, scales, "", bias, domain=_RUNTIME_OPERATORS)

    def _normalised(self, value: str, name: str) -> str:
        epsilon = self._config.get("layer_norm_eps", 1e-12)
        return self._node("LayerNormalization", value, *self._parameters(f"{name}.LayerNorm"), epsilon=epsilon)

    def _residual(self, before: str, value: str, name: str) -> str:
        return self._normalised(self._node("Add", before, self._linear(value, f"{name}.dense")), name)
