"""Times whole commands, start-up included, and prints Markdown rows.

python benchmarks/commands.py demo|real|full|scale FOLDER [--only WORD ...]

FOLDER holds science4cast/ and edge-lists/. Each group starts with an empty cache and compiled kernels.
"""

import argparse
import json
import os
import pickle
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

BIN = Path(sys.executable).parent
REBUILT = "--dataset science4cast --data data/science4cast/rebuilt-2013.zip"
CORPUS = (
    "--dataset corpus --data data/science4cast/papers.parquet "
    "--option concepts=data/science4cast/concepts.txt --option match=substring"
)
GRAPH_METHODS = (
    *("adamic-adar", "degree-blend", "science4cast-baseline", "science4cast-winner"),
    *("boosted", "blend", "gnn", "distance-mlp", "embedding-transformer"),
)


class Timer:
    def __init__(self, only):
        self.only, self.last_run = only, None

    def wants(self, label):
        return not self.only or any(word in label for word in self.only)

    def __call__(self, label, command, cold=False):
        """Run `bench COMMAND`, in which RUN stands for the latest run."""
        if not self.wants(label):
            return
        if cold:
            shutil.rmtree(os.environ["LINKTRIAL_CACHE"], ignore_errors=True)
        words = shlex.split(command.replace("RUN", str(self.last_run)))
        line = [sys.executable, *words[1:]] if words[0] == "python" else [BIN / "bench", *words]
        start = time.perf_counter()
        with subprocess.Popen(line + ["--json"] * (words[0] == "run"), stdout=subprocess.PIPE) as process:
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        seconds, score = time.perf_counter() - start, "" if status == 0 else "failed"
        if words[0] == "run" and status == 0:
            record = json.loads(output)
            self.last_run, metric = record["run_id"], record["about"]["metric"]
            score = f"{metric} {record['metrics'][metric]:.4f}" if record["metrics"] else ""
        gigabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
        print(f"| {label} | {seconds:.2f} s | {gigabytes:.2f} GB | {score} |", flush=True)


def uses_of_a_run(timed, name, dataset):
    timed(f"submit, {name}", "submit RUN --out submission.out")
    timed(f"score, {name}", f"score submission.out {dataset}")
    timed(f"audit, {name}", f"audit {dataset}")


def demo(timed):
    for command in (
        "--help",
        "list",
        "data info demo",
        "cache info",
        "new-method mine",
        "check --method mine",
    ):
        timed(command, command)
    timed("Python, jaccard", "python -c \"import linktrial; linktrial.run('jaccard', 'demo')\"")
    for method in ("tfidf-cosine", *GRAPH_METHODS):
        timed(method, f"run --method {method} --dataset demo", cold=True)
    timed("mine", "run --method mine --dataset demo")
    uses_of_a_run(timed, "mine", "--dataset demo")
    for command in ("explain RUN", "predict RUN", "compare RUN RUN", "leaderboard --out board"):
        timed(command.split()[0], command)
    timed("tune, 30 trials", "tune --method mine --dataset demo")
    timed("ablate", "ablate --method mine --dataset demo")


def real(timed):
    for method in GRAPH_METHODS:
        timed(method, f"run --method {method} {REBUILT}", cold=True)
        if method == "distance-mlp":
            timed("distance-mlp, warm", f"run --method {method} {REBUILT}")
            timed("explain, distance-mlp", "explain RUN")
            uses_of_a_run(timed, "distance-mlp", REBUILT)
    timed("data info, corpus", f"data info {CORPUS}")
    timed("boosted, corpus", f"run --method boosted {CORPUS}")
    timed("predict, corpus", "predict RUN --top 20")
    timed("boosted, CollegeMsg", "run --method boosted --dataset edges --data data/edge-lists/CollegeMsg.txt")


def write_2016_task(pairs):
    """The whole rebuilt graph with uniform candidates. Its labels would lie past the data's end."""
    rows = pl.read_parquet("data/science4cast/edges.parquet").to_numpy()
    candidates = np.random.default_rng(2016).integers(64_719, size=(pairs, 2), dtype=np.int32)
    Path(f"{pairs}.pkl").write_bytes(pickle.dumps([rows, candidates, 2016, 3]))
    return f"--dataset science4cast --data {pairs}.pkl"


def full(timed):
    task = write_2016_task(10_000_000)
    for method in ("adamic-adar", "boosted", "distance-mlp"):
        timed(f"{method}, 10M pairs", f"run --method {method} {task}", cold=True)
    timed("submit, 10M pairs", "submit RUN --out ranking.json")
    if timed.wants("DSAA"):
        subprocess.run([sys.executable, Path(__file__).with_name("generate_dsaa.py"), "dsaa"], check=True)
    dsaa = "--dataset dsaa2023 --data dsaa"
    timed("data info, DSAA", f"data info {dsaa}", cold=True)
    timed("tfidf-cosine, DSAA", f"run --method tfidf-cosine {dsaa}", cold=True)
    timed("submit, DSAA", "submit RUN --out labels.csv")


def scale(timed):
    """Ten times the edges, and a hub, on synthetic graphs; a tenth of `full`'s pairs."""
    task = write_2016_task(1_000_000)
    for method in ("adamic-adar", "boosted"):
        timed(f"{method}, 1M pairs", f"run --method {method} {task}", cold=True)
    for times in (1, 10):
        size = f"--option nodes={64_719 * times} --option events={7_650_000 * times} --option pairs=1000000"
        timed(f"adamic-adar, {times}x edges", f"run --method adamic-adar --dataset demo {size}", cold=True)
    rng = np.random.default_rng(0)
    for hub in (0, 100_000):
        edges = (150_000 * rng.random((1_000_000, 2)) ** 2).astype(int)
        edges[:hub] = np.column_stack([np.zeros(hub), np.arange(1, hub + 1)])
        years = rng.integers(2000, 2020, len(edges))
        pl.DataFrame({"source": edges[:, 0], "target": edges[:, 1], "year": years}).write_parquet(
            "hub.parquet"
        )
        for method in ("adamic-adar", "boosted"):
            timed(f"{method}, hub of {hub:,}", f"run --method {method} --dataset edges --data hub.parquet")


if __name__ == "__main__":
    groups = {group.__name__: group for group in (demo, real, full, scale)}
    parser = argparse.ArgumentParser(description="Time whole commands.")
    parser.add_argument("group", choices=groups)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", help="time only the rows whose label holds one of these")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        Path("data").symlink_to(folder)
        os.environ["LINKTRIAL_CACHE"] = f"{scratch}/cache"
        groups[arguments.group](Timer(arguments.only))
