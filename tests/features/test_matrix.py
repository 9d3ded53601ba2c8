import numpy as np
import pytest

from linktrial import Column, FeatureSettings, Graph, InputError, MethodError, feature
from linktrial.features.matrix import feature_matrix

PAIRS = np.array([[0, 1], [1, 2]], np.int32)


def test_a_column_is_computed_again_only_when_what_it_sees_changes(empty_cache):
    calls = []

    @feature("counted", cached=True)
    def counted(view):
        calls.append(view)
        return view.graph.degree()[view.pairs].sum(axis=1)

    def computes(edges=((0, 1),), pairs=PAIRS, seed=0, **settings):
        before = len(calls)
        feature_matrix([Column(counted)], Graph(3, edges), pairs, FeatureSettings(**settings), seed)
        return len(calls) > before

    assert computes()
    assert not computes()
    assert not computes(seed=1)
    assert computes(edges=[(0, 2)])
    assert computes(pairs=PAIRS[::-1])
    assert computes(repeats=True)


def test_a_faulty_or_unfit_feature_is_named():
    def matrix(one):
        return feature_matrix([Column(one)], Graph(3, []), PAIRS, FeatureSettings(), 0)

    with pytest.raises(MethodError, match="'holes' must give one finite number"):
        matrix(feature("holes")(lambda view: np.array([1, np.nan])))
    with pytest.raises(InputError, match="'wordy' needs texts"):
        matrix(feature("wordy", requires=["texts"])(lambda view: np.zeros(2)))
