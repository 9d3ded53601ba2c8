"""An ablation as a CSV file and a forest plot."""

from dataclasses import asdict
from pathlib import Path

import polars as pl

from linktrial.experiments.ablate.effect import Effect
from linktrial.experiments.figures import BLUE, GREY, ORANGE, figure
from linktrial.tables.writing import write_csv


def write_table(rows: list[Effect], path: Path) -> None:
    table = pl.DataFrame([asdict(row) | {"verdict": row.verdict, "runs": " ".join(row.runs)} for row in rows])
    write_csv(table, path)


def plot_forest(rows: list[Effect], path: Path, title: str, heading: str, metric: str) -> None:
    colours = {"worse": ORANGE, "better": BLUE}
    with figure(path, title, 7, 1.5 + 0.22 * len(rows)) as drawing:
        axes = drawing.subplots()
        axes.axvline(0, color="black", linewidth=0.7)
        for place, row in enumerate(rows):
            colour = colours.get(row.verdict, GREY)
            axes.plot([row.low, row.high], [place, place], color=colour)
            axes.plot(row.delta, place, "o", color=colour, markersize=4)
        axes.set_yticks(range(len(rows)), [row.removed for row in rows])
        axes.set(ylim=(len(rows) - 0.5, -0.5), ylabel=heading)
        axes.set_xlabel(f"change in {metric}, with its 95% interval")
        axes.locator_params(axis="x", nbins=6)
