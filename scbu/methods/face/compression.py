"""Makes a network smaller and faster: prunes whole heads and channels, and quantises it to INT8."""

import logging
import tempfile
from collections.abc import Iterable
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any

import onnx
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from scbu.methods.face.network import Block, MultiScale
from scbu.perception.onnx_model import runtime

_RIDGE = 1e-3
"""The ridge penalty, as a share of the mean variance, that keeps a refit stable."""


@torch.no_grad()
def pruned(model: MultiScale, keep_heads: float, keep_channels: float, faces: Tensor) -> MultiScale:
    """Return a smaller copy of `model`, with the shares `keep_heads` and `keep_channels` of each layer.

    Those are kept whose effect on the training `faces` has the greatest L1 norm. Cutting alone ruins a pretrained
    transformer, so what is kept is refitted to stand in for what is cut.
    """
    smaller = deepcopy(model).cpu().eval().requires_grad_()
    shape = model.shape
    heads = max(round(shape.heads * keep_heads), 1)
    channels = max(round(shape.channels * keep_channels), 1)
    blocks = [module for module in smaller.modules() if isinstance(module, Block)]
    # Each block is cut as the faces reach it, so it is fitted to what the cut blocks before it pass on.
    hooks = [block.register_forward_pre_hook(partial(_cut, heads, channels)) for block in blocks]
    smaller(faces)
    for hook in hooks:
        hook.remove()
    smaller.shape = shape.model_copy(update={"heads": heads, "channels": channels})
    return smaller


def _cut(heads: int, channels: int, block: Block, inputs: tuple[Tensor]) -> None:
    [tokens] = inputs
    attended = block.attended(tokens).flatten(0, 1)
    places = torch.arange(attended.shape[1]).view(block.heads, -1)
    kept = places[_effect(attended, block.mix, block.gains[0])[places].sum(1).topk(heads).indices].flatten()
    _keep_outputs(block.attend, torch.cat([kept + part * places.numel() for part in range(3)]))
    _keep_inputs(block.mix, kept, attended)
    block.heads = heads

    hidden = block.hidden(tokens + block.gains[0] * block.mix(block.attended(tokens))).flatten(0, 1)
    kept = _effect(hidden, block.narrow, block.gains[1]).topk(channels).indices
    _keep_outputs(block.widen, kept)
    _keep_inputs(block.narrow, kept, hidden)


def _effect(values: Tensor, following: nn.Linear, gains: Tensor) -> Tensor:
    return (values - values.mean(0)).abs().mean(0) * (gains.abs() @ following.weight.abs())


def _keep_outputs(layer: nn.Linear, kept: Tensor) -> None:
    layer.weight = nn.Parameter(layer.weight[kept])
    layer.bias = nn.Parameter(layer.bias[kept])
    layer.out_features = len(kept)


def _keep_inputs(layer: nn.Linear, kept: Tensor, values: Tensor) -> None:
    """Cut a layer's inputs down to the kept ones, which take over what they can of the others by least squares."""
    own, weight = values[:, kept], layer.weight[:, kept]
    missing = (layer(values) - own @ weight.T).double()
    centred = (own - own.mean(0)).double()
    spread = centred.T @ centred
    spread.diagonal().add_(_RIDGE * spread.diagonal().mean() + 1e-12)
    change = torch.linalg.solve(spread, centred.T @ missing)
    layer.bias = nn.Parameter((missing.mean(0) - own.mean(0).double() @ change).float())
    layer.weight = nn.Parameter((weight + change.T.float()).contiguous())
    layer.in_features = len(kept)


def quantised(graph: onnx.ModelProto, calibration: Iterable[NDArray[Any]]) -> onnx.ModelProto:
    """Return the `graph` in INT8, with ranges from the `calibration` batches.

    Weights are symmetric per channel, and activations asymmetric per tensor.
    """
    runtime()
    from onnxruntime import quantization

    class Reader:
        batches = ({"input": batch} for batch in calibration)

        def get_next(self) -> dict[str, NDArray[Any]] | None:
            return next(self.batches, None)

    logging.disable(logging.WARNING)  # It advises, on the root logger, a step that the exporter has already taken.
    try:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "int8.onnx")
            quantization.quantize_static(
                graph,
                file,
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
