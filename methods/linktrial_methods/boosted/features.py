"""The features of `boosted`, and which of them a graph can give. Their code loads on first use."""

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from linktrial import Feature, Scores, View, feature

# By the function in `nodes` that computes them.
_NODE_VALUES = {
    "structure": {
        "linked": "Whether the node has a link",
        "log-degree": "Distinct neighbours",
        "neighbors-strength": "How busy the node's neighbours are",
        "two-hop-strength": "How busy their neighbours are",
    },
    "directions": {"out-degree": "Links from the node", "in-degree": "Links to the node"},
    "activity": {
        "moments": "Distinct times at which the node was active",
        "activity-fast": "Moments, with a half-life of a quarter step",
        "activity-medium": "Moments, with a half-life of one step",
        "activity-slow": "Moments, with a half-life of four steps",
        "recent-events": "Events, with a half-life of two steps",
        "recent-links": "New links, with a half-life of one step",
        "first-seen": "Steps since the node's first event",
        "last-seen": "Steps since the node's last event",
        "moment-size": "Events in a moment",
        "novelty": "The share of the node's activity that made new links",
        "neighbors-growth": "How fast the node's neighbours are growing",
        "two-hop-growth": "How fast their neighbours are growing",
        "neighbors-seen-once": "The share of the neighbours that were active only once",
        "two-hop-moment-size": "Events in a moment, two links away",
    },
    "words": {
        "text-length": "Characters in the text",
        "text-words": "Distinct words in the text",
        "words-use": "How many linked nodes use the node's words",
        "words-strength": "How busy the other nodes are that use its words",
    },
    "word_trends": {
        "words-growth": "How fast the other nodes grow that use its words",
        "words-age": "How old the other nodes are that use its words",
    },
}
_REQUIRES = {"activity": ["times"], "text": ["texts"], "topic": ["texts"], "wording": ["texts"]}


def _made(name: str, group: str, doc: str, compute: Callable[[View], Scores], **options: Any) -> Feature:
    compute.__doc__ = f"{doc}."
    options.setdefault("requires", _REQUIRES.get(group, []))
    return feature(name, group=group, **options)(compute)


def _of_ends(
    source: str, group: str, docs: dict[str, str] | None = None, **options: Any
) -> Iterator[Feature]:
    def of_end(name: str, doc: str, end: int) -> Feature:
        def compute(view: View) -> Scores:
            from linktrial_methods.boosted import nodes

            values = view.graph.memo((nodes, source, view.settings), lambda: getattr(nodes, source)(view))
            return values[name][view.pairs[:, end]]

        return _made(f"{name}-{'ij'[end]}", group, doc, compute, cached=False, **options)

    return (of_end(name, doc, end) for name, doc in (docs or _NODE_VALUES[source]).items() for end in (0, 1))


def _common(view: View) -> Scores:
    from linktrial import common_neighbors

    return common_neighbors(view.graph.adjacency(), view.pairs)


@feature("log-common-neighbors", group="paths")
def _log_common(view: View) -> Scores:
    """Common neighbours."""
    return np.log1p(view.shared(_common))


@feature("root-salton", group="paths")
def _root_salton(view: View) -> Scores:
    """Common neighbours, over the geometric mean of the degrees."""
    degree = view.graph.degree().clip(1)
    return np.sqrt(view.shared(_common) / np.sqrt(degree[view.pairs[:, 0]] * degree[view.pairs[:, 1]]))


def _lift(name: str, power: float, doc: str) -> Feature:
    def compute(view: View) -> Scores:
        from linktrial_methods.boosted.links import lift

        return lift(view, power)

    return _made(name, "paths", doc, compute)


def _directed_paths(first: str, second: str) -> Feature:
    def compute(view: View) -> Scores:
        from linktrial_methods.boosted.links import directed_paths

        return directed_paths(view, first, second)

    doc = f"Nodes that are {first}-neighbours of i and {second}-neighbours of j"
    return _made(f"paths-{first}-{second}", "paths", doc, compute)


def _cosine(space: str, first: str, second: str) -> Feature:
    def compute(view: View) -> Scores:
        from linktrial import pair_products
        from linktrial_methods.boosted.spaces import profiles

        found = profiles(view, space)
        return pair_products(found[first].directions, view.pairs, found[second].directions)

    doc = f"The cosine between the {first} {space} vector of i and the {second} one of j"
    return _made(f"{space}-{first}-{second}", space, doc, compute)


@feature("topic-match", group="topic", requires=["texts"])
def _match(view: View) -> Scores:
    """How well the two nodes' topics fit the way in which topics link."""
    from linktrial import pair_products
    from linktrial_methods.boosted.spaces import matched

    sources, targets = matched(view)
    return pair_products(sources.directions, view.pairs, targets.directions)


@feature("topic-match-size", group="topic", requires=["texts"])
def _match_size(view: View) -> Scores:
    """topic-match, scaled by how pronounced both nodes' topics are."""
    from linktrial_methods.boosted.spaces import matched

    sources, targets = matched(view)
    sizes = sources.lengths[view.pairs[:, 0]] * targets.lengths[view.pairs[:, 1]]
    return np.arcsinh(_match.compute(view) * sizes)


def _space(space: str, directed: bool) -> Iterator[Feature]:
    roles = ["own", "out", "in"] if directed else ["own", "near", "far"]
    for first, second in itertools.product(roles, roles):
        if first == second or "far" not in (first, second):
            yield _cosine(space, first, second)
    if not directed:
        yield _cosine(space, "middle", "far")  # an odd number of links apart, as in a bipartite graph
    if space != "wording":
        docs = {f"{space}-{role}-length": f"The length of the {role} {space} vector" for role in roles[1:]}
        docs |= {f"{space}-{role}-spread": f"The usual size of {role} {space} cosines" for role in roles}
        yield from _of_ends(f"{space}_shape", space, docs)


@functools.cache
def features_for(has: frozenset[str], directed: bool) -> list[Feature | str]:
    found: list[Feature | str] = [
        *_of_ends("structure", "degrees"),
        _log_common,
        _root_salton,
        _lift("path-lift", 0, "Weighted common neighbours, over their number by chance"),
        _lift("rare-path-lift", 1, "path-lift, where a busy neighbour counts for less"),
        *_space("spectral", directed),
    ]
    if directed:
        found += _of_ends("directions", "degrees")
        found += itertools.starmap(_directed_paths, itertools.product(["out", "in"], repeat=2))
    if "times" in has:
        found += _of_ends("activity", "activity")
    if "texts" in has:
        found += [
            "tfidf-cosine",
            "mentions-i",
            "mentions-j",
            "tfidf-neighbors-max-i",
            "tfidf-neighbors-max-j",
        ]
        found += [*_of_ends("words", "text"), *_space("topic", directed), _match, _match_size]
        found += _space("wording", directed)
    if has >= {"times", "texts"}:
        found += _of_ends("word_trends", "text", requires=has)
    return found
