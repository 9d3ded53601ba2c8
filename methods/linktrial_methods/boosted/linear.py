"""The logistic regression that the trees start from."""

import numpy as np

from linktrial import Array, InputError, Labels, Matrix, Scores, has_both, ratio


def fit_line(matrix: Matrix, labels: Labels, sizes: list[int], penalty: float) -> tuple[Array, Scores]:
    """The line (rows of lowest, highest and weight), and the examples' margins.

    Each group of `sizes` rows has an intercept of its own, since windows differ in their share of links.
    The margins include it; the line does not, as it moves no pair past another.
    """
    from sklearn.linear_model import LogisticRegression

    if not has_both(labels):
        raise InputError("There is nothing to learn from: the examples need both links and non-links.")
    mean, scale = matrix.mean(axis=0, dtype=float), matrix.std(axis=0, dtype=float)
    scale[scale < 1e-4] = 0  # constant but for rounding
    intercepts = np.repeat(3 * np.eye(len(sizes)), sizes, axis=0)
    design = np.hstack([(matrix - mean) * ratio(1, scale), intercepts])
    model = LogisticRegression(C=1 / penalty, solver="newton-cholesky").fit(design, labels)
    # A column may drift past what was seen, but one far outside must not decide a score alone.
    bounds = matrix.min(axis=0) - 2 * scale, matrix.max(axis=0) + 2 * scale
    return np.array([*bounds, ratio(model.coef_[0, : len(mean)], scale)]), model.decision_function(design)


def line_margins(line: Array, matrix: Matrix) -> Scores:
    # Column by column: a matrix product rounds a row differently according to its position.
    out = np.zeros(len(matrix))
    for values, (low, high, weight) in zip(matrix.T, line.T.tolist(), strict=True):
        out += values.clip(low, high) * weight
    return out
