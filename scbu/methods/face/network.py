"""The network: a vision transformer for each scale, and their features fused by learned weights.

transformers' own blocks cannot lose heads or channels, so these are written out, and take DINOv2's weights.
"""

from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from scbu.methods.training.export import pretrained
from scbu.records.face_model import FaceSettings, Shape
from scbu.util.errors import InputError

_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
"""The mean and standard deviation of the colours that DINOv2 was trained on."""
_NAMES = {
    "before_attention": "norm1",
    "mix": "attention.output.dense",
    "before_channels": "norm2",
    "widen": "mlp.fc1",
    "narrow": "mlp.fc2",
}


class Block(nn.Module):
    """A transformer block of that `shape`: attention, then a layer of hidden channels."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.heads, inner = shape.heads, shape.heads * shape.head_size
        self.before_attention, self.before_channels = (nn.LayerNorm(shape.width, 1e-6) for _ in range(2))
        self.attend = nn.Linear(shape.width, 3 * inner)
        self.mix = nn.Linear(inner, shape.width)
        self.widen = nn.Linear(shape.width, shape.channels)
        self.narrow = nn.Linear(shape.channels, shape.width)
        self.gains = nn.Parameter(torch.ones(2, shape.width))

    def attended(self, tokens: Tensor) -> Tensor:
        """Return the attention heads' outputs for `tokens`, side by side."""
        parts = self.attend(self.before_attention(tokens)).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        return functional.scaled_dot_product_attention(*parts.unbind(0)).transpose(1, 2).flatten(2)

    def hidden(self, tokens: Tensor) -> Tensor:
        """Return the hidden channels for `tokens`."""
        return functional.gelu(self.widen(self.before_channels(tokens)))

    def forward(self, tokens: Tensor) -> Tensor:
        """Return the `tokens` after this block, as (batch, token, width)."""
        tokens = torch.addcmul(tokens, self.gains[0], self.mix(self.attended(tokens)))
        return torch.addcmul(tokens, self.gains[1], self.narrow(self.hidden(tokens)))


class Branch(nn.Module):
    """The transformer of that `shape` for faces of one `scale`."""

    def __init__(self, shape: Shape, scale: int) -> None:
        super().__init__()
        self.patch = shape.patch
        self.embed = nn.Linear(3 * shape.patch**2, shape.width)
        self.places = nn.Parameter(0.02 * torch.randn((scale // shape.patch) ** 2, shape.width))
        self.summary = nn.Parameter(torch.zeros(1, 1, shape.width))
        self.blocks = nn.Sequential(*(Block(shape) for _ in range(shape.layers)))
        self.norm = nn.LayerNorm(shape.width)

    def freeze(self, layers: int) -> None:
        """Keep the first so many `layers` from learning, which saves their backward pass."""
        for part in (self.embed, self.places, self.summary, self.blocks[:layers]) if layers else ():
            part.requires_grad_(False)

    def tokens(self, faces: Tensor) -> Tensor:
        """Return the last layer's tokens for `faces`, with the class token first."""
        patches = self.embed(functional.pixel_unshuffle(faces, self.patch).flatten(2).transpose(1, 2)) + self.places
        tokens: Tensor = self.blocks(torch.cat([self.summary.expand(faces.shape[0], -1, -1), patches], 1))
        return tokens

    def forward(self, faces: Tensor) -> Tensor:
        """Return the mean token for `faces`, since an early layer has put little in the class token yet."""
        features: Tensor = self.norm(self.tokens(faces)).mean(1)
        return features


class MultiScale(nn.Module):
    """The network of that `shape`, which gives a logit for each face at the largest scale."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.branches = nn.ModuleList(Branch(shape, scale) for scale in shape.scales)
        self.fusion = nn.Parameter(torch.zeros(len(shape.scales)))
        self.head = nn.Sequential(
            nn.Dropout(shape.dropout), nn.Linear(shape.width, 64), nn.GELU(), nn.Linear(64, 1), nn.Flatten(0)
        )
        self.colours = nn.Buffer(torch.tensor([_MEAN, _DEVIATION])[..., None, None], persistent=False)

    def freeze(self, layers: int) -> Self:
        """Keep the first so many `layers` of each branch from learning."""
        for branch in self.modules():
            if isinstance(branch, Branch):
                branch.freeze(layers)
        return self

    @property
    def weights(self) -> Tensor:
        """Return each scale's share.

        They are stored a hundred times smaller, so that a small learning rate can move them.
        """
        return (100 * self.fusion).softmax(0)

    def forward(self, faces: Tensor) -> Tensor:
        """Return a logit for each of the `faces`.

        Each scale is made from the one before, which blurs enough to keep a large step from aliasing.
        """
        faces, features = (faces - self.colours[0]) / self.colours[1], []
        for scale, branch in zip(self.shape.scales, self.branches, strict=True):
            faces = faces if faces.shape[-1] == scale else functional.interpolate(faces, scale, mode="bilinear")
            features.append(branch(faces))
        logits: Tensor = self.head((torch.stack(features, -1) * self.weights).sum(-1))
        return logits


class DinoBackbone:
    """The pretrained DINOv2 that the `settings` name, from which new networks start. It is read once for all folds."""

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
        """Return a new network at all the scales or, with `single_scale`, at the largest alone."""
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
