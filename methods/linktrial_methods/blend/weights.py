"""One scale for different methods' scores, and the weights that combine them."""

from statistics import NormalDist

import numpy as np

from linktrial import Array, Labels, Scores

_LEVELS = np.linspace(-3.0, 3.0, 61)


def reference_points(scores: Scores) -> Array:
    """The quantiles of non-links' scores that belong to each level of a standard normal."""
    shares = [NormalDist().cdf(level) for level in _LEVELS]
    return np.quantile(np.asarray(scores, float), shares)


def normal_scores(scores: Scores, points: Array) -> Scores:
    """Scores on the scale where non-links are standard normal. The order is kept, in the tails too."""
    distinct, which = np.unique(points, return_inverse=True)
    levels = np.bincount(which, _LEVELS) / np.bincount(which)
    scores = np.asarray(scores, float)
    beyond = (scores - scores.clip(points[0], points[-1])) / (np.ptp(points) or 1)
    return np.interp(scores, distinct, levels) + np.arcsinh(np.ptp(_LEVELS) * beyond)


def fit_weights(columns: Array, labels: Labels) -> Array:
    """Weights that add up to 1: a logistic regression in which no method may count against itself."""
    from scipy.optimize import minimize
    from scipy.special import expit

    count = columns.shape[1]
    design = np.column_stack([columns, np.ones(len(columns))])

    def loss(weights: Array) -> tuple[float, Array]:
        margins = design @ weights
        value = (np.logaddexp(0, margins) - labels * margins).sum() + weights @ weights / 2
        return value / len(labels), ((expit(margins) - labels) @ design + weights) / len(labels)

    bounds = [(0, None)] * count + [(None, None)]
    weights = minimize(loss, np.zeros(count + 1), jac=True, bounds=bounds, method="L-BFGS-B").x[:count]
    return weights / weights.sum() if weights.any() else np.full(count, 1 / count)
