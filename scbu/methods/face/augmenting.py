"""The paper's augmentations, on a whole batch at once."""

from math import radians

import torch
from torch import Tensor
from torch.nn import functional

_TURN, _CROP, _JITTER, _NOISE = radians(15), 0.1, 0.2, 0.03


def augment(faces: Tensor) -> Tensor:
    """Each face is turned, flipped, cropped, brightened, given contrast, blurred and given noise, by its own chance."""

    def between(low: float, high: float) -> Tensor:
        return torch.empty(len(faces), device=faces.device).uniform_(low, high)

    angle, zoom, flip = between(-_TURN, _TURN), between(1 - _CROP, 1), between(-1, 1).sign()
    cos, sin = zoom * angle.cos(), zoom * angle.sin()
    across, down = (between(-1, 1) * (1 - zoom) for _ in range(2))
    matrices = torch.stack([cos * flip, -sin, across, sin * flip, cos, down], 1).view(-1, 2, 3)
    grid = functional.affine_grid(matrices, list(faces.shape), align_corners=False)
    faces = functional.grid_sample(faces, grid, padding_mode="border", align_corners=False)
    brightness, contrast, blur, noise = (
        between(*bounds)[:, None, None, None]
        for bounds in [(1 - _JITTER, 1 + _JITTER), (1 - _JITTER, 1 + _JITTER), (-1, 1), (-_NOISE, _NOISE)]
    )
    faces = faces.lerp(functional.avg_pool2d(faces, 3, 1, 1, count_include_pad=False), blur.clamp(0))
    mean = faces.mean((1, 2, 3), keepdim=True)
    return (brightness * (mean + contrast * (faces - mean)) + noise.clamp(0) * torch.randn_like(faces)).clamp(0, 1)
