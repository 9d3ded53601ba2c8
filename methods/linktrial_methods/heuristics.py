"""Methods that learn nothing."""

import linktrial
from linktrial import FeatureSettings, Graph, Method, Pairs, Scores, Settings, mix, pair_keys, setting


class Random(Method):
    """A random score for each pair: the floor of every board."""

    name = "random"

    def score(self, graph: Graph, pairs: Pairs) -> Scores:
        return mix(mix(pair_keys(pairs), self.seed)) / 2.0**64


class Heuristic(Method):
    """By default, scores with one feature."""

    feature: str

    class Config(Settings):
        repeats: bool = setting(False, "Count a pair's repeated events.", choices=[False, True])

    def score(self, graph: Graph, pairs: Pairs) -> Scores:
        return linktrial.feature_values(
            self.feature, graph, pairs, FeatureSettings(repeats=self.config.repeats)
        )


class PreferentialAttachment(Heuristic):
    """The product of the two degrees."""

    name = "preferential-attachment"

    def score(self, graph: Graph, pairs: Pairs) -> Scores:
        degree = graph.degree(self.config.repeats)
        return degree[pairs[:, 0]] * degree[pairs[:, 1]]


class CommonNeighbors(Heuristic):
    """The number of common neighbours."""

    name = "common-neighbors"

    def score(self, graph: Graph, pairs: Pairs) -> Scores:
        return linktrial.common_neighbors(graph.adjacency(self.config.repeats), pairs)


class Jaccard(Heuristic):
    """Common neighbours, over the neighbours of either node."""

    name = feature = "jaccard"


class AdamicAdar(Heuristic):
    """Common neighbours, each over the logarithm of its degree."""

    name = feature = "adamic-adar"


class ResourceAllocation(Heuristic):
    """Common neighbours, each over its degree."""

    name = feature = "resource-allocation"
