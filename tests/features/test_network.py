import networkx as nx
import numpy as np
import pytest
from graphs import NOW, all_pairs, dense, graphs
from hypothesis import given
from hypothesis import strategies as st

from linktrial import MONTH, YEAR, Column, FeatureSettings, Node2vec, View, embed, feature_values, registry
from linktrial.features.matrix import feature_matrix


def over(top, bottom):
    with np.errstate(all="ignore"):
        return np.where(bottom == 0, 0, np.asarray(top) / bottom)


def table_two(a):
    """Each feature as a dense nodes x nodes matrix, straight from its formula."""
    square, d = a @ a, a.sum(axis=1)
    i, j = np.meshgrid(d, d, indexing="ij")
    graph = nx.from_numpy_array(a)
    alpha = 1 / (np.linalg.eigvalsh(a).max() + 1)
    by_node = {
        "degree": over(d, d.max()),
        "two-hop": over(square.sum(axis=1), square.sum(axis=1).max()),
        "katz": list(nx.katz_centrality_numpy(graph, alpha, weight="weight").values()),
        "pagerank": np.array(list(nx.pagerank(graph, tol=1e-12, max_iter=1000).values())) * len(a),
    }
    expected = {
        "preferential-attachment": over(i * j, d.max() ** 2),
        "common-neighbors": over(square, square.max()),
        "leicht-holme-newman": over(square, i * j),
        "salton": over(square, np.sqrt(i * j)),
        "hub-promoted": over(square, np.minimum(i, j)),
        "hub-depressed": over(square, np.maximum(i, j)),
        "sorensen": over(square, i + j),
        "jaccard": over(square, i + j - square),
        "two-hop-attachment": np.outer(by_node["two-hop"], by_node["two-hop"]),
        "adamic-adar": a @ np.diag(over(1, np.log(np.maximum(d, 1)))) @ a,
        "resource-allocation": a @ np.diag(over(1, d)) @ a,
    }
    for name, values in by_node.items():
        expected[f"{name}-i"], expected[f"{name}-j"] = np.meshgrid(values, values, indexing="ij")
    return expected


@given(graphs(), st.booleans(), st.integers(0, 7), st.sampled_from(["year", "month"]))
def test_every_network_feature_equals_its_dense_formula(graph, repeats, lag, step):
    features = registry.features.scan()[0].values()
    columns = [Column(one, lag) for one in features if one.__module__ == "linktrial.features.network"]
    matrix = feature_matrix(
        columns, View(graph, all_pairs(graph), FeatureSettings(repeats=repeats, step=step), 0)
    )
    expected = table_two(dense(graph, repeats, {"year": YEAR, "month": MONTH}[step].shift(NOW, -lag)))
    assert len(columns) == len(expected)
    for column, values in zip(columns, matrix.T, strict=True):
        assert values == pytest.approx(expected[column.feature.name].ravel(), rel=1e-4, abs=1e-6), column.name


@given(graphs())
def test_embedding_features_equal_their_formulas(graph):
    pairs = all_pairs(graph)
    a, b = embed([graph], Node2vec(), seed=3)[0].dense().astype(float)[pairs.T]
    cosine = over((a * b).sum(axis=1), np.linalg.norm(a, axis=1) * np.linalg.norm(b, axis=1))
    assert feature_values("embedding-cosine", graph, pairs, seed=3) == pytest.approx(cosine, abs=1e-5)
    distance = ((a - b) ** 2).sum(axis=1) / 128
    assert feature_values("embedding-distance", graph, pairs, seed=3) == pytest.approx(distance, abs=1e-6)
