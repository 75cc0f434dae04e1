"""An exported network in INT8."""

import logging
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import onnx
from numpy.typing import NDArray

from scbu.perception.onnx_model import runtime


def quantised(graph: onnx.ModelProto, calibration: Iterable[NDArray[Any]]) -> onnx.ModelProto:
    """Weights are symmetric per channel, and activations asymmetric per tensor, with ranges from these batches."""
    runtime()
    from onnxruntime import quantization

    class Reader:
        batches = ({"input": batch} for batch in calibration)

        def get_next(self) -> dict[str, NDArray[Any]] | None:
            return next(self.batches, None)

    logging.disable(logging.WARNING)  # It advises, on the root logger, a step that the exporter has already taken.
    try:
        with tempfile.TemporaryDirectory() as folder:
            quantization.quantize_static(
                graph,
                file := Path(folder, "int8.onnx"),
                Reader(),
                op_types_to_quantize=["MatMul"],
                per_channel=True,
                # Without VNNI, x86 adds two products in 16 bits, which full-range weights overflow.
                reduce_range=True,
                activation_type=quantization.QuantType.QUInt8,
                extra_options={"MatMulConstBOnly": True, "OpTypesToExcludeOutputQuantization": ["MatMul"]},
                nodes_to_exclude=[node.name for node in graph.graph.node if not _has_weights(node, graph)],
            )
            return onnx.load(file)
    finally:
        logging.disable(logging.NOTSET)


def _has_weights(node: onnx.NodeProto, graph: onnx.ModelProto) -> bool:
    return any(tensor.name in node.input for tensor in graph.graph.initializer)
