"""The temporal segment networks: a ResNet per stream, whose logits are averaged over a clip's snippets."""

from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import ResNetConfig, ResNetModel
from transformers.models.resnet.modeling_resnet import ResNetStage

from scbu.methods.training import export
from scbu.perception import registry
from scbu.perception.video.snippets import STILL
from scbu.records.eye_contact import Recipe, StreamRecipe

_ARCHITECTURE = {"embedding_size", "hidden_sizes", "depths", "layer_type", "hidden_act"}
_ARCHITECTURE |= {"downsample_in_first_stage", "downsample_in_bottleneck"}
_IMAGENET = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)
_FLOW_SPREAD = 32.0


class ResNetBackbone:
    """The architecture and weights of the pretrained ResNet called `name`."""

    def __init__(self, name: str) -> None:
        config, saved, file = export.pretrained(name, "resnet")
        self.architecture = {key: value for key, value in config.items() if key in _ARCHITECTURE}
        self.digest = registry.checked_digest(file)
        self.weights = {key.removeprefix("resnet."): value for key, value in saved.items() if "classifier" not in key}


class _Prepare(nn.Module):
    """Resizes and normalises stored levels to what the ResNet expects."""

    def __init__(self, size: int, planes: int) -> None:
        super().__init__()
        mean, spread = _IMAGENET if planes == 3 else ((STILL,), (_FLOW_SPREAD,))
        self.size = size
        self.mean, self.spread = (
            nn.Buffer(torch.tensor(v).float()[:, None, None], persistent=False) for v in (mean, spread)
        )

    def forward(self, levels: Tensor) -> Tensor:
        sized = functional.interpolate(levels.float(), (self.size, self.size), mode="bilinear")
        return (sized - self.mean) / self.spread


class Stream(nn.Module):
    """Gives a logit for each snippet of so many `planes`, by a ResNet of that `architecture` and `weights`.

    The `recipe` says which layers are in `fixed`. Those never learn, so their output can be computed once.
    """

    def __init__(
        self, recipe: StreamRecipe, planes: int, architecture: dict[str, Any], weights: dict[str, Tensor] | None = None
    ) -> None:
        super().__init__()
        config = ResNetConfig(num_channels=planes, **architecture)
        resnet = ResNetModel(config)
        if weights:
            stem = "embedder.embedder.convolution.weight"
            # Flow has no colours, so each of its planes starts from the mean of the colours' filters.
            filters = weights[stem] if planes == 3 else weights[stem].mean(1, keepdim=True).expand(-1, planes, -1, -1)
            resnet.load_state_dict({**weights, stem: filters})
        pretrained: list[nn.Module] = [resnet.embedder, *list(resnet.encoder.stages)[: recipe.stages]]
        width = [config.embedding_size, *(config.hidden_sizes or ())][len(pretrained) - 1]
        added = [ResNetStage(ResNetConfig(layer_type="basic"), width, recipe.added, depth=1)] if recipe.added else []
        frozen = pretrained if recipe.frozen else []
        tuned = [] if recipe.frozen else pretrained
        self.fixed = nn.Sequential(_Prepare(recipe.size, planes), *frozen).requires_grad_(False)
        self.learned = nn.Sequential(
            *tuned,
            *added,
            nn.AdaptiveAvgPool2d(1),
            nn.Flatten(),
            nn.Dropout(recipe.dropout),
            nn.Linear(recipe.added or width, 1),
        )
        self.ends = {"first": resnet.embedder.embedder, "last": [*pretrained, *added][-1]}
        """The first and the last of the convolutional layers."""

    def train(self, mode: bool = True) -> Self:
        """Set the training `mode`, except in the fixed part, which keeps its batch statistics too."""
        super().train(mode)
        self.fixed.eval()
        return self

    def forward(self, snippets: Tensor) -> Tensor:
        """Return a column with a logit for each of the `snippets`."""
        logits: Tensor = self.learned(self.fixed(snippets))
        return logits


class Consensus(nn.Module):
    """Gives one logit for a clip, by running the module `each` on each of its snippets."""

    def __init__(self, each: nn.Module) -> None:
        super().__init__()
        self.each = each

    def forward(self, clips: Tensor) -> Tensor:
        """Return the mean of the snippets' logits for each of the `clips`."""
        logits: Tensor = self.each(clips.flatten(0, 1).float())
        return logits.reshape(len(clips), -1).mean(1)


class TwoStreams(nn.Module):
    """The model that is saved: a colour and a flow `Stream`, built from a `recipe`, `architecture` and `weights`.

    Every view goes through the same one, so any view may be missing.
    """

    def __init__(self, recipe: Recipe, architecture: dict[str, Any], weights: dict[str, Tensor] | None = None) -> None:
        super().__init__()
        self.rgb = Stream(recipe.rgb, 3, architecture, weights)
        self.flow = Stream(recipe.flow, 2 * recipe.sampling.flows, architecture, weights)

    @property
    def streams(self) -> dict[str, Stream]:
        """Return the two streams by name."""
        return {"rgb": self.rgb, "flow": self.flow}

    def forward(self, snippets: Tensor) -> Tensor:
        """Return a logit per stream for `snippets` of colour planes followed by flow planes."""
        return torch.cat([self.rgb(snippets[:, :3]), self.flow(snippets[:, 3:])], 1)
