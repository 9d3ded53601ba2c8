"""The tree kernel against LightGBM's own prediction, on synthetic rows and with the same threads.

python benchmarks/trees.py
"""

import time

import numpy as np

from linktrial import threads
from linktrial_methods.trees import TreeSettings
from linktrial_methods.trees.forest import flatten, grow, margins

ROWS, COLUMNS, TRAINING_ROWS = 1_000_000, 56, 30_000


def main() -> None:
    rng = np.random.default_rng(0)
    matrix = rng.standard_normal((COLUMNS, ROWS), np.float32).T
    labels = matrix[:TRAINING_ROWS] @ rng.normal(size=COLUMNS) + rng.logistic(size=TRAINING_ROWS) > 0
    booster = grow(matrix[:TRAINING_ROWS], labels, TreeSettings(), seed=0)
    forest, by_rows = flatten(booster), np.ascontiguousarray(matrix)  # each side gets its best layout
    margins(*forest, matrix[:10])
    results = []
    for name, score in (
        ("linktrial", lambda: margins(*forest, matrix)),
        ("LightGBM", lambda: booster.predict(by_rows, raw_score=True, num_threads=threads())),
    ):
        wall, cpu = time.perf_counter(), time.process_time()
        results.append(score())
        print(f"{name}: {time.perf_counter() - wall:.2f} s, {time.process_time() - cpu:.2f} s of CPU")
    print(f"largest difference: {np.abs(results[0] - results[1]).max():.1e}")


if __name__ == "__main__":
    main()
