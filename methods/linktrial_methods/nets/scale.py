"""Feature columns on a scale that a network can learn from."""

import torch
from torch import Tensor, nn


class Scale(nn.Module):
    """Most columns span orders of magnitude: they are linear below a knee, and logarithmic above."""

    knee: Tensor
    centre: Tensor
    spread: Tensor

    def __init__(self, columns: int) -> None:
        super().__init__()
        for name in ("knee", "centre", "spread"):
            self.register_buffer(name, torch.ones(columns))

    def fit(self, matrix: Tensor) -> None:
        if not matrix.numel():
            return
        sizes = torch.where(matrix == 0, torch.nan, matrix.abs())
        self.knee = sizes.nanquantile(0.1, dim=0).nan_to_num(1.0)
        compressed = self._compress(matrix)
        spread = compressed.std(dim=0, correction=0)
        self.centre, self.spread = compressed.mean(dim=0), torch.where(spread > 1e-6, spread, 1.0)

    def _compress(self, matrix: Tensor) -> Tensor:
        return (matrix.abs() / self.knee + 1).log_().copysign_(matrix)

    def forward(self, matrix: Tensor) -> Tensor:
        return self._compress(matrix).sub_(self.centre).div_(self.spread)
