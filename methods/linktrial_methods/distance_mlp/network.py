"""The MLP, with the scaling of its inputs."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from linktrial import Labels, Matrix, Scores, neural

_LEAST_BATCHES = 100  # so that a small dataset still gets enough steps


class Network(nn.Module):
    knee: Tensor
    centre: Tensor
    spread: Tensor

    def __init__(self, inputs: int, config: Any) -> None:
        super().__init__()
        self.scaled = config.scale == "log"
        self.layers = neural.mlp(inputs, config.hidden, config.dropout)
        for name in ("knee", "centre", "spread"):
            self.register_buffer(name, torch.ones(inputs))

    def fit_scale(self, matrix: Tensor) -> None:
        """Most columns span orders of magnitude: they are linear below a knee, and logarithmic above."""
        sizes = torch.where(matrix == 0, torch.nan, matrix.abs())
        self.knee = sizes.nanquantile(0.1, dim=0).nan_to_num(1.0)
        compressed = self._compress(matrix)
        spread = compressed.std(dim=0, correction=0)
        self.centre, self.spread = compressed.mean(dim=0), torch.where(spread > 1e-6, spread, 1.0)

    def _compress(self, matrix: Tensor) -> Tensor:
        return (matrix.abs() / self.knee + 1).log_().copysign_(matrix)

    def scale(self, matrix: Tensor) -> Tensor:
        return self._compress(matrix).sub_(self.centre).div_(self.spread) if self.scaled else matrix

    def score(self, matrix: Matrix) -> Scores:
        device = self.centre.device
        inputs = torch.from_numpy(matrix)
        return neural.infer(lambda rows: self.layers(self.scale(inputs[rows].to(device)))[:, 0], len(matrix))


def fit_network(matrix: Matrix, labels: Labels, config: Any, seed: int, device_name: str) -> Network:
    device = neural.pick_device(device_name)
    order = np.random.default_rng(seed).permutation(len(labels))
    inputs = torch.from_numpy(np.ascontiguousarray(matrix)[order])
    targets = torch.from_numpy(labels[order]).float().to(device)
    with neural.seeded(seed):
        network = Network(matrix.shape[1], config)
    network.fit_scale(inputs[:20_000])
    inputs = network.to(device).scale(inputs.to(device))
    size = len(labels) - int(config.holdout * len(labels))

    def loss(rows: Any) -> Tensor:
        return binary_cross_entropy_with_logits(network.layers(inputs[rows])[:, 0], targets[rows])

    batch_size = min(config.batch_size, max(16, size // _LEAST_BATCHES))
    schedule = neural.Schedule(
        config.epochs, batch_size, config.rate, config.weight_decay, config.decay, config.patience
    )
    validate = (lambda: -float(loss(slice(size, None)))) if size < len(labels) else None
    neural.train(network, loss, size, schedule, seed=seed, validate=validate)
    return network
