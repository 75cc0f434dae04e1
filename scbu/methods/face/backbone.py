"""A pretrained DINOv2, from which new networks start."""

import torch
from torch import Tensor
from torch.nn import functional

from scbu.methods.face.network import MultiScale
from scbu.methods.training.export import pretrained
from scbu.records.face_model import FaceSettings, Shape
from scbu.util.errors import InputError

_NAMES = {
    "before_attention": "norm1",
    "mix": "attention.output.dense",
    "before_channels": "norm2",
    "widen": "mlp.fc1",
    "narrow": "mlp.fc2",
}


class Backbone:
    """Its weights are read once, for all the folds."""

    def __init__(self, settings: FaceSettings) -> None:
        config, self._weights, _ = pretrained(settings.backbone, "dinov2")
        if config.get("use_swiglu_ffn"):
            raise InputError("backbone: name DINOv2 small, base or large")
        patch, width, heads = config["patch_size"], config["hidden_size"], config["num_attention_heads"]
        if settings.layers > config["num_hidden_layers"]:
            raise InputError(f"layers: {settings.backbone} has only {config['num_hidden_layers']}")
        if any(scale % patch or not patch <= scale <= 1024 for scale in settings.scales):
            raise InputError(f"scales: each must be a multiple of {patch}, up to 1024")
        self.shape = Shape(
            scales=sorted(set(settings.scales), reverse=True),
            layers=settings.layers,
            patch=patch,
            width=width,
            heads=heads,
            head_size=width // heads,
            channels=width * config["mlp_ratio"],
            dropout=settings.dropout,
        )

    def network(self, single_scale: bool = False) -> MultiScale:
        """At all the scales, or at the largest alone."""
        model = MultiScale(self.shape.model_copy(update={"scales": self.shape.scales[: 1 if single_scale else None]}))
        for scale, branch in zip(model.shape.scales, model.branches, strict=True):
            branch.load_state_dict(branch.state_dict() | self._branch(scale // self.shape.patch))
        return model

    def _branch(self, side: int) -> dict[str, Tensor]:
        given = self._weights
        places = given["embeddings.position_embeddings"].float()
        grid = torch.unflatten(places[:, 1:].transpose(1, 2), 2, (round((places.shape[1] - 1) ** 0.5), -1))
        found = {
            "embed.weight": given["embeddings.patch_embeddings.projection.weight"].flatten(1),
            "embed.bias": given["embeddings.patch_embeddings.projection.bias"],
            "places": functional.interpolate(grid, side, mode="bicubic").flatten(2)[0].T,
            "summary": given["embeddings.cls_token"] + places[:, :1],
        }
        for layer in range(self.shape.layers):
            ours, theirs = f"blocks.{layer}", f"encoder.layer.{layer}"
            found[f"{ours}.gains"] = torch.stack([given[f"{theirs}.layer_scale{n}.lambda1"] for n in (1, 2)])
            for kind in ("weight", "bias"):
                three = [given[f"{theirs}.attention.attention.{part}.{kind}"] for part in ("query", "key", "value")]
                found[f"{ours}.attend.{kind}"] = torch.cat(three)
                found |= {f"{ours}.{name}.{kind}": given[f"{theirs}.{old}.{kind}"] for name, old in _NAMES.items()}
        return found
