"""The three entries of the Science4cast competition."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata
from sklearn.metrics import roc_auc_score

from linktrial import Graph, Span, feature_values, load_dataset
from linktrial_methods.baseline import Science4castBaseline
from linktrial_methods.degree_blend import DegreeBlend
from linktrial_methods.winner import Science4castWinner

NODES = 25
PAIRS = np.column_stack(np.triu_indices(NODES, 1)).astype(np.int32)


def random_graph(seed):
    rng = np.random.default_rng(seed)
    edges, times = rng.integers(NODES - 2, size=(90, 2)), rng.uniform(0, 20, 90)
    return Graph(NODES, edges, times, now=20, step=Span(days=1))


def between(graph, start, end):
    found = nx.empty_graph(NODES)
    found.add_edges_from(graph.edges[(graph.times >= start) & (graph.times < end)].tolist())
    found.remove_edges_from(list(nx.selfloop_edges(found)))
    return found


@pytest.mark.parametrize("seed", range(3))
def test_the_winners_features_equal_networkx(seed):
    graph = random_graph(seed)
    ours = {one.name: feature_values(one, graph, PAIRS) for one in Science4castWinner.features}
    assert len(ours) == 39
    now, half, two, era = (between(graph, *span) for span in ((0, 20), (0, 19.507), (0, 18), (5, 20)))

    def jaccard(snapshot):
        return np.array([value for *_, value in nx.jaccard_coefficient(snapshot, PAIRS.tolist())])

    def pagerank(snapshot):
        return NODES * np.array(list(nx.pagerank(snapshot, tol=1e-12, max_iter=1000).values()))

    growth = np.array([now.degree[node] - two.degree[node] for node in now])
    ranks = np.zeros(NODES)
    ranks[growth > 0] = (rankdata(growth[growth > 0]) - 0.5) / np.count_nonzero(growth)
    assert ours["growth-rank-2-j"] == pytest.approx(ranks[PAIRS[:, 1]])
    assert ours["jaccard-half"] == pytest.approx(jaccard(half))
    assert ours["jaccard-gain-era"] == pytest.approx(jaccard(now) - jaccard(era))
    assert ours["pagerank-gain-2-i"] == pytest.approx((pagerank(now) - pagerank(two))[PAIRS[:, 0]], abs=1e-6)


def test_the_winner_sees_no_node_id():
    graph, order = random_graph(0), np.random.default_rng(0).permutation(NODES)
    renamed = Graph(NODES, order[graph.edges], graph.times, now=20, step=graph.step)
    method = Science4castWinner()
    assert method.matrix(renamed, order[PAIRS]) == pytest.approx(method.matrix(graph, PAIRS), abs=1e-6)


@given(st.integers(0, 1000))
def test_degree_blend_equals_its_formula(seed):
    graph = random_graph(seed)
    time = (graph.times - graph.times.min()) / (20 - graph.times.min())
    weights = np.zeros((NODES, NODES))
    np.add.at(weights, tuple(graph.edges.T), 0.5 + (3 * (time - 0.5)) ** 6)
    weights += weights.T
    np.fill_diagonal(weights, 0)
    degree = weights.sum(axis=1)
    u, v = PAIRS[weights[tuple(PAIRS.T)] == 0].T
    paths, sums = (weights / np.log1p(degree).clip(1e-9) @ weights)[u, v], degree[u] + degree[v]
    expected = 0.95 * paths / paths.max() + 0.05 * sums / sums.max()
    pairs = np.column_stack([u, v])
    assert DegreeBlend().score(graph, pairs) == pytest.approx(expected)
    assert DegreeBlend().score(graph, pairs[:1]) == pytest.approx(expected[:1])


@pytest.mark.parametrize(
    ("kind", "settings"), [(Science4castWinner, {"trees": 40}), (Science4castBaseline, {"steps": 200})]
)
def test_an_entry_learns_and_survives_saving(kind, settings, tmp_path):
    problem = load_dataset("demo").problem()
    method, loaded = kind(kind.Config(**settings)), kind(kind.Config(**settings))
    method.fit(problem.training)
    scores = method.score(problem.graph, problem.rows.pairs)
    degrees = problem.graph.degree()[problem.rows.pairs].sum(axis=1)
    assert roc_auc_score(problem.rows.labels, scores) > roc_auc_score(problem.rows.labels, degrees)
    method.save(tmp_path)
    loaded.load(tmp_path)
    assert np.array_equal(loaded.score(problem.graph, problem.rows.pairs), scores)
