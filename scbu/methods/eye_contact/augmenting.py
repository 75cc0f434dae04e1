"""Random crops and mirrors for training. All of a clip's snippets get the same one."""

import torch
from torch import Tensor
from torch.nn import functional

from scbu.perception.snippets import STILL

_SCALES = torch.tensor([1, 0.875, 0.75, 0.66])
_NEIGHBOURS = torch.tensor([(a, b) for a in range(4) for b in range(4) if abs(a - b) <= 1])
"""A crop's width and height are at most one scale apart."""
_PLACES = torch.tensor([(0.0, 0), (-1, -1), (-1, 1), (1, -1), (1, 1)])
_LEAST_AREA, _WIDEST = 0.08, 4 / 3


def augment(clips: Tensor, crop: str, is_flow: bool) -> Tensor:
    """Levels as (clip, snippet, plane, row, column), in and out."""
    count, (sides, places) = len(clips), (_multi_scale if crop == "multi_scale" else _random_resized)(len(clips))
    mirror = torch.stack([torch.randint(2, (count,)) * 2.0 - 1, torch.ones(count)], 1)
    transform = torch.cat([torch.diag_embed(sides * mirror), (places * (1 - sides))[..., None]], 2)
    planes = clips.flatten(1, 2).float()
    grid = functional.affine_grid(transform.to(clips.device), list(planes.shape), align_corners=False)
    cropped = functional.grid_sample(planes, grid, padding_mode="border", align_corners=False).reshape(clips.shape)
    if not is_flow:
        return cropped
    # In a mirror, movement across runs the other way.
    signs = mirror.repeat(1, clips.shape[2] // 2).to(clips.device)
    return STILL + (cropped - STILL) * signs[:, None, :, None, None]


def _multi_scale(count: int) -> tuple[Tensor, Tensor]:
    """Each crop's sides as shares of the picture's, and its place from -1 to 1."""
    scales, places = (options[torch.randint(len(options), (count,))] for options in (_NEIGHBOURS, _PLACES))
    return _SCALES[scales], places


def _random_resized(count: int) -> tuple[Tensor, Tensor]:
    area, shape = torch.empty(count).uniform_(_LEAST_AREA, 1), _WIDEST ** torch.empty(count).uniform_(-1, 1)
    return torch.stack([area * shape, area / shape], 1).sqrt().clamp(max=1), torch.empty(count, 2).uniform_(-1, 1)
