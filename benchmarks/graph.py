"""Graph kernels against their peers, on the rebuilt Science4cast graph.

python benchmarks/graph.py neighbours|columns|node2vec FOLDER --peers .venv-peers/bin/python

FOLDER holds edges.parquet (source, target, day) and rebuilt-2013.zip.
"""

import argparse
import os
import subprocess
import tempfile
import time
from dataclasses import asdict
from pathlib import Path

import networkx as nx
import numpy as np
import polars as pl
from scipy.sparse import coo_array
from scipy.sparse.linalg import eigsh
from sklearn.metrics import roc_auc_score

import linktrial
from linktrial import Graph, Node2vec, cache, ratio

NODES = 64_719


def timed(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def best_of(count, work):
    return min((timed(work) for _ in range(count)), key=lambda outcome: outcome[0])


def peer(python, job, **inputs):
    with tempfile.TemporaryDirectory() as folder:
        np.savez(f"{folder}/in.npz", **inputs)
        script = Path(__file__).with_name("peers.py")
        files = f"{folder}/in.npz", f"{folder}/out.npz"
        subprocess.run([python, script, job, *files, str(linktrial.threads())], check=True)
        return dict(np.load(files[1]))


def report(name, ours, others):
    print(f"{name}: linktrial {ours:.2f} s")
    for other, seconds in others.items():
        print(f"  {other} {seconds:.2f} s: {seconds / ours:.1f}x")


def neighbours(args):
    """Common neighbours of 1M random pairs of degree >= 10. No side's time includes building its graph."""
    graph = Graph(NODES, pl.read_parquet(args.folder / "edges.parquet").to_numpy()[:, :2])
    pairs = np.random.default_rng(0).choice(np.flatnonzero(graph.degree() >= 10), size=(1_100_000, 2))
    pairs = pairs[pairs[:, 0] != pairs[:, 1]][:1_000_000].astype(np.int32)
    adjacency, matrix = graph.adjacency(), graph.to_scipy().astype(np.float32)
    ours, counts = best_of(5, lambda: linktrial.common_neighbors(adjacency, pairs))
    blocks = np.array_split(pairs, 200)
    scipy, expected = best_of(
        2, lambda: [matrix[b[:, 0]].multiply(matrix[b[:, 1]]).sum(axis=1) for b in blocks]
    )
    networkit = peer(
        args.peers, "networkit", nodes=NODES, links=linktrial.key_pairs(graph.links()), pairs=pairs
    )
    assert np.array_equal(counts, np.concatenate(expected))
    assert counts.sum() == networkit["total"]
    report("common neighbours", ours, {"SciPy row products": scipy, "NetworKit": networkit["seconds"]})


def authors_columns(edges, pairs):
    """One year's 15 columns, with A @ A and NetworkX's Katz centrality."""
    edges = edges[edges[:, 0] != edges[:, 1]]
    a = coo_array((np.ones(len(edges)), tuple(edges.T)), shape=(NODES, NODES)).tocsr()
    a = (a + a.T).sign()
    square = a @ a
    (largest,), leading = eigsh(a, 1, which="LA")
    # A favour to NetworkX: from its own start it needs thousands of iterations.
    start = dict(enumerate(((largest + 1) * leading.sum() * leading[:, 0]).tolist()))
    katz = nx.katz_centrality(nx.from_scipy_sparse_array(a), 1 / (largest + 1), nstart=start)
    katz, degree, paths = np.array(list(katz.values())), a.sum(axis=1), square.sum(axis=1)
    (di, dj), (pi, pj) = degree[pairs.T], paths[pairs.T] / paths.max()
    common, top = square[pairs[:, 0], pairs[:, 1]], degree.max()
    divisors = di * dj, np.sqrt(di * dj), np.minimum(di, dj), np.maximum(di, dj), di + dj, di + dj - common
    first = [di / top, dj / top, di * dj / top**2, *katz[pairs.T], common / square.max()]
    return np.column_stack([*first, *(ratio(common, divisor) for divisor in divisors), pi, pj, pi * pj])


def columns(args):
    """The 45 network columns from the raw events. Our time includes writing them to the cache."""
    problem = linktrial.load_dataset("science4cast", args.folder / "rebuilt-2013.zip").problem()
    graph, pairs = problem.graph, problem.rows.pairs
    kind = linktrial.registry.methods.get("distance-mlp")
    method = kind(kind.Config(embedding_lags=0))

    def cold():
        cache.clear()
        return method.matrix(Graph(NODES, graph.edges, graph.times, now=graph.now), pairs)

    ours, matrix = best_of(3, cold)
    theirs, expected = timed(lambda: [authors_columns(graph.snapshot(lag).edges, pairs) for lag in range(3)])
    # NetworkX stops its Katz iteration early, hence the tolerance.
    assert np.allclose(matrix, np.stack(expected, axis=2).reshape(len(pairs), -1), rtol=1e-3, atol=1e-4)
    report("45 network columns", ours, {"SciPy A @ A and NetworkX Katz": theirs})


def node2vec(args):
    """Yearly snapshots at equal settings. Quality is on a held-out tenth of the latest's links."""
    graph = linktrial.load_dataset("science4cast", args.folder / "rebuilt-2013.zip").problem().graph
    links = [linktrial.key_pairs(graph.snapshot(lag).links()) for lag in range(args.years)]
    rng = np.random.default_rng(0)
    held = rng.random(len(links[0])) < 0.1
    positives, links[0] = rng.permuted(links[0][held], axis=1), links[0][~held]
    negatives = np.column_stack([positives[:, 0], rng.permutation(positives[:, 1])])  # the same degrees
    negatives = negatives[~graph.has_links(negatives) & (negatives[:, 0] != negatives[:, 1])]
    pairs = np.r_[positives, negatives]

    def quality(vectors):
        unit = ratio(vectors, np.linalg.norm(vectors, axis=1, keepdims=True))
        return roc_auc_score(np.arange(len(pairs)) < len(positives), linktrial.pair_products(unit, pairs))

    linktrial.embed([Graph(NODES, links[0][:50])], Node2vec())  # compile first
    ours, embeddings = timed(lambda: linktrial.embed([Graph(NODES, year) for year in links], Node2vec()))
    inputs = {f"links{lag}": year for lag, year in enumerate(links)} | asdict(Node2vec()) | {"nodes": NODES}
    peers = {name: peer(args.peers, name, **inputs) for name in ("fastnode2vec", "pecanpy")}
    report(f"node2vec, {args.years} snapshots", ours, {name: out["seconds"] for name, out in peers.items()})
    vectors = {"linktrial": embeddings[0].dense()} | {name: out["vectors"] for name, out in peers.items()}
    print("  cosine AUC:", ", ".join(f"{name} {quality(one):.4f}" for name, one in vectors.items()))


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (neighbours, columns, node2vec)}
    parser = argparse.ArgumentParser(description="Time the graph kernels against their peers.")
    parser.add_argument("job", choices=jobs)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--peers", default=".venv-peers/bin/python", help="a Python with benchmarks/peers.txt"
    )
    parser.add_argument("--years", type=int, default=2, help="snapshots for node2vec")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["LINKTRIAL_CACHE"] = scratch
        jobs[arguments.job](arguments)
