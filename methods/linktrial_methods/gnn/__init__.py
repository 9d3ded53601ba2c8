"""Message passing and pair features, in one network."""

from pathlib import Path

from linktrial import FeatureMethod, Graph, Matrix, Pairs, Scores, Training, View, setting
from linktrial_methods.nodes import busier_first

PATH_FEATURES = ("salton", "hub-promoted", "leicht-holme-newman", "resource-allocation")
TEXT_FEATURES = (
    *("tfidf-cosine", "mentions-i", "mentions-j"),
    *(f"tfidf-neighbors-{summary}-{end}" for summary in ("mean", "max") for end in "ij"),
)


class Gnn(FeatureMethod):
    """GraphSAGE on the nodes' activity and texts, joined with features of the pair."""

    name = "gnn"

    class Config(FeatureMethod.Config):
        windows: int = setting(2, "Past windows to learn from.", low=1, high=5, ge=1, le=100)
        layers: int = setting(2, "Rounds of message passing.", low=1, high=3, ge=0, le=10)
        neighbors: int = setting(10, "Most neighbours that a node hears from.", ge=1, le=10_000)
        width: int = setting(32, "Length of a node's state.", choices=[16, 32, 64], ge=1, le=4096)
        topics: int = setting(64, "Length of a text's topic vector.", ge=0, le=1024)
        dropout: float = setting(0.2, "Share of units dropped.", low=0.0, high=0.5, ge=0, lt=1)
        rate: float = setting(5e-3, "Peak learning rate.", low=5e-4, high=2e-2, log=True, gt=0)
        weight_decay: float = setting(1.0, "AdamW's weight decay.", low=1e-2, high=10.0, log=True, ge=0)
        batch_size: int = setting(1024, "Pairs in a step; fewer if there are under 100 batches.", ge=1)
        epochs: int = setting(4, "Passes over the examples.", low=1, high=8, ge=1)

    def declare(self, graph: Graph) -> tuple[str, ...]:
        return PATH_FEATURES + (TEXT_FEATURES if "texts" in graph.has else ())

    def matrix(self, graph: Graph, pairs: Pairs) -> Matrix:
        return super().matrix(graph, busier_first(graph, pairs))

    def fit(self, training: Training) -> None:
        from linktrial_methods.gnn.learning import Group, fit_network

        groups = []
        for group in self.examples(training):
            view = self._view(group.graph, group.pairs)
            groups.append(Group(view, self.matrix(group.graph, group.pairs), group.labels))
        self.network = fit_network(groups, self.config, self.seed, self.device)

    def score(self, graph: Graph, pairs: Pairs) -> Scores:
        from linktrial_methods.gnn.inputs import Inputs

        view = self._view(graph, pairs)
        return self.network.score(Inputs.of(view, self.config), view.pairs, self.matrix(graph, pairs))

    def _view(self, graph: Graph, pairs: Pairs) -> View:
        return View(graph, busier_first(graph, pairs), self.feature_settings(), self.seed)

    def save(self, folder: Path) -> None:
        from linktrial_methods.nets.storage import save_network

        save_network(self.network, folder)

    def load(self, folder: Path) -> None:
        from linktrial_methods.gnn.network import Network
        from linktrial_methods.nets.storage import load_network

        self.network = load_network(Network, self.config, folder, self.device)
