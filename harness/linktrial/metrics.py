"""Metrics with 95% intervals, over all pairs at once.

One rule for ties: equal scores are one group that no metric looks inside. A tied link and non-link count
half in AUC, a group enters average precision whole, and precision at k takes its share of the group.
"""

import math
from typing import NamedTuple

import numpy as np

from linktrial.arrays import Array, Labels, Scores, ratio

Z95 = 1.959963984540054
TOP_K = (10, 100, 1000)


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    error: float  # the standard error


class Ranking(NamedTuple):
    """Links and non-links by group, best scores first.

    Odd groups hold the pairs tied at each distinct score of a link (`levels`), and even groups the
    non-links in between. Every metric follows from these counts, so the scores are sorted only once.
    """

    levels: Array
    links: Array
    others: Array

    @classmethod
    def of(cls, scores: Scores, labels: Labels) -> "Ranking":
        levels, counts = np.unique(scores[labels], return_counts=True)
        rest = scores[~labels]
        rest.sort()
        bounds = np.column_stack([np.searchsorted(rest, levels), np.searchsorted(rest, levels, "right")])
        others = np.diff(bounds.ravel(), prepend=0, append=len(rest))
        links = np.zeros(len(others))
        links[1::2] = counts
        return cls(levels[::-1], links[::-1], others[::-1].astype(np.float64))


class Influence(NamedTuple):
    """A metric, and how much one more link or non-link in each group would move it."""

    value: float
    of_links: Array
    of_others: Array

    def estimate(self, links: Array, others: Array) -> Estimate:
        variance = 0.0
        for counts, influence in ((links, self.of_links), (others, self.of_others)):
            size = counts.sum()
            variance += (counts * influence**2).sum() * size / max(size - 1, 1)
        return _estimate(self.value, math.sqrt(variance), min(links.sum(), others.sum()))


def auc(ranking: Ranking) -> Influence:
    """The influences are DeLong's placement values, centred."""
    _, links, others = ranking
    beaten = 1 - (np.cumsum(others) - others / 2) / others.sum()
    beaten_by = (np.cumsum(links) - links / 2) / links.sum()
    value = float((links * beaten).sum() / links.sum())
    return Influence(value, (beaten - value) / links.sum(), (beaten_by - value) / others.sum())


def average_precision(ranking: Ranking) -> Influence:
    _, links, others = ranking
    seen = np.cumsum(links + others)
    precision = ratio(np.cumsum(links), seen)
    value = float((links * precision).sum() / links.sum())
    # A pair changes the precision of every link at or below it.
    gain, loss = (np.cumsum(ratio(links * part, seen)[::-1])[::-1] for part in (1 - precision, precision))
    return Influence(value, (precision + gain - value) / links.sum(), -loss / links.sum())


def confusion(predicted: Labels, labels: Labels) -> tuple[Array, Array]:
    """Links and non-links in two groups: predicted to link, and not."""
    hits, called, links = (np.count_nonzero(x) for x in (predicted & labels, predicted, labels))
    rest = len(labels) - links - called + hits
    return np.array([hits, links - hits], float), np.array([called - hits, rest], float)


def macro_f1(links: Array, others: Array) -> Influence:
    """The mean F1 of the two classes, from `confusion`."""
    right, wrong = np.array([links[0], others[1]]), links[1] + others[0]
    f1 = ratio(2 * right, 2 * right + wrong)
    gain, loss = ratio(1 - f1, 2 * right + wrong), -ratio(f1, 2 * right + wrong).sum() / 2
    return Influence(float(f1.mean()), np.array([gain[0], loss]), np.array([loss, gain[1]]))


def precision_at(ranking: Ranking, k: int) -> Estimate:
    _, links, others = ranking
    value = float(np.interp(k, np.cumsum(np.r_[0, links + others]), np.cumsum(np.r_[0, links]))) / k
    return Estimate(value, *_wilson(value, k), math.sqrt(max(value * (1 - value), 0) / k))


def _estimate(value: float, error: float, size: float) -> Estimate:
    """An interval on the logit scale, which stays within 0 and 1."""
    if not 1e-12 < value < 1 - 1e-12:
        # A perfect score has no spread in the sample, but is still no certainty.
        return Estimate(value, *_wilson(value, size), error)
    centre, reach = math.log(value / (1 - value)), Z95 * error / (value * (1 - value))
    low, high = ((1 + math.tanh((centre + side * reach) / 2)) / 2 for side in (-1, 1))
    return Estimate(value, min(low, value), max(high, value), error)


def _wilson(share: float, size: float) -> tuple[float, float]:
    pull = Z95**2 / size
    centre = (share + pull / 2) / (1 + pull)
    reach = math.sqrt(max(pull * share * (1 - share), 0) + pull**2 / 4) / (1 + pull)
    return min(max(centre - reach, 0.0), share), max(min(centre + reach, 1.0), share)


def evaluate(scores: Scores, labels: Array, threshold: float | None = None) -> dict[str, Estimate]:
    """Every metric, or none unless both classes occur. Macro-F1 calls a link at `score >= threshold`."""
    scores, labels = np.asarray(scores), np.asarray(labels, bool)
    if labels.all() or not labels.any():
        return {}
    ranking = Ranking.of(scores, labels)
    found = {
        "auc": auc(ranking).estimate(*ranking[1:]),
        "average_precision": average_precision(ranking).estimate(*ranking[1:]),
    }
    if threshold is not None:
        counts = confusion(scores >= np.float64(threshold), labels)
        found["macro_f1"] = macro_f1(*counts).estimate(*counts)
    return found | {f"precision_at_{k}": precision_at(ranking, k) for k in TOP_K if k <= len(scores)}
