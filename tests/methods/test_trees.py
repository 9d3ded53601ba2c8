import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linktrial import InputError
from linktrial_methods.trees import TreeSettings
from linktrial_methods.trees.forest import flatten, grow, margins


def grown(seed, rows=600, **settings):
    rng = np.random.default_rng(seed)
    matrix = rng.normal(size=(rows, 4)).astype(np.float32)
    matrix[:, 1] = matrix[:, 1].round()
    labels = matrix[:, 0] * matrix[:, 1] + matrix[:, 2] + rng.normal(size=rows) > 0
    config = TreeSettings(**{"trees": 12, "leaf_size": 5, "l2": 0, "column_share": 0.7} | settings)
    return matrix, grow(matrix, labels, config, seed)


@given(st.integers(0, 1000), st.integers(1, 7), st.sampled_from([2, 40, 10_000]), st.booleans())
def test_margins_equal_lightgbms(seed, depth, leaf_size, random_splits):
    matrix, booster = grown(seed, depth=depth, leaf_size=leaf_size, random_splits=random_splits)
    splits, leaves = flatten(booster)
    # Values on a threshold and just past it are where rounding to 32 bits would show.
    edges = splits["threshold"].ravel()
    edges = np.concatenate([edges, np.nextafter(edges, np.float32(np.inf)), np.zeros(1, np.float32)])
    rows = np.vstack([matrix, np.random.default_rng(seed).choice(edges[np.abs(edges) != 1e-35], (1500, 4))])
    rows[np.abs(rows) < 1e-30] = 0  # LightGBM reads such values as 0
    assert margins(splits, leaves, rows) == pytest.approx(booster.predict(rows, raw_score=True), abs=1e-12)


def test_no_trees_add_nothing():
    matrix, booster = grown(0, trees=0)
    assert not margins(*flatten(booster), matrix).any()


def test_threads_change_no_tree(monkeypatch):
    found = []
    for count in ("1", "2"):
        monkeypatch.setenv("LINKTRIAL_THREADS", count)
        matrix, booster = grown(0, rows=25_000, trees=5)
        found.append(margins(*flatten(booster), matrix))
    assert np.array_equal(*found)


def test_trees_that_do_not_fit_are_refused():
    matrix, booster = grown(0)
    splits, leaves = flatten(booster)
    for arguments in (
        (splits, leaves, matrix[:, :1]),
        (splits, leaves[:, :2], matrix),
        (leaves, leaves, matrix),
    ):
        with pytest.raises(InputError, match="damaged"):
            margins(*arguments)


def test_a_few_examples_still_grow_trees():
    matrix, booster = grown(0, rows=120, leaf_size=200)
    assert len(np.unique(margins(*flatten(booster), matrix))) > 10
