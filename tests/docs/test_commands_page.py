"""The page on commands names every command, and its Python is true."""

import inspect
import re
from pathlib import Path

import typer

import linktrial
from linktrial.cli.app import app

PAGE = (Path(__file__).parents[2] / "docs" / "commands.md").read_text(encoding="utf-8")


def test_every_command_is_listed():
    for name, command in typer.main.get_command(app).commands.items():
        for inner in getattr(command, "commands", [""]):
            assert f"`bench {name} {inner}".strip() in PAGE


def test_the_functions_take_what_the_page_says():
    table = PAGE.partition("| function | returns |")[2].partition("\n\n")[0]
    calls = re.findall(r"`(\w+)\(([\w, ]*)\)`", "".join(row.split("|")[1] for row in table.splitlines()[2:]))
    assert len(calls) > 15
    for name, arguments in calls:
        given = re.findall(r"\w+", arguments)
        assert list(inspect.signature(getattr(linktrial, name)).parameters)[: len(given)] == given


def test_the_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(re.search(r"```python\n(.*?)```", PAGE, re.S)[1], names)
    assert names["other"].metrics["auc"] > 0.7
