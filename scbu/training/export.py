"""Saved models: safetensors to go on training, and ONNX to run. Neither holds a pickle, and each holds its card."""

import logging
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import onnx
import safetensors
import torch
from safetensors.torch import load_model, save_model
from torch import Tensor, nn

from scbu.errors import InputError
from scbu.files import private_draft, read_bytes
from scbu.records.training import CARD_KEY, Card, read_card

_Card = TypeVar("_Card", bound=Card)
_Model = TypeVar("_Model", bound=nn.Module)


def save_weights(model: nn.Module, card: Card, file: Path) -> None:
    """A model has seen its training data, so the file is its owner's alone."""
    with private_draft(file) as draft:
        save_model(model, str(draft), {CARD_KEY: card.model_dump_json()})


def load_weights(file: Path, kind: type[_Card], build: Callable[[_Card], _Model]) -> tuple[_Model, _Card]:
    """A saved model, built from its card."""
    read_bytes(file, 1)
    try:
        with safetensors.safe_open(file, "pt") as opened:
            card = read_card(opened.metadata() or {}, kind, file)
        load_model(model := build(card), file)
    except (safetensors.SafetensorError, RuntimeError) as error:
        raise InputError(f"{file}: not a model that SCBU saved, or a damaged one") from error
    return model.eval(), card


def as_onnx(model: nn.Module, example: Tensor) -> onnx.ModelProto:
    """From `input` to `logit`, for a batch of any size. The example holds two samples or more."""
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            model.cpu().eval(),
            (example,),
            input_names=["input"],
            output_names=["logit"],
            dynamic_shapes=({0: "batch"},),
            verbose=False,
        )
    assert program
    graph = program.model_proto
    for node in graph.graph.node:
        del node.metadata_props[:]  # Stack traces, with this machine's paths.
    return graph


def save_onnx(graph: onnx.ModelProto, card: Card, file: Path) -> None:
    """`scbu.training.running` opens it."""
    onnx.helper.set_model_props(graph, {CARD_KEY: card.model_dump_json()})
    with private_draft(file) as draft:
        onnx.save_model(graph, draft, format="protobuf")
