"""Methods that learn nothing."""

from linktrial import (
    FeatureSettings,
    Graph,
    Method,
    Pairs,
    Scores,
    Settings,
    feature_values,
    mix,
    pair_keys,
    setting,
)


class Random(Method):
    """A random score for each pair: the floor of every board."""

    name = "random"

    def score(self, graph: Graph, pairs: Pairs) -> Scores:
        return mix(mix(pair_keys(pairs), self.seed)) / 2.0**64


class Heuristic(Method):
    """Scores with the feature that has the method's name."""

    class Config(Settings):
        repeats: bool = setting(False, "Count a pair's repeated events.", choices=[False, True])

    def score(self, graph: Graph, pairs: Pairs) -> Scores:
        return feature_values(self.name, graph, pairs, FeatureSettings(repeats=self.config.repeats))


class PreferentialAttachment(Heuristic):
    """The product of the two degrees."""

    name = "preferential-attachment"


class CommonNeighbors(Heuristic):
    """The number of common neighbours."""

    name = "common-neighbors"


class Jaccard(Heuristic):
    """Common neighbours, over the neighbours of either node."""

    name = "jaccard"


class AdamicAdar(Heuristic):
    """Common neighbours, each over the logarithm of its degree."""

    name = "adamic-adar"


class ResourceAllocation(Heuristic):
    """Common neighbours, each over its degree."""

    name = "resource-allocation"
