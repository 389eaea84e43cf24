"""The input vectors of an encoder's tokens, from its ONNX file."""

from pathlib import Path

import numpy as np

from antmap.common.arrays import Floats
from antmap.common.extras import require


def read_token_table(file: Path, tokens: int) -> Floats:
    """(tokens or more, width), at any scale and offset. It has no columns if the graph looks tokens up in no table."""
    onnx = require("onnx", "embed", "--embed")
    graph = onnx.load(file, load_external_data=False).graph
    looked_up = {node.input[0] for node in graph.node if node.op_type == "Gather"}
    matrices = (one for one in graph.initializer if one.name in looked_up and len(one.dims) == 2)
    tables = [one for one in matrices if one.dims[0] >= tokens]
    if not tables:
        return np.zeros((tokens, 0), np.float32)
    table: Floats = onnx.numpy_helper.to_array(max(tables, key=lambda one: one.dims[0]), str(file.parent))
    return table
