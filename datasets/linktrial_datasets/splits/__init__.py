"""How a graph that comes without test pairs is split: by time, or by a random holdout."""

from linktrial_datasets.splits.by_time import forecast
from linktrial_datasets.splits.network import Network
from linktrial_datasets.splits.random_holdout import holdout

__all__ = ["Network", "forecast", "holdout"]
