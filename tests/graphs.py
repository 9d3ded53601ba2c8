"""Random graphs for property tests, and dense matrices to check them against."""

import numpy as np
from hypothesis import strategies as st

from linktrial import YEAR, Graph

NOW = YEAR.shift(0.0, 6)


@st.composite
def graphs(draw):
    """Six years of events with repeats, loops, both directions and nodes that have no edge."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    nodes, events = draw(st.integers(2, 25)), draw(st.integers(0, 150))
    edges = rng.integers(nodes, size=(events, 2))
    return Graph(nodes + 2, edges, rng.integers(NOW, size=events), now=NOW)


def dense(graph, repeats=False, before=np.inf):
    matrix = np.zeros((graph.n_nodes, graph.n_nodes))
    for (u, v), time in zip(graph.edges, graph.times, strict=True):
        if u != v and time < before:
            matrix[u, v] += 1
            matrix[v, u] += 1
    return matrix if repeats else np.sign(matrix)


def all_pairs(graph):
    return np.argwhere(np.ones((graph.n_nodes, graph.n_nodes))).astype(np.int32)


def history(seed=0, nodes=150, years=9, events=2500):
    """Raw events of a graph whose active nodes stay active."""
    rng = np.random.default_rng(seed)
    activity = rng.lognormal(size=nodes)
    edges = rng.choice(nodes, size=(events, 2), p=activity / activity.sum())
    return edges, rng.integers(YEAR.shift(0.0, years), size=events).astype(float)
