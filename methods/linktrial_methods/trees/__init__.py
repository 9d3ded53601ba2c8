"""Gradient-boosted trees, for the methods that use them."""

from linktrial import FeatureSettings, setting


class TreeSettings(FeatureSettings):
    """The examples, and the trees grown on them."""

    positives: int = setting(50_000, "Most links in a window.", ge=1)
    negatives: float = setting(1.5, "Non-links for each link.", gt=0, le=1000)
    trees: int = setting(300, "Boosting rounds.", low=50, high=1000, log=True, ge=0, le=100_000)
    rate: float = setting(0.05, "Learning rate.", low=0.01, high=0.2, log=True, gt=0, le=1)
    depth: int = setting(4, "Most splits from a root to a leaf.", low=2, high=6, ge=1, le=10)
    leaf_size: int = setting(
        200,
        "Fewest examples in a leaf, up to a twentieth of all.",
        low=20,
        high=2000,
        log=True,
        ge=1,
        le=10**9,
    )
    column_share: float = setting(0.3, "Share of the columns that a tree sees.", low=0.1, high=1, gt=0, le=1)
    l2: float = setting(100.0, "Penalty on the leaves' squared values.", low=1, high=1000, log=True, ge=0)
    random_splits: bool = setting(True, "Try one random threshold for each column.", choices=[True, False])
