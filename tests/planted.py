"""Quick plugins for the experiments' tests. They are copied to the working folder, and log to it."""

import os
import time
from pathlib import Path

import numpy as np

from linktrial import FeatureSettings, Method, feature, mix, pair_keys, progress, setting


def log(name, line):
    with Path(f"{name}.log").open("a") as file:
        file.write(f"{line}\n")


def hashed(view, salt):
    return np.sin((mix(pair_keys(view.pairs) + salt) % 1000).astype(float))


@feature("decisive", group="signal", cached=True)
def decisive(view):
    log("features", f"decisive {view.graph.fingerprint} {len(view.pairs)} {view.pairs.sum()}")
    return np.log1p(view.graph.degree()[view.pairs]).sum(axis=1)


@feature("useless", group="noise")
def useless(view):
    return hashed(view, 1)


@feature("=idle$_$", group="noise")
def idle(view):
    return hashed(view, 2)


class Planted(Method):
    """Least squares. Fit number N waits while a file `hold-N` exists, so that a test can kill it."""

    name = "planted"
    features = {decisive: 2, useless: 1, idle: 1}
    presets = {"noisy": {"blur": 0.9}, "wild": {"blur": 5.0, "shape": (9,)}}

    class Config(FeatureSettings):
        blur: float = setting(0.5, low=0.0, high=1.0)
        rounds: int = setting(3, low=3, high=5)
        shape: tuple[int, ...] = setting((1,), choices=[(1,), (2, 3)])
        cap: int | None = None
        fault: str = ""

    def fit(self, training):
        config = self.config
        print("chatter")
        log("started", os.getpid())
        hold = Path(f"hold-{len(Path('started.log').read_text().split())}")
        if hold.exists():
            log("held", os.getpid())
        while hold.exists():
            time.sleep(0.02)
        if config.fault == "crash":
            os._exit(9)
        if config.fault == "raise" or (config.fault == "sometimes" and config.blur > 0.5):
            raise ZeroDivisionError("planted")
        for step in range(config.rounds):
            progress.report(step, step - config.blur)
        matrix, labels = self.stack(training.examples(seed=self.seed))
        self.weights = np.linalg.lstsq(matrix - matrix.mean(axis=0), labels - labels.mean())[0]
        log("fits", f"{self.seed} {training.graph.now} {sorted(self.without)} {config.model_dump_json()}")
        log("threads", f"{os.environ.get('LINKTRIAL_THREADS')} {os.environ.get('OMP_NUM_THREADS')}")

    def score(self, graph, pairs):
        noise = np.cos((mix(pair_keys(pairs)) % 1000).astype(float))
        return self.matrix(graph, pairs) @ self.weights + 0.3 * self.config.blur * noise
