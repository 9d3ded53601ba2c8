"""How busy each node is, in numbers that mean the same in a small past snapshot as in today's."""

import numpy as np

from linktrial import Array, Graph, Matrix, Pairs, ratio

_HALF_LIVES = (0.25, 1.0, 4.0)  # in steps


def activity(graph: Graph) -> Matrix:
    """A row for each node: logs of its degrees and, with times, of its decayed activity and its age.

    A column's mean over the ends of the links is 0.
    """
    return graph.memo(activity, lambda: _activity(graph))


def _activity(graph: Graph) -> Matrix:
    degree = graph.degree()
    amounts = [degree + 0.5]
    if graph.directed:
        amounts += [np.bincount(end, minlength=graph.n_nodes) + 0.5 for end in graph.edges.T]
    if graph.times is not None:
        amounts += [values + 0.1 for values in _over_time(graph)]
    logs = np.log(np.column_stack(amounts))
    return ((logs - ratio(degree, degree.sum()) @ logs) / 2).astype(np.float32)


def _over_time(graph: Graph) -> list[Array]:
    """Events and moments at each half-life, and the ages of each node's first and last event.

    A node's events at one time are one moment: a paper counts once, however many concepts it has.
    """
    proper = graph.edges[:, 0] != graph.edges[:, 1]
    ages, when = np.unique(graph.age()[proper], return_inverse=True)
    keys = (graph.edges[proper].astype(np.int64) << 32) | when[:, None]
    moments, events = np.unique(keys, return_counts=True)
    node, age = moments >> 32, ages[moments & 0xFFFFFFFF]
    first, last = np.zeros((2, graph.n_nodes))
    np.maximum.at(first, node, age)
    last += first
    np.minimum.at(last, node, age)
    decays = [np.exp2(-age / half_life) for half_life in _HALF_LIVES]
    totals = [np.bincount(node, decay * worth, graph.n_nodes) for decay in decays for worth in (events, 1)]
    return [*totals, first, last]


def busier_first(graph: Graph, pairs: Pairs) -> Pairs:
    """In an undirected graph, each pair with the end that has more neighbours first."""
    if graph.directed:
        return pairs
    rank = np.argsort(np.lexsort((graph.degree(repeats=True), graph.degree())))
    return np.where((rank[pairs[:, 0]] < rank[pairs[:, 1]])[:, None], pairs[:, ::-1], pairs)
