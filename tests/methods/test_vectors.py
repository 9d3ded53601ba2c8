import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array, random_array
from sklearn.utils.extmath import randomized_svd

from linktrial import sparse_product
from linktrial_methods.vectors import leading


def sparse(shape, density, seed):
    return random_array(shape, density=density, format="csr", dtype=np.float32, rng=seed)


@pytest.mark.parametrize("shape", [(5000, 5000), (900, 300), (300, 900)])
def test_leading_vectors_equal_scikit_learns(shape):
    matrix = sparse(shape, 0.01, 0)
    matrix = csr_array(matrix.multiply(1 / np.sqrt(1 + np.arange(shape[1], dtype=np.float32))))
    vectors, values = leading(matrix, 12)
    expected, expected_values, _ = randomized_svd(matrix, 12, n_iter=3, random_state=0)
    np.testing.assert_allclose(values, expected_values, rtol=1e-4)
    np.testing.assert_allclose(vectors, expected, atol=1e-3)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.integers(1, 30), st.integers(1, 30), st.integers(1, 30), st.integers(0, 99))
def test_a_matrix_of_low_rank_is_decomposed_exactly(rows, columns, rank, seed):
    rng = np.random.default_rng(seed)
    dense = (rng.integers(1, 3, (rows, rank)) @ rng.integers(1, 3, (rank, columns))).astype(np.float32)
    vectors, values = leading(csr_array(dense), 30)
    expected = np.linalg.svd(dense.astype(float), compute_uv=False)
    np.testing.assert_allclose(values, expected[expected > 1e-4 * expected[0]], atol=1e-5 * expected[0])
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(len(values)), atol=1e-2)
    np.testing.assert_allclose(vectors @ (vectors.T @ dense), dense, atol=1e-3 * expected[0])


@pytest.mark.parametrize(("rows", "width", "density"), [(9000, 7, 0.05), (3, 40, 1.0), (5, 3, 0.0)])
def test_sparse_product_equals_scipys(rows, width, density):
    matrix, vectors = sparse((rows, 50), density, 1), np.random.default_rng(2).normal(size=(50, width))
    np.testing.assert_allclose(sparse_product(matrix, vectors), matrix @ vectors, atol=1e-5)
    with pytest.raises(ValueError, match="Cannot multiply"):
        sparse_product(matrix, vectors[1:])
