"""Grad-CAM: where in a snippet a stream found evidence of eye contact."""

import torch
from torch import Tensor, nn

from scbu.methods.eye_contact.network import Stream
from scbu.methods.training.metrics import Floats
from scbu.perception.plugin import Image


def heat_map(stream: Stream, layer: nn.Module, snippet: Image) -> Floats:
    """A layer's activations, each weighed by the logit's mean gradient on it. From 0 to 1, or all 0."""
    seen: list[Tensor] = []

    def keep(_: nn.Module, inputs: object, output: Tensor) -> Tensor:
        # The fixed layers record no gradients, so the graph starts here.
        seen.append(output.detach().requires_grad_())
        return seen[0].clone()

    with layer.register_forward_hook(keep):
        logit = stream.cpu().eval()(torch.from_numpy(snippet)[None])
    (gradient,) = torch.autograd.grad(logit.sum(), seen)
    heat = (gradient.mean((2, 3), keepdim=True) * seen[0].detach()).sum(1)[0].relu()
    return (heat / heat.max().clamp(min=1e-12)).double().numpy()
