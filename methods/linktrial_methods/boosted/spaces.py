"""Vectors for the nodes, from the links and from the texts, in which a likely pair lies close."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from linktrial import Array, Matrix, View, ratio, tfidf_vectors
from linktrial_methods.boosted.links import matrices, strength
from linktrial_methods.boosted.scratch import while_in_use

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_MOST_VALUES = 2**25  # in one matrix of vectors: the vectors of a large graph are shorter
_MOST_TEXTS, _MOST_WORDS = 20_000, 50_000  # that the topics are found from


class Profile(NamedTuple):
    directions: Matrix  # of unit length, or zero
    lengths: Array  # for a mean over neighbours, how well they agree


def _profile(vectors: Matrix) -> Profile:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    # The small term keeps rounding noise from becoming a direction.
    return Profile(vectors / (lengths[:, None] + 1e-5), lengths)


def _width(view: View, wanted: int) -> int:
    return min(wanted, max(16, _MOST_VALUES // view.graph.n_nodes))


def _shares(weights: Array) -> Array:
    return ratio(weights, weights.sum()).astype(np.float32)


def _centred(vectors: Matrix, weights: Array) -> Matrix:
    """Less the weighted mean. A node without a vector stays without."""
    return np.where(vectors.any(axis=1, keepdims=True), vectors - _shares(weights) @ vectors, 0)


def _mean(matrix: "csr_array", vectors: Matrix, doubt: float = 0.0) -> Matrix:
    """Each row's weighted mean of the vectors, shrunk as if `doubt` more were zero."""
    return (matrix @ vectors) * ratio(1, matrix.sum(axis=1) + doubt).astype(np.float32)[:, None]


def _leading(matrix: "csr_array", count: int) -> tuple[Matrix, Array]:
    """The leading left singular vectors and their values, without those of value zero."""
    from sklearn.utils.extmath import randomized_svd

    if not matrix.nnz:
        return np.zeros((matrix.shape[0], 1), np.float32), np.ones(1, np.float32)
    vectors, values, _ = randomized_svd(matrix, min(count, *matrix.shape), n_iter=3, random_state=0)
    real = values > 1e-4 * values[0]
    return vectors[:, real], values[real]


def _spectral(view: View) -> Matrix:
    """Eigenvectors of the normalised links. Adding the mean strength keeps tiny components from leading."""
    size = strength(view)
    linked = np.flatnonzero(size)
    scale = ((size[linked] + ratio(size.sum(), len(linked))) ** -0.5).astype(np.float32)
    links = matrices(view)["near"][linked][:, linked]
    links.data *= np.repeat(scale, np.diff(links.indptr)) * scale[links.indices]
    found, _ = _leading(links, _width(view, 64))
    vectors = np.zeros((len(size), found.shape[1]), np.float32)
    vectors[linked] = found
    return vectors


def powered_texts(view: View, power: float) -> "csr_array":
    """SciPy's own `power` would sort the shared TF-IDF rows in place."""
    texts = tfidf_vectors(view)
    return type(texts)((texts.data**power, texts.indices, texts.indptr), shape=texts.shape)


def topics(view: View) -> Matrix:
    """Latent semantic analysis of the texts."""

    def compute() -> Matrix:
        texts = powered_texts(view, 0.5)
        sample = texts[:: 1 + view.graph.n_nodes // _MOST_TEXTS]
        words = np.argsort(-np.bincount(sample.indices, minlength=texts.shape[1]), kind="stable")[
            :_MOST_WORDS
        ]
        sample = sample[:, words]
        sample = sample.multiply(ratio(1, np.sqrt(sample.power(2).sum(axis=1))).astype(np.float32)[:, None])
        found, values = _leading(sample.T.tocsr(), _width(view, 160))
        basis = np.zeros((texts.shape[1], len(values)), np.float32)
        basis[words] = found / np.sqrt(values)
        return texts @ basis

    assert view.graph.texts is not None
    return view.graph.texts.memo((topics, view.settings.clean), compute)


def _wording(view: View) -> Matrix:
    """Where in the graph the nodes lie that use a node's words. It places a node that has few links."""
    texts, trust = tfidf_vectors(view), np.sqrt(strength(view)).astype(np.float32)
    words = texts.T @ (profiles(view, "spectral")["own"].directions * trust[:, None])
    return texts @ (words / (texts.T @ trust + trust.mean() + 1e-9)[:, None])


@while_in_use
def profiles(view: View, space: str) -> dict[str, Profile]:
    """A node's `own` vector in a space, and the mean over its `out` and `in` links, or 1 to 3 links away."""
    vectors = {"spectral": _spectral, "topic": topics, "wording": _wording}[space](view)
    links, size = matrices(view), strength(view)
    own = _centred(_profile(vectors).directions, size)
    if view.graph.directed:
        found = {"own": own, "out": _mean(links["out"], own, 2), "in": _mean(links["in"], own, 2)}
    else:
        near = _mean(links["near"], own)
        middle = _mean(links["near"], near)
        found = {"own": own, "near": near, "middle": middle, "far": _mean(links["near"], middle)}
    return {role: _profile(vectors) for role, vectors in found.items()}


def spread(view: View, profile: Profile) -> Array:
    """The root mean square cosine with the end of a random link: the scale for reading a node's cosines."""
    rows = profile.directions
    moments = (rows.T * _shares(strength(view))) @ rows
    return np.sqrt(np.einsum("ij,ij->i", rows @ moments, rows).clip(0))


@while_in_use
def matched(view: View) -> tuple[Profile, Profile]:
    """The nodes as sources and as targets, by canonical correlation of the topics at the links' two ends."""
    own, *others = (found.directions * found.lengths[:, None] for found in profiles(view, "topic").values())
    vectors = np.hstack([own, sum(others) if view.graph.directed else others[0]])
    links = matrices(view)["out" if view.graph.directed else "near"]
    sources = _whitened(vectors, links.sum(axis=1))
    targets = _whitened(vectors, links.sum(axis=0)) if view.graph.directed else sources
    left, values, right = np.linalg.svd(sources.T @ (links @ targets) / max(float(links.sum()), 1e-9))
    keep = _width(view, 96)
    return _profile(sources @ (left * values)[:, :keep]), _profile(targets @ (right.T * values)[:, :keep])


def _whitened(vectors: Matrix, weights: Array) -> Matrix:
    vectors = _centred(vectors, weights)
    variances, axes = np.linalg.eigh((vectors.T * _shares(weights)) @ vectors)
    return vectors @ (axes / np.sqrt(np.abs(variances) + 0.3 * variances.mean() + 1e-9))
