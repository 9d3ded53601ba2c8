"""What the tests of tune, ablate, explain and sweep share."""

import time
from pathlib import Path

DEMO = ("--dataset", "demo", "--option", "nodes=300")
PLANTED = ("--method", "planted.py", *DEMO)
BENCH = ("-c", "from linktrial.cli.app import main; main()")
SUITE = """
seeds = 2
methods = [{ name = "planted.py", presets = ["default", "noisy"] }]
datasets = [{ name = "demo", options = { nodes = 300 } }]
"""


def lines(name):
    path = Path(f"{name}.log")
    return path.read_text().splitlines() if path.exists() else []


def wait_for(condition):
    deadline = time.monotonic() + 180
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found
