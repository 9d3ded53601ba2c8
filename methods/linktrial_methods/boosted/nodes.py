"""Numbers that describe one node, on scales where a sum of them is a good forecast.

Amounts are logs, relative to those of the graph's busy nodes, so that they mean the same in a small
past snapshot as in today's.
"""

import numpy as np

from linktrial import Array, View, ratio, tfidf_vectors
from linktrial_methods.boosted import spaces
from linktrial_methods.boosted.history import history, trend
from linktrial_methods.boosted.links import matrices, neighbour_mean, strength
from linktrial_methods.vectors import powered_texts

Values = dict[str, Array]


def _relative(view: View, values: Array) -> Array:
    size = strength(view)
    return values - ratio(size @ values, size.sum())


def _amount(view: View, values: Array, floor: float) -> Array:
    return _relative(view, np.log(values + floor))


def structure(view: View) -> Values:
    degree = view.graph.degree()
    around = neighbour_mean(view, _amount(view, strength(view), 0.1))
    return {
        "linked": degree > 0,
        "log-degree": _amount(view, degree, 0.5),
        "neighbors-strength": around,
        "two-hop-strength": neighbour_mean(view, around),
    }


def directions(view: View) -> Values:
    return {f"{way}-degree": np.log1p(matrices(view)[way].sum(axis=1)) for way in ("out", "in")}


def activity(view: View) -> Values:
    past = history(view.graph)
    size = _relative(view, np.log((past.events + 1) / (past.moments + 1))) * (past.moments > 0)
    growth = neighbour_mean(view, _relative(view, trend(past)))
    return {
        "moments": np.log(past.moments + 0.5),
        "activity-fast": _amount(view, past.activity[0.25], 0.05),
        "activity-medium": _amount(view, past.activity[1], 0.05),
        "activity-slow": _amount(view, past.activity[4], 0.05),
        "recent-events": _amount(view, past.recent_events, 0.1),
        "recent-links": _amount(view, past.recent_links, 0.1),
        "first-seen": np.log(past.first_age + 0.1),
        "last-seen": np.log(past.last_age + 0.1),
        "moment-size": size,
        "novelty": np.log((past.novel_moments + 0.1) / (past.moments + 0.1)),
        "neighbors-growth": growth,
        "two-hop-growth": neighbour_mean(view, growth),
        "neighbors-seen-once": neighbour_mean(view, _relative(view, (past.moments == 1).astype(float))),
        "two-hop-moment-size": neighbour_mean(view, neighbour_mean(view, size)),
    }


def _among_word_sharers(view: View, values: Array) -> Array:
    """The mean value of the other linked nodes that use a node's words, shrunk towards that of all."""
    texts, linked = tfidf_vectors(view), (view.graph.degree() > 0).astype(np.float32)
    per_use = 1 / (texts.T @ linked + 2)
    itself = powered_texts(view, 2) @ per_use
    values = ((values - ratio(linked @ values, linked.sum())) * linked).astype(np.float32)
    return ratio(texts @ (per_use * (texts.T @ values)) - itself * values, texts.sum(axis=1))


def words(view: View) -> Values:
    assert view.graph.texts is not None
    texts, linked = tfidf_vectors(view), view.graph.degree() > 0
    uses = np.log1p(texts.T @ linked.astype(np.float32))
    return {
        "text-length": np.log1p([len(text) for text in view.graph.texts]),
        "text-words": np.log1p(np.diff(texts.indptr)),
        "words-use": _relative(view, ratio(texts @ uses, texts.sum(axis=1))),
        "words-strength": _among_word_sharers(view, np.log(strength(view) + 0.1)),
    }


def word_trends(view: View) -> Values:
    past = history(view.graph)
    return {
        "words-growth": _among_word_sharers(view, trend(past)),
        "words-age": _among_word_sharers(view, np.log(past.first_age + 0.5)),
    }


def _shape(view: View, space: str) -> Values:
    found = {}
    for role, profile in spaces.profiles(view, space).items():
        found[f"{space}-{role}-length"] = profile.lengths
        found[f"{space}-{role}-spread"] = spaces.spread(view, profile)
    return found


def spectral_shape(view: View) -> Values:
    return _shape(view, "spectral")


def topic_shape(view: View) -> Values:
    return _shape(view, "topic")
