"""Runs the examples of the pages on plugins as they are printed."""

import json
import os
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (DOCS / page).read_text(encoding="utf-8"), re.M | re.S)


def follow(page, bench):
    """Writes each file and runs each command. Returns the last JSON line of each, by its first words."""
    results = {}
    for language, text in blocks(page):
        if language == "python":
            path = Path(text.partition("\n")[0].removeprefix("# "))
            path.parent.mkdir(exist_ok=True)
            path.write_text(text, encoding="utf-8")
        elif language == "sh":
            for line in text.splitlines():
                words = shlex.split(line)[1:]
                results[" ".join(words[:3])] = bench(*words, "--json").json[-1]
    return results


def test_adding_a_method(bench):
    results = follow("adding-a-method.md", bench)
    for method in ("./degree_sum.py", "recent", "my-method", "overlap"):
        assert results[f"run --method {method}"]["metrics"]["auc"] > 0.7
    assert results["run --method my-method"]["config"]["extra_features"] == ["recent-activity"]
    assert results["check --method my-method"]["passed"]
    assert results["check --method overlap"]["passed"]
    assert results["tune --method my-method"]["best"]
    rows = results["ablate --method my-method"]["rows"]
    assert len(rows) == 4
    assert any("my-method-degree-gap" in row["removed"] for row in rows)


def test_the_same_plugin_works_from_an_installed_package(bench, tmp_path):
    page = blocks("adding-a-method.md")
    source = next(text for _, text in page if text.startswith("# methods/recent.py"))
    groups = tomllib.loads(next(text for language, text in page if language == "toml"))["project"][
        "entry-points"
    ]
    points = (
        f"[{group}]\n" + "".join(f"{k} = {v}\n" for k, v in names.items()) for group, names in groups.items()
    )
    for name, text in {
        "local/methods/recent.py": source,
        "site/my_package/__init__.py": "",
        "site/my_package/recent.py": source,
        "site/my_package-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: my-package\nVersion: 1.0\n",
        "site/my_package-1.0.dist-info/entry_points.txt": "\n".join(points),
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)

    arguments = ["run", "--method", "recent", "--dataset", "demo", "--option", "nodes=300", "--json"]
    program = [sys.executable, "-c", "from linktrial.cli.app import main; main()", *arguments]
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    installed = subprocess.run(program, env=environment, capture_output=True, text=True)
    assert installed.returncode == 0, installed.stderr
    assert bench(*arguments).status == 2
    os.chdir("local")
    assert bench(*arguments).json[0]["metrics"] == json.loads(installed.stdout)["metrics"]


def test_adding_a_dataset(bench):
    rng = np.random.default_rng(0)
    meetings = [
        {"year": int(year), "people": [f"person {20 * team + k}" for k in rng.choice(20, 3, replace=False)]}
        for year, team in zip(rng.integers(2010, 2022, 400), rng.integers(8, size=400), strict=True)
    ]
    Path("meetings.json").write_text(json.dumps(meetings))
    results = follow("adding-a-dataset.md", bench)
    assert results["data info --dataset"]["events"] == 1200
    assert results["audit --dataset meetings"]["verdict"] == "No shortcut found."
    assert results["run --method adamic-adar"]["metrics"]["auc"] > 0.8
    assert results["run --method resource-allocation"]["metrics"]["auc"] > 0.8
    assert bench("data", "info", "meetings", "--data", "missing.json").status == 2
