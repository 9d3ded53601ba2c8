"""Writes the large graph inputs of commands.py into the working folder.

python benchmarks/generate_graphs.py EDGES.parquet
"""

import pickle
import sys
from pathlib import Path

import numpy as np
import polars as pl

from linktrial import Graph

NODES = 64_719


def write_task(path, rows, count):
    """The rebuilt graph to 2016 with unlinked pairs. Real labels would lie past its end: these are drawn."""
    rng, graph = np.random.default_rng(2016), Graph(NODES, rows[:, :2])
    pairs = rng.integers(NODES, size=(count + count // 50, 2), dtype=np.int32)
    pairs = pairs[(pairs[:, 0] != pairs[:, 1]) & ~graph.has_links(pairs)][:count]
    chance = np.sqrt(graph.degree()[pairs].prod(axis=1))
    labels = rng.random(count) < 0.004 * chance / chance.mean()
    path.write_bytes(pickle.dumps([rows, pairs, labels.astype(np.int8), 2016, 3, 0, 1]))


def write_hub(path, neighbours):
    """A million synthetic edges, of which node 0 has `neighbours`."""
    rng = np.random.default_rng(0)
    edges = (150_000 * rng.random((1_000_000, 2)) ** 2).astype(int)
    edges[:neighbours] = np.column_stack([np.zeros(neighbours), np.arange(1, neighbours + 1)])
    years = rng.integers(2000, 2020, len(edges))
    pl.DataFrame({"source": edges[:, 0], "target": edges[:, 1], "year": years}).write_parquet(path)


if __name__ == "__main__":
    events = pl.read_parquet(sys.argv[1]).to_numpy()
    for millions in (1, 10):
        write_task(Path(f"{millions}M.pkl"), events, millions * 1_000_000)
    write_hub(Path("plain.parquet"), 0)
    write_hub(Path("hub.parquet"), 100_000)
