"""A study's history, and the importance of its settings."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import optuna
from matplotlib.ticker import MaxNLocator
from optuna.trial import TrialState

from linktrial.experiments.figures import BLUE, GREY, ORANGE, figure


def plot_history(study: optuna.Study, path: Path, title: str, metric: str) -> None:
    complete = study.get_trials(states=[TrialState.COMPLETE])
    numbers, values = [trial.number for trial in complete], np.array([trial.value for trial in complete])
    with figure(path, title, 7, 3.6) as drawing:
        axes = drawing.subplots()
        axes.axhline(values[0], color=GREY, linestyle=":", label="starting settings")
        axes.step(numbers, np.maximum.accumulate(values), where="post", color=ORANGE, label="best so far")
        axes.plot(numbers, values, "o", color=BLUE, markersize=4, label="trial")
        for state, marker, label in ((TrialState.PRUNED, "v", "pruned"), (TrialState.FAIL, "x", "failed")):
            if stopped := [trial.number for trial in study.get_trials(states=[state])]:
                edge: dict[str, Any] = {"transform": axes.get_xaxis_transform(), "clip_on": False}
                axes.plot(stopped, np.zeros(len(stopped)), marker, color=GREY, label=label, **edge)
        axes.set(xlabel="trial", ylabel=f"{metric} on the valid split")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        drawing.legend(loc="outside lower center", ncols=5, frameon=False)


def importances(study: optuna.Study) -> dict[str, float]:
    """Each setting's share, largest first, or nothing while all trials score alike."""
    if len({trial.value for trial in study.get_trials(states=[TrialState.COMPLETE])}) < 2:
        return {}
    with warnings.catch_warnings(action="ignore"):  # that there are few trials, which the plot says
        return optuna.importance.get_param_importances(study)


def plot_importance(shares: dict[str, float], trials: int, path: Path, title: str) -> None:
    with figure(path, title, 7, 1.4 + 0.3 * max(len(shares), 1)) as drawing:
        axes = drawing.subplots()
        axes.bar_label(axes.barh(list(shares), list(shares.values()), color=BLUE), fmt="%.2f", padding=3)
        axes.invert_yaxis()
        axes.set(xlim=(0, 1.05), xlabel=f"share of importance (PED-ANOVA; complete trials: {trials})")
        if not shares:
            axes.set_yticks([])
            axes.text(0.5, 0.5, "No two trials differ yet.", ha="center", transform=axes.transAxes)
