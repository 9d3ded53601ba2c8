"""Fits the network on batches that each come from one graph."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from linktrial import Array, Labels, Matrix, View, chunks, neural
from linktrial_methods.gnn.inputs import Inputs
from linktrial_methods.gnn.network import Network
from linktrial_methods.nets import batch_size


class Group(NamedTuple):
    view: View
    features: Matrix
    labels: Labels


def fit_network(groups: list[Group], config: Any, seed: int, device: str) -> Network:
    inputs = [Inputs.of(group.view, config) for group in groups]
    features = groups[0].features
    with neural.seeded(seed):
        network = Network(config, inputs[0].states.shape[1], inputs[0].topics.shape[1], features.shape[1])
    network.scale.fit(torch.from_numpy(features[:20_000]))
    network.to(neural.pick_device(device))
    size = batch_size(config.batch_size, sum(len(group.labels) for group in groups))
    batches = [(k, rows) for k, group in enumerate(groups) for rows in chunks(len(group.labels), size)]

    def loss(chosen: Array) -> Tensor:
        k, rows = batches[chosen[0]]
        view, features, labels = groups[k]
        nodes, ends = inputs[k].distinct(view.pairs[rows])
        logits = network(network.encode(inputs[k], nodes), ends, features[rows])
        return binary_cross_entropy_with_logits(logits, network.tensor(labels[rows].astype(np.float32)))

    schedule = neural.Schedule(config.epochs, 1, config.rate, config.weight_decay)
    neural.train(network, loss, len(batches), schedule, seed=seed)
    return network
