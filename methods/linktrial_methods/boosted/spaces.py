"""Vectors for the nodes, from the links and from the texts, in which a likely pair lies close."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from linktrial import Array, Matrix, View, ratio, sparse_product, tfidf_vectors
from linktrial_methods.boosted.links import matrices, strength
from linktrial_methods.boosted.scratch import while_in_use
from linktrial_methods.vectors import leading, topics, width

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Profile(NamedTuple):
    directions: Matrix  # of unit length, or zero
    lengths: Array  # for a mean over neighbours, how well they agree


def _lengths(vectors: Matrix) -> Array:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))


def _profile(vectors: Matrix) -> Profile:
    """Takes over the array."""
    lengths = _lengths(vectors)
    vectors /= lengths[:, None] + 1e-5  # the small term keeps rounding noise from becoming a direction
    return Profile(vectors, lengths)


def _shares(weights: Array) -> Array:
    return ratio(weights, weights.sum()).astype(np.float32)


def _centred(vectors: Matrix, weights: Array) -> Matrix:
    """Less the weighted mean, in place. A node without a vector stays without."""
    without = _lengths(vectors) == 0
    vectors -= _shares(weights) @ vectors
    vectors[without] = 0
    return vectors


def _mean(matrix: "csr_array", vectors: Matrix, doubt: float = 0.0) -> Matrix:
    """Each row's weighted mean of the vectors, shrunk as if `doubt` more were zero."""
    sums = sparse_product(matrix, vectors)
    sums *= ratio(1, matrix.sum(axis=1) + doubt).astype(np.float32)[:, None]
    return sums


def _spectral(view: View) -> Matrix:
    """Eigenvectors of the normalised links. Adding the mean strength keeps tiny components from leading."""
    size = strength(view)
    linked = np.flatnonzero(size)
    scale = ((size[linked] + ratio(size.sum(), len(linked))) ** -0.5).astype(np.float32)
    links = matrices(view)["near"][linked][:, linked]
    links.data *= np.repeat(scale, np.diff(links.indptr)) * scale[links.indices]
    found, _ = leading(links, width(view.graph, 64))
    vectors = np.zeros((len(size), found.shape[1]), np.float32)
    vectors[linked] = found
    return vectors


def word_users(view: View) -> "csr_array":
    """The TF-IDF matrix with a row for each word."""
    assert view.graph.texts is not None
    return view.graph.texts.memo((word_users, view.settings.clean), lambda: tfidf_vectors(view).T.tocsr())


def _wording(view: View) -> Matrix:
    """Where in the graph the nodes lie that use a node's words. It places a node that has few links."""
    users, trust = word_users(view), np.sqrt(strength(view)).astype(np.float32)
    words = sparse_product(users, profiles(view, "spectral")["own"].directions * trust[:, None])
    words /= (users @ trust + trust.mean() + 1e-9)[:, None]
    return sparse_product(tfidf_vectors(view), words)


@while_in_use
def profiles(view: View, space: str) -> dict[str, Profile]:
    """A node's `own` vector in a space, and the mean over its `out` and `in` links, or 1 to 3 links away."""
    vectors = (
        topics(view).copy() if space == "topic" else {"spectral": _spectral, "wording": _wording}[space](view)
    )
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
    left, values, right = np.linalg.svd(
        sources.T @ sparse_product(links, targets) / max(float(links.sum()), 1e-9)
    )
    keep = width(view.graph, 96)
    return _profile(sources @ (left * values)[:, :keep]), _profile(targets @ (right.T * values)[:, :keep])


def _whitened(vectors: Matrix, weights: Array) -> Matrix:
    vectors = _centred(vectors.copy(), weights)
    variances, axes = np.linalg.eigh((vectors.T * _shares(weights)) @ vectors)
    return vectors @ (axes / np.sqrt(np.abs(variances) + 0.3 * variances.mean() + 1e-9))
