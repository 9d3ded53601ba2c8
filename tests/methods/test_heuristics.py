import networkx as nx
import numpy as np
import pytest
from graphs import graphs
from hypothesis import given

from linktrial import registry

ORACLES = {
    "preferential-attachment": nx.preferential_attachment,
    "common-neighbors": lambda graph, pairs: [
        (u, v, len(nx.common_neighbors(graph, u, v))) for u, v in pairs
    ],
    "jaccard": nx.jaccard_coefficient,
    "adamic-adar": nx.adamic_adar_index,
    "resource-allocation": nx.resource_allocation_index,
}


@pytest.mark.parametrize("name", ORACLES)
@given(graphs())
def test_scores_equal_networkx(name, graph):
    pairs = np.column_stack(np.triu_indices(graph.n_nodes, 1))
    expected = [value for _, _, value in ORACLES[name](graph.to_networkx(), pairs.tolist())]
    assert registry.methods.get(name)().score(graph, pairs) == pytest.approx(expected)
