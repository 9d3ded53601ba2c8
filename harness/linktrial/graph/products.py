"""Dot products between chosen rows of a matrix."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from linktrial.arrays import Array, Matrix, Pairs
from linktrial.graph.graph import checked_pairs
from linktrial.parallel import in_slices


def pair_products(vectors: Matrix, pairs: Pairs, others: Matrix | None = None) -> NDArray[np.float64]:
    """`vectors[u] @ others[v]` for each pair, without gathering the rows. `others` defaults to `vectors`."""
    vectors = np.ascontiguousarray(vectors, np.float32)
    seconds = vectors if others is None else np.ascontiguousarray(others, np.float32).reshape(vectors.shape)
    pairs = checked_pairs(pairs, len(vectors), "A pair")
    out = np.empty(len(pairs))
    in_slices(lambda start, stop: _products(vectors, seconds, pairs[start:stop], out[start:stop]), len(pairs))
    return out


@njit(cache=True, nogil=True, fastmath=True)
def _products(vectors: Array, others: Array, pairs: Array, out: Array) -> None:
    for k in range(len(pairs)):
        u, v = pairs[k, 0], pairs[k, 1]
        total = np.float32(0)
        for d in range(vectors.shape[1]):
            total += vectors[u, d] * others[v, d]
        out[k] = total
