"""A graph's links as weighted matrices, and the paths of two links between a pair."""

from typing import TYPE_CHECKING

import numpy as np

from linktrial import Adjacency, Array, Graph, View, common_neighbors, ratio
from linktrial_methods.boosted.history import history
from linktrial_methods.boosted.scratch import while_in_use

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@while_in_use
def weighted(view: View) -> Adjacency:
    """With times, a link weighs more if it is recent, repeated, or was one of few at its moment."""
    graph = view.graph
    if graph.times is None:
        return graph.adjacency()
    return Adjacency.from_links(graph.links(), graph.n_nodes, history(graph).link_weights)


@while_in_use
def strength(view: View) -> Array:
    return weighted(view).row_sums()


@while_in_use
def matrices(view: View) -> dict[str, "csr_array"]:
    """Each node's weighted neighbours: `near`, and in a directed graph also `out` and `in`."""
    found = {"near": weighted(view).to_scipy().astype(np.float32)}
    if view.graph.directed:
        arrows = _arrows(view.graph)
        found |= {"out": arrows, "in": arrows.T.tocsr()}
    return found


def _arrows(graph: Graph) -> "csr_array":
    from scipy.sparse import csr_array

    edges = graph.edges[graph.edges[:, 0] != graph.edges[:, 1]]
    arrows = csr_array((np.ones(len(edges), np.float32), edges.T), shape=(graph.n_nodes, graph.n_nodes))
    arrows.data[:] = 1
    return arrows


def neighbour_mean(view: View, values: Array) -> Array:
    return ratio(weighted(view).dot(values), strength(view))


def lift(view: View, power: float) -> Array:
    """The log of the weighted paths over their number by chance. A middle node counts strength ** -power."""
    size = strength(view)
    worth = ratio(1, size**power)
    by_chance = size[view.pairs[:, 0]] * size[view.pairs[:, 1]] * ratio(worth @ size**2, size.sum() ** 2)
    return np.log(ratio(common_neighbors(weighted(view), view.pairs, worth), by_chance) + 0.03)


def directed_paths(view: View, first: str, second: str) -> Array:
    """Resource allocation over the nodes that are a `first` neighbour of i and a `second` neighbour of j."""
    from scipy.sparse import vstack

    # The kernel compares any two rows, so j's row is looked up in a second matrix below the first.
    both, nodes = vstack([matrices(view)[first], matrices(view)[second]], "csr"), view.graph.n_nodes
    rows = Adjacency(both.indptr.astype(np.int64), both.indices.astype(np.int32))
    worth = np.tile(ratio(1, view.graph.degree()), 2)
    return np.sqrt(common_neighbors(rows, view.pairs + np.array([0, nodes], np.int32), worth))
