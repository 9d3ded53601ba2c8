"""A panel for each feature: its mean and spread in each group, over the lags."""

import math
from pathlib import Path
from typing import Any

import polars as pl
from matplotlib.ticker import MaxNLocator

from linktrial.experiments.figures import BLUE, GREY, ORANGE, figure

_PANELS_ACROSS = 4


def plot_features(table: pl.DataFrame, groups: dict[str, int], path: Path, title: str) -> None:
    panels = table.partition_by("feature", maintain_order=True)
    across = min(_PANELS_ACROSS, len(panels))
    down = math.ceil(len(panels) / across)
    with figure(path, title, max(6.5, 2.5 * across), 1.2 + 1.8 * down) as drawing:
        for number, panel in enumerate(panels, 1):
            axes = drawing.add_subplot(down, across, number)
            axes.set_title(panel["feature"][0], fontsize=9)
            lags = panel["lag"].unique()
            for place, (group, size) in enumerate(groups.items()):
                lag, mean, spread = panel.filter(group=group).sort("lag").select("lag", "mean", "spread")
                colour = {"low": BLUE, "no link": BLUE, "middle": GREY}.get(group, ORANGE)
                style: dict[str, Any] = {
                    "color": colour,
                    "marker": "o",
                    "markersize": 3,
                    "label": f"{group} ({size:,} pairs)",
                }
                if len(lags) == 1:
                    axes.errorbar(place, mean[0], spread[0], **style)
                else:
                    axes.plot(lag, mean, **style)
                    axes.fill_between(
                        lag, mean - spread, mean + spread, color=colour, alpha=0.15, linewidth=0
                    )
            if len(lags) == 1:
                axes.set_xticks(range(len(groups)), list(groups))
                axes.margins(x=0.25)
            else:
                axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
                axes.invert_xaxis()  # so that time runs to the right
                axes.set_xlabel("steps ago")
        handles = drawing.axes[0].get_legend_handles_labels()
        drawing.legend(*handles, loc="outside lower center", ncols=len(groups), frameon=False)
